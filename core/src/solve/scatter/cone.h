// An aim that is off by an angle.
#pragma once

#include "core/src/scene/scene_data.h"
#include "core/src/solve/scatter/random.h"

namespace deadeye {

inline constexpr double kMostAimErrorDegrees = 45;

// The unit vector `direction`, turned by `offset` times `degrees`. A 2D view uses only its x.
Vec3 Deflect(const SceneData& scene, Vec3 direction, Offset offset, double degrees);

// Points of a Gaussian with unit deviation, spread far more evenly than random ones. The first 2^k
// are one from each of 2^k rings of equal weight.
Offset EvenGaussian(int index);

}  // namespace deadeye
