#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/base/column.h"
#include "deadeye/core/motion/target.h"
#include "deadeye/core/tactics/scatter/options.h"

namespace deadeye {

// The columns of a result that are filled only on request.
struct VolleyOutputs {
  bool launch_positions = false;
  bool launch_times = false;
  bool aim_directions = false;
  bool impact_positions = false;
  bool obstacle_indices = false;
  bool mount_angles = false;
};

// One weapon, n shots. Vectors are flattened x, y, z. Every column but `target_positions` may be
// empty; one that is not takes the place of its field in `projectile` or `shooter`.
struct VolleyQuery {
  Projectile projectile;
  Shooter shooter;
  Column shooter_positions;  // 3n, or 3 for one shooter.
  Column target_positions;
  Column target_velocities;
  Column target_accelerations;
  Column speeds;  // For a fixed or a lateral speed.
  Column shooter_velocities;
  Column shooter_facings;
  Column shooter_aims;
  Column launch_delays;
  std::span<const uint64_t> row_ids;  // Key the scatter. Empty: each row's place.
  Arc arc = Arc::kSoonest;
  std::optional<Scatter> scatter;
  VolleyOutputs outputs;
  // For each row, the index of an obstacle that it passes through, or -1.
  std::span<const int32_t> shooter_obstacles;
  std::span<const int32_t> target_obstacles;
  Column shooter_orientations;  // 4n: x, y, z, w.
  Column shooter_angular_velocities;
  std::vector<WaypointPath> paths;  // Routes that rows share, each from its first waypoint.
  // -1 for a row that uses `target_positions`, which may be empty if none does.
  std::span<const int32_t> path_indices;
  Column path_distances;  // How far along its path each target is now.
  Column path_speeds;     // Empty: each path's own.
};

// A shot for each row, in order. A row with no shot holds zeros.
struct VolleyResult {
  std::vector<Outcome> outcomes;
  std::vector<double> launch_velocities;
  std::vector<double> flight_times;
  std::vector<double> gravities;  // Where gravity is solved for.
  std::vector<double> launch_positions;
  std::vector<double> launch_times;
  std::vector<double> aim_directions;
  std::vector<double> impact_positions;
  std::vector<double> speed_changes;     // With whole ticks.
  std::vector<double> target_distances;  // With scatter.
  std::vector<double> end_positions;     // With a bounce.
  std::vector<std::string> row_errors;   // For the first 16 invalid rows.
  Physics physics;
  std::vector<std::string> warnings;
  std::vector<int32_t> obstacle_indices;  // What blocks each blocked row; -1 for any other.
  std::vector<double> mount_angles;       // 2n: yaw and pitch in degrees, in each mount's frame.
};

// One shot for each of many targets: the fastest way to aim.
absl::StatusOr<VolleyResult> ComputeVolley(const Scene& scene, const VolleyQuery& query,
                                           Budget* budget = nullptr);

}  // namespace deadeye
