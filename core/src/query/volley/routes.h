// The paths that a volley's rows share.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/src/motion/course.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

// A valid path, measured from its first waypoint.
class Route {
 public:
  // A straight stretch. The last is at rest, and never ends.
  struct Leg {
    double start;  // Distances along the route.
    double end;
    Vec3 from;
    Vec3 heading;
  };

  Route(const WaypointPath& path, bool planar);

  std::span<const Leg> legs() const { return legs_; }
  size_t LegAt(double distance) const;

  // Of a target that is `distance` along it now.
  Course CourseFrom(double distance, double speed) const;

 private:
  std::vector<Leg> legs_;
};

}  // namespace deadeye
