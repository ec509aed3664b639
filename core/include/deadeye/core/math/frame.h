#pragma once

#include <cmath>
#include <numbers>

#include "deadeye/core/math/vec3.h"

namespace deadeye {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// Exact at multiples of 90 degrees, so that a shot in a plane stays in it.
inline double SinDegrees(double degrees) {
  const double wrapped = std::remainder(degrees, 360);
  const double folded = std::abs(wrapped) > 90 ? std::copysign(180, wrapped) - wrapped : wrapped;
  return std::sin(folded * kRadiansPerDegree);
}
inline double CosDegrees(double degrees) { return SinDegrees(std::remainder(degrees, 360) + 90); }

// Adding zero turns -0 into 0, so that straight back is always 180 and never -180.
inline double Atan2Degrees(double y, double x) {
  return std::atan2(y + 0.0, x + 0.0) / kRadiansPerDegree;
}

// The signed turn from one angle to another, from -180 to 180.
inline double TurnDegrees(double from, double to) { return std::remainder(to - from, 360); }

// The axes that heights and angles are measured in: three unit vectors at right angles.
struct Frame {
  Vec3 up{0, 1, 0};
  Vec3 forward{0, 0, 1};
  Vec3 side{1, 0, 0};  // up x forward.

  double Height(Vec3 v) const { return Dot(v, up); }
  Vec3 Ground(Vec3 v) const { return v - up * Height(v); }

  double YawDegrees(Vec3 v) const { return Atan2Degrees(Dot(v, side), Dot(v, forward)); }
  double PitchDegrees(Vec3 v) const { return Atan2Degrees(Height(v), Norm(Ground(v))); }

  Vec3 Direction(double yaw_degrees, double pitch_degrees) const {
    const Vec3 bearing = forward * CosDegrees(yaw_degrees) + side * SinDegrees(yaw_degrees);
    return bearing * CosDegrees(pitch_degrees) + up * SinDegrees(pitch_degrees);
  }

  // Whether `v` points along up or down, to within rounding, and so has no yaw.
  bool IsVertical(Vec3 v) const { return Norm(Ground(v)) <= 1e-14 * std::abs(Height(v)); }

  // The same frame, turned about up to face along `v`; unchanged if `v` is vertical.
  Frame Facing(Vec3 v) const {
    if (IsVertical(v)) return *this;
    const Vec3 across = UnitOr(Cross(up, v), side);
    return {up, Cross(across, up), across};
  }
};

}  // namespace deadeye
