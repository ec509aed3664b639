#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "server/api/limits.h"

namespace deadeye::server {

// All that an operator can set. Each member is the flag of its name, and flags.cc describes it.
struct Options {
  std::string listen = "127.0.0.1:50051";
  std::string http_listen = "127.0.0.1:8080";

  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string token_file;
  std::vector<std::string> cors_origins;

  std::string log_format = "text";
  std::string log_level = "info";

  int threads = 0;
  int max_queued_calls = 64;
  int max_open_streams = 1'024;
  int max_calls_per_connection = 256;
  int max_grpc_connections = 2'048;
  int max_http_connections = 1'024;
  int64_t max_buffered_bytes = 192 << 20;
  int64_t max_stream_world_bytes = 96 << 20;
  int64_t max_memory_bytes = 0;

  absl::Duration max_connection_age = absl::ZeroDuration();
  absl::Duration grpc_timeout = absl::Seconds(30);
  absl::Duration http_timeout = absl::Seconds(10);
  absl::Duration http_idle_timeout = absl::Minutes(1);
  absl::Duration shutdown_grace = absl::Seconds(8);

  api::Limits limits;

  std::string level_dir, level_up, level_forward;
  std::string level_axes, level_scale, level_origin, level_cell_size, level_height, level_columns;
};

}  // namespace deadeye::server
