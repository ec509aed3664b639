// The responses, written from the core's own structs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "deadeye/core/deadeye.h"
#include "server/api/wire.h"

namespace deadeye::api {

// The same fields as an intercept's, less the advice.
struct FiringSolutionResult : AimResult {};

struct CalibrationResponse : CalibrationResult {
  std::optional<World> world;
};

struct ServerInfo {
  struct Limit {
    std::string key;
    int64_t value = 0;
  };
  std::string version;
  std::string simd_target;
  std::vector<Limit> limits;
  std::vector<Physics> engines;
};

// What follows a tick's answers.
struct TickEnd {
  absl::Status error;
  uint64_t tick_id = 0;
};

// Appends a response's fields. It fails, having appended nothing, rather than send a NaN.
template <typename Response>
absl::Status WriteResponse(const Response& response, WireWriter& wire);

// Appends one of a batch's or a tick's `answers`: a result, or an absl::Status.
template <typename Result>
absl::Status WriteAnswer(const Result& result, WireWriter& wire);

}  // namespace deadeye::api
