option(DEADEYE_FUZZERS "Link the fuzzers, which need Clang" OFF)
if(NOT DEADEYE_TESTS OR NOT DEADEYE_SERVICE)
  return()
endif()

include("${PROJECT_SOURCE_DIR}/client/cli/shot_log.cmake")

add_library(fuzz_checks STATIC check_call.cc check_hits.cc)
deadeye_target(fuzz_checks)
target_include_directories(fuzz_checks SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
target_link_libraries(fuzz_checks PUBLIC deadeye_api deadeye_proto)

foreach(name bytes json shot_log)
  if(DEADEYE_FUZZERS)
    add_executable(fuzz_${name} fuzz_${name}.cc)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL fuzz_${name}.cc)  # For clang-tidy.
  endif()
  deadeye_target(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_checks deadeye_shot_log)
endforeach()

if(DEADEYE_FUZZERS)
  target_compile_options(deadeye_handlers PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(deadeye_shot_log PRIVATE -fsanitize=fuzzer-no-link)
  # The solvers need coverage alone, and are too slow with each comparison traced.
  target_compile_options(deadeye_core PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table -O1)
  # With the sanitizers, -O1 takes minutes over the SIMD kernels.
  file(GLOB kernels "${PROJECT_SOURCE_DIR}/core/src/solve/kernel/*.cc")
  set_source_files_properties(${kernels} TARGET_DIRECTORY deadeye_core PROPERTIES COMPILE_OPTIONS -O0)
  # The integrator is too slow to run at -O0, so it is built for one instruction set instead.
  set_source_files_properties("${PROJECT_SOURCE_DIR}/core/src/flight/integrator.cc"
    TARGET_DIRECTORY deadeye_core PROPERTIES COMPILE_DEFINITIONS HWY_COMPILE_ONLY_STATIC)
else()
  set_target_properties(fuzz_checks PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
