#pragma once

#include <algorithm>
#include <cmath>

#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// The quaternion may have any length but zero.
inline Vec3 Rotate(const Quaternion& rotation, Vec3 v) {
  const auto [x, y, z, w] = rotation;
  const double largest = std::max({std::abs(x), std::abs(y), std::abs(z), std::abs(w)});
  const Vec3 axis = Vec3{x, y, z} / largest;
  const double real = w / largest;
  return v + Cross(axis, Cross(axis, v) + v * real) * (2 / (Dot(axis, axis) + real * real));
}

}  // namespace deadeye
