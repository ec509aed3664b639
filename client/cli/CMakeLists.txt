include(shot_log.cmake)

add_executable(deadeye_cli
  arguments.cc backend.cc calibration_file.cc field_paths.cc field_values.cc help.cc level_flags.cc
  main.cc
  options.cc report.cc request.cc table.cc text_file.cc)
deadeye_target(deadeye_cli)
set_target_properties(deadeye_cli PROPERTIES OUTPUT_NAME deadeye)
target_include_directories(deadeye_cli SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
target_compile_definitions(deadeye_cli PRIVATE DEADEYE_VERSION="${PROJECT_VERSION}")
target_link_libraries(deadeye_cli
  PRIVATE deadeye_api deadeye_client deadeye_level_files deadeye_shot_log absl::str_format absl::time)
