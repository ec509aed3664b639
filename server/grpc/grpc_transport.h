#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/runtime/runtime.h"
#include "server/runtime/transport.h"

namespace deadeye::server {

// Serves the aim service, health and reflection over gRPC.
absl::StatusOr<std::unique_ptr<Transport>> StartGrpc(Runtime& runtime, const Address& address);

}  // namespace deadeye::server
