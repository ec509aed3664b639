#pragma once

#include "deadeye/core/math/frame.h"

namespace deadeye {

// The axes that obstacles are indexed in: X along the frame's side, Y up and Z forward.
struct LocalAxes {
  Frame frame;
  bool planar = false;
  // Then nothing need be turned.
  bool are_the_worlds =
      frame.up == Frame().up && frame.forward == Frame().forward && frame.side == Frame().side;

  Vec3 ToLocal(Vec3 v) const {
    if (are_the_worlds) return v;
    return {Dot(v, frame.side), Dot(v, frame.up), Dot(v, frame.forward)};
  }
  Vec3 ToWorld(Vec3 v) const {
    if (are_the_worlds) return v;
    return frame.side * v.x + frame.up * v.y + frame.forward * v.z;
  }

  // With no -0, and in a 2D view with no rounding error that would lead out of the plane.
  Vec3 NormalToWorld(Vec3 normal) const {
    const Vec3 world = ToWorld(normal) + Vec3{};
    return planar && world.z != 0 ? UnitOr({world.x, world.y, 0}, {0, 1, 0}) : world;
  }
};

}  // namespace deadeye
