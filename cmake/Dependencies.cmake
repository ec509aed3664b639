# Where Abseil, Highway and the rest come from. The C library holds its own copies, built from source.

# Beside the service it shares the core's objects, so the sources must be those of the system's
# Abseil and Highway. Only apt is known to give those.
set(with_c_library ${DEADEYE_STANDALONE})
if(DEADEYE_SERVICE AND EXISTS /etc/debian_version AND NOT DEFINED ENV{CONDA_PREFIX})
  set(with_c_library ON)
endif()
option(DEADEYE_C_LIBRARY "Build libdeadeye, the C library" ${with_c_library})
set(DEADEYE_SOURCES "${PROJECT_BINARY_DIR}/sources"
  CACHE PATH "A folder with the source of abseil/, highway/, mbedtls/ and rapidjson/")

if(DEADEYE_C_LIBRARY AND NOT EXISTS "${DEADEYE_SOURCES}/abseil")
  # The last one marks the folder as complete.
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/cmake/dependencies/fetch" "${DEADEYE_SOURCES}"
    highway mbedtls rapidjson abseil
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "apt could not fetch the sources that the C library needs; it needs the "
      "package dpkg-dev and a network. Put abseil/, highway/, mbedtls/ and rapidjson/ in a folder and "
      "give -DDEADEYE_SOURCES=FOLDER, or go without the library: -DDEADEYE_C_LIBRARY=OFF.")
  endif()
endif()

if(DEADEYE_STANDALONE)
  add_subdirectory(cmake/dependencies)
  set(RAPIDJSON_INCLUDE_DIR "${DEADEYE_SOURCES}/rapidjson/include" CACHE PATH "")
endif()

# Finds a package, unless the build already has its target: a game may bring its own.
macro(deadeye_find package target)
  if(NOT TARGET ${target})
    find_package(${package} CONFIG REQUIRED)
  endif()
endmacro()
