cmake_minimum_required(VERSION 3.25)
project(deadeye VERSION 0.1.0 DESCRIPTION "Tells a game where to aim" LANGUAGES C CXX)

include(CMakeDependentOption)

option(DEADEYE_STANDALONE "Build the C library alone, with all that it needs from source" OFF)
# A game that embeds Deadeye gets the core alone.
cmake_dependent_option(DEADEYE_SERVICE "Build the server, the SDK and the command line"
  ${PROJECT_IS_TOP_LEVEL} "NOT DEADEYE_STANDALONE" OFF)
option(DEADEYE_TESTS "Build the tests" OFF)
option(DEADEYE_BENCHMARKS "Build the benchmarks" OFF)
option(DEADEYE_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(core)
if(DEADEYE_SERVICE)
  add_subdirectory(proto)
  add_subdirectory(server)
  add_subdirectory(client)
elseif(DEADEYE_C_LIBRARY)
  add_subdirectory(server/api)
  add_subdirectory(client/c)
endif()
if(DEADEYE_TESTS)
  enable_testing()
endif()
add_subdirectory(tests)
include(cmake/Install.cmake)
