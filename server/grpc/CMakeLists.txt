# Compiled under its standard path, which is the name that reflection reports.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(health grpc/health/v1/health)
configure_file(health.proto "${generated}/${health}.proto" COPYONLY)
add_custom_command(
  OUTPUT "${generated}/${health}.pb.cc" "${generated}/${health}.pb.h"
  COMMAND protobuf::protoc -I. --cpp_out=. ${health}.proto
  DEPENDS "${generated}/${health}.proto"
  WORKING_DIRECTORY "${generated}"
  VERBATIM)
add_library(deadeye_health_proto STATIC "${generated}/${health}.pb.cc")
target_compile_features(deadeye_health_proto PUBLIC cxx_std_20)
target_include_directories(deadeye_health_proto SYSTEM PUBLIC "${generated}")
target_link_libraries(deadeye_health_proto PUBLIC protobuf::libprotobuf)

add_library(deadeye_grpc STATIC
  aim_service.cc call.cc clients.cc grpc_transport.cc health_service.cc intake.cc
  listener.cc poller.cc reflection.cc)
deadeye_target(deadeye_grpc)
target_link_libraries(deadeye_grpc
  PUBLIC deadeye_runtime
  PRIVATE deadeye_health_proto gRPC::grpc++ gRPC::grpc++_reflection)
