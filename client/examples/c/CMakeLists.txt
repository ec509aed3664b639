cmake_minimum_required(VERSION 3.25)
project(first_hit LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(deadeye REQUIRED COMPONENTS c)
elseif(NOT TARGET deadeye::c)
  return()
endif()

add_executable(first_hit first_hit.c)
target_link_libraries(first_hit PRIVATE deadeye::c)
