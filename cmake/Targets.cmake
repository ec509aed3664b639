# What every Deadeye target shares: the language, the warnings and the include path.

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  # -O3 slows the build, and only the core gains from it.
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

# A public header is included as "deadeye/...", from its library's include/ folder. Any other is
# included by its path from the top of the tree, which a game that links Deadeye never sees.
function(deadeye_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  if(MSVC)
    target_compile_options(${target} PRIVATE /bigobj /utf-8 /Zc:preprocessor)
    target_compile_definitions(${target} PRIVATE NOMINMAX)
  else()
    # With no build type, CMake would leave the solver unoptimised, and say nothing.
    if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
      target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
    endif()
    # Designated initialisers leave fields to their defaults on purpose, and GCC mistakes the spare
    # room of an InlinedVector for an uninitialised value.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>
      $<$<BOOL:${DEADEYE_WERROR}>:-Werror>)
  endif()
endfunction()

# Gives a library the public headers in the current folder's include/.
function(deadeye_public_headers target)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
macro(deadeye_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS "*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endmacro()
