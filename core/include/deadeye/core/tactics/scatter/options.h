#pragma once

#include <cstdint>
#include <optional>

#include "deadeye/core/aim/solution.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

enum class Distribution { kDisc = 0, kGaussian = 1 };
enum class ScatterPlane { kGround = 0, kAcross = 1 };

// Aims at random points around the predicted impact.
struct Scatter {
  int count = 0;      // Up to 1024. 0 means 1.
  double radius = 0;  // Of the disc, or the Gaussian's deviation along each axis.
  Distribution distribution = Distribution::kDisc;
  ScatterPlane plane = ScatterPlane::kGround;
  uint64_t seed = 0;
  std::optional<double> lead_share;  // From 0, where the target is now, to 1. Unset: 1.
  double cone_degrees = 0;           // Spreads the aim by an angle, in place of `radius`.
};

struct ScatteredShot {
  Outcome outcome = Outcome::kHit;   // For `aim_point`.
  std::optional<Solution> solution;  // The best try, where it is no hit.
  Vec3 aim_point;
  double target_distance = 0;  // From its impact to where the true target is then.
};

}  // namespace deadeye
