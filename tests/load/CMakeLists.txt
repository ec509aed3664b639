if(NOT DEADEYE_BENCHMARKS OR NOT DEADEYE_SERVICE)
  return()
endif()
find_package(absl CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(deadeye-load ${sources})
deadeye_target(deadeye-load)
target_link_libraries(deadeye-load PRIVATE deadeye_runtime deadeye_stubs absl::synchronization)
