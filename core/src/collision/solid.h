// The convex pieces that every obstacle is made of. The plane through the nearest point of a convex
// solid has all of it on one side, which is what lets a sweep take long, safe strides.
#pragma once

#include <array>

#include "core/src/collision/bounds.h"
#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// Relative to coordinates: far above the error of any one distance, so that no stride can carry a
// ball through a wall that has no thickness.
inline constexpr double kGapRounding = 0x1p-45;

// From a solid's surface to a point.
struct Gap {
  double distance = 0;  // Below 0 inside.
  Vec3 normal;
  bool sharp = false;  // From an edge or a corner.
};

// All points within `radius` of a box: a box, a sphere or a capsule.
struct RoundedBox {
  Vec3 origin;  // Its middle.
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3 half_extents;
  double radius = 0;

  Gap GapTo(Vec3 point) const;
  Bounds bounds() const;
};

// In the world's axes. In a 2D view, a box is given depth.
RoundedBox SolidOf(const Box& box, bool planar);
RoundedBox SolidOf(const Sphere& sphere, bool planar);
RoundedBox SolidOf(const Capsule& capsule, bool planar);

struct HalfSpace {
  Vec3 origin;
  Vec3 normal;

  Gap GapTo(Vec3 point) const { return {Dot(point - origin, normal), normal}; }
};

// All that lies below half of a square cell, with Y up. Its corners are `origin`, the next one
// along X (along Z if `mirrored`), and the opposite one.
struct Prism {
  Vec3 origin;
  double size = 0;
  double next_rise = 0;
  double opposite_rise = 0;
  bool mirrored = false;

  // Out of its top, at any length.
  Vec3 Upward() const { return Mirror({-next_rise, size, next_rise - opposite_rise}); }
  // Out of its side on the cell's diagonal, at any length.
  Vec3 Diagonal() const { return Mirror({-1, 0, 1}); }
  bool IsBehind(const HalfSpace& plane) const;  // Which must face up.
  // From inside, the gap is to its top: its sides are mostly buried in its neighbours.
  Gap GapTo(Vec3 point) const;

 private:
  Vec3 Mirror(Vec3 v) const { return mirrored ? Vec3{v.z, v.y, v.x} : v; }
};

}  // namespace deadeye
