deadeye_find(absl absl::status)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
if(TARGET protobuf::protoc)
  set(DEADEYE_PROTOC protobuf::protoc)
else()
  set(DEADEYE_PROTOC protoc CACHE STRING "The command that runs protoc on this machine")
endif()

# The API's descriptors as the items of a C array, in NAME.inc. Further arguments go to protoc.
function(embed_protos name)
  file(GLOB protos CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/proto/deadeye/v1/*.proto")
  add_custom_command(
    OUTPUT ${name}.inc
    COMMAND ${DEADEYE_PROTOC} "-I${PROJECT_SOURCE_DIR}/proto" --include_imports ${ARGN}
      --descriptor_set_out=${name}.bin deadeye/v1/aim_service.proto
    COMMAND "${CMAKE_COMMAND}" -DINPUT=${name}.bin -DOUTPUT=${name}.inc
      -P "${PROJECT_SOURCE_DIR}/cmake/EmbedBytes.cmake"
    DEPENDS ${protos}
    VERBATIM)
endfunction()

# All that the C library shares with the programs. It needs only the core, and a SHA-256.
set(for_programs commented_protos.cc sha256_openssl.cc)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
list(REMOVE_ITEM sources ${for_programs})
embed_protos(protos)
add_library(deadeye_handlers OBJECT ${sources} protos.inc)
deadeye_target(deadeye_handlers)
set_target_properties(deadeye_handlers PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(deadeye_handlers PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_compile_definitions(deadeye_handlers PRIVATE DEADEYE_VERSION="${PROJECT_VERSION}")
target_include_directories(deadeye_handlers SYSTEM
  PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${RAPIDJSON_INCLUDE_DIR}")
target_link_libraries(deadeye_handlers PUBLIC deadeye_core)

if(DEADEYE_SERVICE)
  find_package(OpenSSL REQUIRED)
  embed_protos(commented_protos --include_source_info)
  add_library(deadeye_api STATIC ${for_programs} commented_protos.inc)
  deadeye_target(deadeye_api)
  target_include_directories(deadeye_api SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(deadeye_api
    PUBLIC deadeye_core PRIVATE deadeye_handlers deadeye_proto OpenSSL::Crypto)
endif()
