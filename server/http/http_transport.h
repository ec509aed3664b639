#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/runtime/runtime.h"
#include "server/runtime/transport.h"

namespace deadeye::server {

// Serves the API as JSON, with /healthz, /metrics and the playground, over HTTP/1.1.
absl::StatusOr<std::unique_ptr<Transport>> StartHttp(Runtime& runtime, const Address& address);

}  // namespace deadeye::server
