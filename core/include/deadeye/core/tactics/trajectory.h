#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

struct TrajectoryQuery {
  Projectile projectile;  // Its `launch` is not needed.
  Vec3 launch_position;
  Vec3 launch_velocity;
  std::optional<double> landing_height;  // Along up, in world coordinates.
  std::vector<double> times;             // From launch, in any order.
  std::optional<double> interval;        // Or points this far apart, from launch to the end.
  std::vector<std::string> ignore;       // The names of obstacles that it passes through.
  std::optional<Vec3> aim_direction;  // For thrust along the aim. Unset: along the launch velocity.
};

struct TrajectoryPoint {
  double time = 0;
  Vec3 position;
  Vec3 velocity;
};

struct TrajectoryResult {
  std::vector<TrajectoryPoint> points;
  std::optional<TrajectoryPoint> apex;
  std::optional<TrajectoryPoint> landing;
  std::optional<int64_t> landing_tick;  // In an engine: the first at or below the landing height.
  std::vector<Contact> contacts;
  std::optional<Ending> ending;
  Physics physics;
  std::vector<std::string> warnings;
};

// Where a launched projectile goes, through bounces if asked.
absl::StatusOr<TrajectoryResult> ComputeTrajectory(const Scene& scene, const TrajectoryQuery& query,
                                                   Budget* budget = nullptr);

}  // namespace deadeye
