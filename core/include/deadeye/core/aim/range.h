#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

struct RangeQuery {
  Projectile projectile;                // With a fixed speed or a speed range.
  double height = 0;                    // Of the pivot above the landing plane; negative uphill.
  std::optional<double> pitch_degrees;  // Unset: the pitch that reaches farthest.
  double yaw_degrees = 0;
  Shooter shooter;
  int danger_zone_bearings = 0;  // Up to 360.
};

// Where shots can land on one bearing from the pivot, over every allowed aim.
struct Reach {
  double bearing_degrees = 0;
  double least_reach = 0;
  double greatest_reach = 0;
  Vec3 nearest_point;
  Vec3 farthest_point;
};

struct RangeResult {
  Outcome outcome = Outcome::kOutOfReach;
  double range = 0;  // Over the ground, along the yaw.
  double pitch_degrees = 0;
  double flight_time = 0;
  Vec3 landing_position;
  std::vector<Reach> danger_zone;
  Physics physics;
  std::vector<std::string> warnings;
};

// How far a weapon reaches, and where its shots can land.
absl::StatusOr<RangeResult> ComputeRange(const Scene& scene, const RangeQuery& query,
                                         Budget* budget = nullptr);

}  // namespace deadeye
