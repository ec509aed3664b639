# find_package(deadeye [COMPONENTS c core client]) gives deadeye::c, deadeye::core and
# deadeye::client. With no components it gives all that are installed, but the client only where
# gRPC and Protobuf are found.
include(CMakeFindDependencyMacro)

if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/deadeye-c.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/deadeye-c.cmake")
  set(deadeye_c_FOUND TRUE)
endif()

if((NOT deadeye_FIND_COMPONENTS OR "core" IN_LIST deadeye_FIND_COMPONENTS)
    AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/deadeye-core.cmake")
  find_dependency(absl CONFIG)
  if(NOT TARGET hwy::hwy)
    find_dependency(hwy CONFIG)
  endif()
  include("${CMAKE_CURRENT_LIST_DIR}/deadeye-core.cmake")
  set(deadeye_core_FOUND TRUE)
endif()

if((NOT deadeye_FIND_COMPONENTS OR "client" IN_LIST deadeye_FIND_COMPONENTS)
    AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/deadeye-client.cmake")
  find_dependency(absl CONFIG)
  find_package(Threads QUIET)
  # Current Protobuf ships a package file; the distributions' 3.21 is found by CMake's own module.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    find_package(Protobuf MODULE QUIET)
  endif()
  if(Protobuf_FOUND)
    find_package(gRPC CONFIG QUIET)
  endif()
  if(gRPC_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/deadeye-client.cmake")
    set(deadeye_client_FOUND TRUE)
  endif()
endif()

foreach(deadeye_component IN LISTS deadeye_FIND_COMPONENTS)
  if(deadeye_FIND_REQUIRED_${deadeye_component} AND NOT deadeye_${deadeye_component}_FOUND)
    set(deadeye_FOUND FALSE)
    set(deadeye_NOT_FOUND_MESSAGE "No component ${deadeye_component}: there is core; c, which \
needs a Deadeye built with DEADEYE_C_LIBRARY; and client, \
which needs gRPC, Protobuf and a Deadeye built with DEADEYE_SERVICE.")
  endif()
endforeach()
