find_package(assimp CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_package(tinyobjloader CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(deadeye_level_files STATIC ${sources})
deadeye_target(deadeye_level_files)
# obj.cc compiles the loader's header in double precision, which conda-forge has no library for.
target_include_directories(deadeye_level_files SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}"
  $<TARGET_PROPERTY:tinyobjloader::tinyobjloader,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(deadeye_level_files
  PUBLIC deadeye_api PRIVATE assimp::assimp protobuf::libprotobuf PNG::PNG)
