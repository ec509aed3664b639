// gRPC's own headers: https://github.com/grpc/grpc/blob/master/doc/PROTOCOL-HTTP2.md
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "server/runtime/client.h"

namespace deadeye::server {

// What the server keeps of the headers that open a call.
struct CallHeaders {
  void Add(std::string_view name, std::string_view value);

  std::string path;  // /SERVICE/METHOD
  std::string authorization;
  Clock::time_point deadline = Clock::time_point::max();
  absl::Status problem;  // With the first header that cannot be honoured.
};

// A status's message as the value of `grpc-message`.
std::string EncodeStatusMessage(std::string_view message);

}  // namespace deadeye::server
