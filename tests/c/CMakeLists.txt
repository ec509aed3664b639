if(NOT DEADEYE_TESTS OR NOT TARGET deadeye_c_functions)
  return()
endif()

if(TARGET deadeye::c)
  set(library deadeye::c)
elseif(EMSCRIPTEN)
  set(library deadeye_c_functions deadeye_c_sha256 deadeye_handlers)
else()
  set(library deadeye_c_functions deadeye_api)
endif()
deadeye_test(c_test ${library})

add_executable(c_driver driver.c)
set_target_properties(c_driver PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_link_libraries(c_driver PRIVATE ${library})
