find_package(Boost 1.74 CONFIG QUIET)
if(NOT Boost_FOUND)  # Some packages of the headers come without a CMake file.
  find_path(DEADEYE_BOOST_INCLUDE_DIR boost/beast.hpp REQUIRED)
  set(Boost_INCLUDE_DIRS "${DEADEYE_BOOST_INCLUDE_DIR}")
endif()

add_library(deadeye_net INTERFACE)
target_include_directories(deadeye_net SYSTEM INTERFACE ${Boost_INCLUDE_DIRS})
target_link_libraries(deadeye_net INTERFACE deadeye_runtime)
