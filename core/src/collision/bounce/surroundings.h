// The surfaces round a ball.
#pragma once

#include <optional>

#include "core/src/collision/bounce/impulse.h"
#include "core/src/collision/obstacle_set.h"

namespace deadeye::bounce {

// A slope this slight is level.
inline constexpr double kLevel = 1e-9;

// The touches within `reach`, less the seams where one surface carries on into the next. An edge
// counts only if it stands out by more than `flush`.
Touches SurfacesOf(const Touches& touches, double reach, double flush, Budget& budget);

// Limits that keep a velocity, as seen by one who moves at `frame`, from going into any surface.
Limits LimitsOf(const Touches& surfaces, Vec3 frame = {});

// How fast a velocity leaves a surface.
inline double SpeedFrom(const Touch& surface, Vec3 velocity) {
  return Dot(velocity - surface.velocity, surface.normal);
}

// All that is within reach of one place.
struct Surroundings {
  // True only if a ball that goes straight between two points touches nothing that stands still.
  bool LeaveRoom(Vec3 from, Vec3 to, double radius) const;

  Vec3 centre;
  double reach = 0;
  Touches touches;
};

// Terrain's triangles miss the ground that they stand for by about a cell times the angle between
// two of them. This follows the ones that a ball meets.
class Facets {
 public:
  void Meet(const ObstacleSet& obstacles, const Touch& surface);

  // The largest since it came to the terrain. It is 0 on an even slope, and on any other shape.
  double error() const { return error_; }

 private:
  std::optional<Vec3> last_normal_;
  double error_ = 0;
};

}  // namespace deadeye::bounce
