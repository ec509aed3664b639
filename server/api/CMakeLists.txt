find_package(absl CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

file(GLOB protos CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/proto/deadeye/v1/*.proto")
add_custom_command(
  OUTPUT commented_protos.inc
  COMMAND protobuf::protoc "-I${PROJECT_SOURCE_DIR}/proto" --include_imports --include_source_info
    --descriptor_set_out=commented_protos.bin deadeye/v1/aim_service.proto
  COMMAND "${CMAKE_COMMAND}" -DINPUT=commented_protos.bin -DOUTPUT=commented_protos.inc
    -P "${PROJECT_SOURCE_DIR}/cmake/EmbedBytes.cmake"
  DEPENDS ${protos}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(deadeye_api STATIC ${sources} commented_protos.inc)
deadeye_target(deadeye_api)
target_compile_definitions(deadeye_api PRIVATE DEADEYE_VERSION="${PROJECT_VERSION}")
target_include_directories(deadeye_api SYSTEM
  PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${RAPIDJSON_INCLUDE_DIR}")
target_link_libraries(deadeye_api
  PUBLIC deadeye_core PRIVATE deadeye_proto absl::inlined_vector OpenSSL::Crypto)
