// The requests, as the core's own structs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "deadeye/core/deadeye.h"
#include "server/api/limits.h"

namespace deadeye::api {

struct WorldRequest : World {
  std::string level_id;
};

struct RangeRequest : RangeQuery {
  std::optional<WorldRequest> world;
  bool has_projectile = false;
};

struct FiringSolutionRequest : FiringSolutionQuery {
  std::optional<WorldRequest> world;
  bool has_projectile = false;
};

struct InterceptRequest : InterceptQuery {
  std::optional<WorldRequest> world;
  bool has_projectile = false;
  bool has_target = false;
};

struct VolleyRequest : VolleyQuery {
  VolleyRequest() = default;
  VolleyRequest(const VolleyRequest&) = delete;

  std::optional<WorldRequest> world;
  bool has_projectile = false;
  // What the query refers to where it cannot refer to the message, which must outlive it.
  struct {
    std::string shooter_positions, target_positions, target_velocities, target_accelerations,
        speeds, shooter_velocities, shooter_facings, shooter_aims, launch_delays,
        shooter_orientations, shooter_angular_velocities, path_distances, path_speeds;
    std::vector<uint64_t> row_ids;
    std::vector<int32_t> shooter_obstacles, target_obstacles, path_indices;
  } storage;
};

struct TrajectoryRequest : TrajectoryQuery {
  std::optional<WorldRequest> world;
};

struct ThrowRequest : ThrowQuery {
  std::optional<WorldRequest> world;
  bool has_projectile = false;
  bool has_target = false;
};

struct BestShotRequest : BestShotQuery {
  std::optional<WorldRequest> world;
  bool has_projectile = false;
};

struct CalibrationRequest : CalibrationQuery {
  bool has_gravity = false;
};

struct ServerInfoRequest {};

struct BatchRequest {
  std::optional<WorldRequest> world;
  std::vector<std::string_view> queries;  // Still as bytes: each is read when its turn comes.
  std::optional<double> time_budget_seconds;
};

struct TickRequest : BatchRequest {
  uint64_t tick_id = 0;
};

struct LevelRequest {
  WorldRequest world;
  bool continues = false;
  std::vector<HeightPatch> height_patches;
};

using Query = std::variant<std::monostate, RangeRequest, FiringSolutionRequest, InterceptRequest,
                           VolleyRequest, TrajectoryRequest, ThrowRequest, BestShotRequest>;

// Refuses unknown fields and values, and lists past their limits. The core checks the numbers.
template <typename Request>
absl::Status ReadRequest(std::string_view wire, const Limits& limits, Request& request);

// The same for `queries[index]`. Paths within it are those of a call of its own.
absl::Status ReadQuery(std::string_view wire, size_t index, const Limits& limits, Query& query);

// Merges one message of PutLevel into those before it, and takes the memory that it needs from
// `room`.
absl::Status ReadLevelPart(std::string_view wire, const Limits& limits, int64_t& room,
                           LevelRequest& request);

// The `tick_id` of a stream's message, even of one that is refused.
uint64_t FindTickId(std::string_view wire);

}  // namespace deadeye::api
