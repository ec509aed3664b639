find_package(PkgConfig REQUIRED)
pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET libnghttp2)

# gRPC's standard services, each under its standard path, which is the name that reflection reports.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
add_library(deadeye_standard_protos OBJECT)
foreach(path health/v1/health reflection/v1/reflection reflection/v1alpha/reflection)
  string(REPLACE / ";" parts ${path})
  list(POP_FRONT parts name version)
  set(stem "${generated}/grpc/${path}")
  configure_file(${name}.proto "${stem}.proto" @ONLY)
  add_custom_command(
    OUTPUT "${stem}.pb.cc" "${stem}.pb.h"
    COMMAND protobuf::protoc -I. --cpp_out=. grpc/${path}.proto
    DEPENDS "${stem}.proto"
    WORKING_DIRECTORY "${generated}"
    VERBATIM)
  target_sources(deadeye_standard_protos PRIVATE "${stem}.pb.cc")
endforeach()
target_compile_features(deadeye_standard_protos PUBLIC cxx_std_20)
target_include_directories(deadeye_standard_protos SYSTEM PUBLIC "${generated}")
target_link_libraries(deadeye_standard_protos PUBLIC protobuf::libprotobuf)

add_library(deadeye_grpc STATIC
  aim_service.cc byte_stream.cc call.cc connection.cc grpc_transport.cc headers.cc
  health_service.cc inbox.cc reflection_service.cc session.cc)
deadeye_target(deadeye_grpc)
target_link_libraries(deadeye_grpc
  PUBLIC deadeye_runtime
  PRIVATE deadeye_net deadeye_standard_protos PkgConfig::nghttp2 absl::str_format)
