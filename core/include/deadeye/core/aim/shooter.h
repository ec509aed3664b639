#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// In the shooter's own facing.
struct HandOffset {
  double forward = 0;
  double up = 0;
  double side = 0;  // Along up x facing.
};

struct YawLimits {
  double center_degrees = 0;      // From the facing.
  double half_width_degrees = 0;  // From 0 to 180.
};

// Both axes turn at once, and the launch delay starts when they arrive.
struct Turret {
  std::optional<Vec3> aim_direction;         // Now. Unset: level, along the facing.
  std::optional<double> yaw_rate_degrees;    // Unset: at once.
  std::optional<double> pitch_rate_degrees;  // Unset: at once.
};

// Who fires, and what the launcher can do.
struct Shooter {
  Vec3 position;  // The pivot, now.
  Vec3 velocity;
  double velocity_inheritance = 0;  // The share of `velocity` that the projectile keeps.
  double launch_delay = 0;          // Shooter and target both move on during it.
  double barrel_length = 0;         // The muzzle swings with the aim.
  std::optional<double> min_pitch_degrees;
  std::optional<double> max_pitch_degrees;
  std::optional<double> max_speed;  // The strongest launch, in every mode.
  std::optional<Vec3> facing;       // Unset: toward where the target is now.
  HandOffset hand_offset;
  std::optional<YawLimits> yaw_limits;
  std::optional<Turret> turret;
  std::vector<std::string> ignore;  // The names of obstacles that its shots pass through.
  // Turns the world's forward and up into the mount's, in place of `facing`. The hand offset, the
  // pitch and yaw limits and the turret's rates are then in the mount's frame.
  std::optional<Quaternion> orientation;
  Vec3 angular_velocity;  // Radians per unit of time, in world axes, about `position`.
  Vec3 acceleration;      // Until launch.
};

}  // namespace deadeye
