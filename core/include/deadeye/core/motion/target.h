#pragma once

#include <optional>
#include <vector>

#include "deadeye/core/math/vec3.h"

namespace deadeye {

// The target walks from its position through the waypoints, then stops.
struct WaypointPath {
  std::vector<Vec3> waypoints;
  double speed = 0;  // Above 0.
};

struct TimedPosition {
  double time = 0;  // From now.
  Vec3 position;
};

// What to hit. Give one of: `velocity` and the fields that change it, `path`, or `samples`.
struct Target {
  Vec3 position;
  Vec3 velocity;
  Vec3 acceleration;  // The world's gravity is not added.
  double radius = 0;  // The exact solver aims at the centre, whatever the radius.
  std::optional<WaypointPath> path;
  std::optional<double> max_speed;     // The acceleration ends at this speed.
  double braking = 0;                  // Speed lost per unit of time, until it is at rest.
  std::optional<double> floor_height;  // Ends a jump or fall; the two above then act on the ground.
  double turn_rate_degrees = 0;        // A steady turn about up.
  std::vector<TimedPosition> samples;  // Joined straight; the last velocity is kept.
};

}  // namespace deadeye
