find_package(absl CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(deadeye_runtime STATIC
  address.cc cores.cc dispatcher.cc inflate.cc log.cc memory_ceiling.cc metrics.cc process.cc quota.cc
  security.cc time_slices.cc worker_pool.cc)
deadeye_target(deadeye_runtime)
target_link_libraries(deadeye_runtime
  PUBLIC deadeye_api absl::time OpenSSL::SSL Threads::Threads
  PRIVATE deadeye_proto prometheus-cpp::core spdlog::spdlog ZLIB::ZLIB
    $<TARGET_NAME_IF_EXISTS:absl::log_globals> $<TARGET_NAME_IF_EXISTS:absl::log_initialize>
    $<TARGET_NAME_IF_EXISTS:absl::log_sink_registry>)
