// In a 2D view, a z that is only rounding noise is accepted. These set it to 0, so that no answer
// leaves the plane.
#pragma once

#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

inline void Flatten(Projectile& projectile) {
  projectile.acceleration.z = projectile.spin.x = projectile.spin.y = 0;
}

// In a side view, a mount that faces the other way is turned over about an axis in the plane.
inline bool IsTurnedOver(const Quaternion& q) {
  return q.x * q.x + q.y * q.y > q.z * q.z + q.w * q.w;
}

inline void Flatten(Shooter& shooter) {
  shooter.position.z = shooter.velocity.z = shooter.acceleration.z = 0;
  shooter.angular_velocity.x = shooter.angular_velocity.y = 0;
  if (shooter.facing) shooter.facing->z = 0;
  if (shooter.turret && shooter.turret->aim_direction) shooter.turret->aim_direction->z = 0;
  if (auto& turn = shooter.orientation) {
    *turn = IsTurnedOver(*turn) ? Quaternion{turn->x, turn->y, 0, 0}
                                : Quaternion{0, 0, turn->z, turn->w};
  }
}

inline void Flatten(WaypointPath& path) {
  for (Vec3& waypoint : path.waypoints) waypoint.z = 0;
}

inline void Flatten(Target& target) {
  target.position.z = target.velocity.z = target.acceleration.z = 0;
  if (target.path) Flatten(*target.path);
  for (TimedPosition& sample : target.samples) sample.position.z = 0;
}

}  // namespace deadeye
