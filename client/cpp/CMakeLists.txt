find_package(absl CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_library(deadeye_client STATIC
  client.cc connection.cc event_loop.cc level_keeper.cc level_messages.cc tick_stream.cc)
add_library(deadeye::client ALIAS deadeye_client)
deadeye_target(deadeye_client)
deadeye_public_headers(deadeye_client)
set_target_properties(deadeye_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
target_link_libraries(deadeye_client
  PUBLIC deadeye_proto absl::status absl::statusor
  PRIVATE absl::strings gRPC::grpc++ Threads::Threads)
