if(NOT DEADEYE_BENCHMARKS OR NOT DEADEYE_SERVICE)
  return()
endif()
# The other benchmarks build without these.
find_package(Bullet QUIET)
find_package(embree 3 CONFIG QUIET)
if(NOT BULLET_FOUND OR NOT embree_FOUND)
  return()
endif()
find_package(benchmark CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(deadeye-level-bench ${sources} ../bench/table.cc)
deadeye_target(deadeye-level-bench)
target_include_directories(deadeye-level-bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(deadeye-level-bench
  PRIVATE deadeye_level_files deadeye_proto benchmark::benchmark embree ${BULLET_LIBRARIES})
