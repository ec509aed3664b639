#pragma once

#include <array>

#include "core/src/collision/solid.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

using Corners = std::array<Vec3, 3>;

// A triangle with no thickness, in axes of its own, so that a sliver's distances are as exact as
// any other's. Its corners are (0, 0), (length, 0) and (apex, width) there.
struct Triangle {
  explicit Triangle(const Corners& corners);

  // The normal is on the point's side, and the distance is never below 0.
  Gap GapTo(Vec3 point) const;

  // The most that a corner stands out in front of a plane.
  double HeightOver(const HalfSpace& plane) const;

  // The share of a path at which it comes to be `overhang` beyond an edge, seen along the normal.
  // Above 1 if it does not.
  double ShareToLeave(const Envelope& path, double overhang) const;

  Vec3 origin;
  Vec3 along;   // Its longest edge.
  Vec3 across;  // Toward the third corner.
  Vec3 normal;  // Of either side.
  double length;
  double apex;
  double width;  // 0 for one with no area, whose `across` and `normal` mean nothing.
};

}  // namespace deadeye
