deadeye_find(absl absl::status)
deadeye_find(hwy hwy::hwy)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cc)
add_library(deadeye_core STATIC ${sources})
add_library(deadeye::core ALIAS deadeye_core)
deadeye_target(deadeye_core)
deadeye_public_headers(deadeye_core)
set_target_properties(deadeye_core PROPERTIES EXPORT_NAME core POSITION_INDEPENDENT_CODE ON)
target_link_libraries(deadeye_core
  PUBLIC absl::function_ref absl::inlined_vector absl::status absl::statusor absl::strings
  PRIVATE absl::int128 absl::str_format hwy::hwy)
if(NOT MSVC)
  target_compile_options(deadeye_core PRIVATE -fno-math-errno)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Else position-independent code inlines no function that another file could call.
  target_compile_options(deadeye_core PRIVATE -fno-semantic-interposition)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Else a struct is cleared or copied by an instruction that is slow to start, and a plain
    # intercept takes a tenth longer.
    target_compile_options(deadeye_core PRIVATE -mstringop-strategy=libcall)
  endif()
  # Else GCC copies large structs of SIMD vectors through memory, and a volley takes half as long
  # again. The second flag is for clang-tidy, which reads these.
  set_source_files_properties(src/solve/kernel/volley_kernel.cc PROPERTIES COMPILE_OPTIONS
    "--param=sra-max-scalarization-size-Ospeed=8192;-Wno-unused-command-line-argument")
endif()
