# The C functions alone, which the tests also link under the sanitizers.
add_library(deadeye_c_functions OBJECT calls.cc weapon.cc)
deadeye_target(deadeye_c_functions)
deadeye_public_headers(deadeye_c_functions)
set_target_properties(deadeye_c_functions PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(deadeye_c_functions PUBLIC deadeye_handlers)

if(NOT DEADEYE_C_LIBRARY)
  return()
endif()

add_library(deadeye_c_sha256 OBJECT sha256_mbedtls.cc
  "${DEADEYE_SOURCES}/mbedtls/library/sha256.c" "${DEADEYE_SOURCES}/mbedtls/library/platform_util.c")
deadeye_target(deadeye_c_sha256)
set_target_properties(deadeye_c_sha256 PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(deadeye_c_sha256 SYSTEM PRIVATE "${DEADEYE_SOURCES}/mbedtls/include")

set(sources
  $<TARGET_OBJECTS:deadeye_c_functions> $<TARGET_OBJECTS:deadeye_c_sha256> $<TARGET_OBJECTS:deadeye_handlers>)
if(EMSCRIPTEN)
  add_executable(deadeye_c ${sources})
  set_target_properties(deadeye_c PROPERTIES SUFFIX .mjs RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  # One file with no imports, which Node, browsers and bundlers all load alike.
  target_link_options(deadeye_c PRIVATE --no-entry -sSINGLE_FILE -sEXPORTED_FUNCTIONS=_malloc,_free
    -sEXPORTED_RUNTIME_METHODS=HEAPU8 -sFILESYSTEM=0 -sENVIRONMENT=web,worker)
else()
  add_library(deadeye_c SHARED ${sources})
  add_library(deadeye::c ALIAS deadeye_c)
  set_target_properties(deadeye_c PROPERTIES EXPORT_NAME c RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endif()
set_target_properties(deadeye_c PROPERTIES OUTPUT_NAME deadeye LINKER_LANGUAGE CXX)
deadeye_public_headers(deadeye_c)

if(DEADEYE_STANDALONE)
  target_link_libraries(deadeye_c PRIVATE deadeye_core)
else()
  # The core was compiled against the system's headers, so these are the same versions.
  include(ExternalProject)
  set(folder "${PROJECT_BINARY_DIR}/dependencies")
  ExternalProject_Add(deadeye_dependencies
    SOURCE_DIR "${PROJECT_SOURCE_DIR}/cmake/dependencies" BINARY_DIR "${folder}"
    CMAKE_ARGS --log-level=WARNING "-DDEADEYE_SOURCES=${DEADEYE_SOURCES}"
      "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DCMAKE_CXX_FLAGS=-O2 -DNDEBUG -w"
    INSTALL_COMMAND "" BUILD_BYPRODUCTS "${folder}/libdependencies.a")
  add_dependencies(deadeye_c deadeye_core deadeye_dependencies)
  find_package(Threads REQUIRED)
  target_link_libraries(deadeye_c
    PRIVATE $<TARGET_FILE:deadeye_core> "${folder}/libdependencies.a" Threads::Threads)
  set_property(TARGET deadeye_c APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:deadeye_core>)
endif()

# A game ships one file, and may hold other versions of all that is inside it.
if(WIN32)
  set_target_properties(deadeye_c PROPERTIES PREFIX "")
  target_link_options(deadeye_c PRIVATE $<$<BOOL:${MINGW}>:-static>)
elseif(APPLE)
  target_link_options(deadeye_c PRIVATE "LINKER:-exported_symbol,_deadeye_*")
elseif(NOT EMSCRIPTEN)
  target_link_options(deadeye_c PRIVATE -static-libstdc++ -static-libgcc
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--gc-sections,--no-undefined")
endif()

set(notices "Deadeye's C library holds the code of these projects, under these terms.\n")
foreach(licence abseil/LICENSE highway/LICENSE mbedtls/LICENSE rapidjson/license.txt)
  file(READ "${DEADEYE_SOURCES}/${licence}" text)
  cmake_path(GET licence PARENT_PATH name)
  string(APPEND notices "\n======== ${name} ========\n\n${text}")
endforeach()
if(EMSCRIPTEN)
  set(runtime "${EMSCRIPTEN_ROOT_PATH}/LICENSE" "${EMSCRIPTEN_ROOT_PATH}/system/lib/libc/musl/COPYRIGHT"
    "${EMSCRIPTEN_ROOT_PATH}/system/lib/libcxx/LICENSE.TXT")
elseif(MINGW AND CMAKE_HOST_LINUX)
  set(runtime /usr/share/doc/mingw-w64-common/copyright)
endif()
foreach(licence IN LISTS runtime)
  file(READ "${licence}" text)
  string(APPEND notices "\n======== the compiler's runtime ========\n\n${text}")
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/lib/NOTICES.txt" "${notices}")
