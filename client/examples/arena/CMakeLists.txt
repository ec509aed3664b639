find_package(absl CONFIG REQUIRED)

add_executable(deadeye-arena bot.cc gunner.cc level.cc main.cc match.cc missile.cc)
deadeye_target(deadeye-arena)
# Of the core it uses only the header of Vec3.
target_link_libraries(deadeye-arena
  PRIVATE deadeye::client deadeye::core absl::flags absl::flags_parse absl::str_format)
