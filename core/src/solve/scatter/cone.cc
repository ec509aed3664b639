#include "core/src/solve/scatter/cone.h"

#include <cmath>
#include <numbers>

namespace deadeye {

Vec3 Deflect(const SceneData& scene, Vec3 direction, Offset offset, double degrees) {
  Vec3 across = Vec3{-direction.y, direction.x, 0} * offset.x;
  if (!scene.planar()) {
    const Vec3 side = scene.frame().Facing(direction).side;
    across = side * offset.x + Cross(direction, side) * offset.y;
  }
  const double angle = Norm(across) * degrees * kRadiansPerDegree;
  return direction * std::cos(angle) + UnitOr(across, {}) * std::sin(angle);
}

// The index's bits, reversed, choose the ring, and the golden angle steps round it.
Offset EvenGaussian(int index) {
  constexpr double kGoldenAngle = 2 * std::numbers::pi * (2 - std::numbers::phi);
  // Flipping every other bit keeps each point about a third of the way into its ring.
  unsigned bits = static_cast<unsigned>(index) ^ 0xAAAAU;
  double share = 0x1p-17;
  for (double weight = 0.5; bits != 0; bits >>= 1U, weight /= 2) share += weight * (bits & 1U);
  const double radius = std::sqrt(-2 * std::log1p(-share));
  return {radius * std::cos(index * kGoldenAngle), radius * std::sin(index * kGoldenAngle)};
}

}  // namespace deadeye
