option(DEADEYE_THREAD_SANITIZER "Build the server's own code with ThreadSanitizer" OFF)
if(DEADEYE_THREAD_SANITIZER)
  add_compile_options(-fsanitize=thread -O1 -g1 $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=thread)
endif()

deadeye_add_folders()

find_package(absl CONFIG REQUIRED)

# No code refers to the services' descriptors, so a static library would leave them out of reflection.
add_executable(deadeye-server allocator.cc flags.cc main.cc server.cc
  $<TARGET_OBJECTS:deadeye_proto> $<TARGET_OBJECTS:deadeye_standard_protos>)
deadeye_target(deadeye-server)
target_compile_definitions(deadeye-server PRIVATE DEADEYE_VERSION="${PROJECT_VERSION}")
target_link_libraries(deadeye-server
  PRIVATE deadeye_grpc deadeye_http deadeye_level_files
    absl::flags absl::flags_parse absl::flags_usage)
