#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "server/api/limits.h"
#include "server/api/service.h"

namespace deadeye::api {

// The limits as they apply to one RPC: a level is held only to `max_level_bytes`.
Limits LimitsOf(Rpc rpc, Limits limits);
// The most bytes of one message.
inline int64_t RequestLimit(Rpc rpc, const Limits& limits) {
  return rpc == Rpc::kPutLevel ? limits.max_level_bytes : limits.max_request_bytes;
}

absl::Status CheckRequestSize(size_t bytes, const Limits& limits);
absl::Status CheckResponseSize(size_t bytes, const Limits& limits);

// Holds a request's raw bytes to the limits on a whole call, before anything is allocated or
// solved. What is wrong with one field is left to ReadRequest, so that one query can fail alone.
absl::Status CheckTotals(Rpc rpc, std::string_view wire, const Limits& limits);

}  // namespace deadeye::api
