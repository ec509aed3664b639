// What surfaces do to a ball. Impulses are per unit of mass, and none of them adds energy.
#pragma once

#include <span>

#include "absl/container/inlined_vector.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye::bounce {

struct Ball {
  Vec3 position;
  Vec3 velocity;
  Vec3 rim;  // Its spin, times its radius.
};

struct Material {
  double friction = 0;
  double rolling_resistance = 0;
  double inverse_inertia = 0;  // m r^2 / I; 0 for a point, which cannot roll.
};

// Allows the vectors that have at least `least` along the unit vector `normal`.
struct Limit {
  Vec3 normal;
  double least = 0;
};
using Limits = absl::InlinedVector<Limit, 8>;

Vec3 NearestAllowedBySeveral(Vec3 v, std::span<const Limit> limits);

// The vector nearest to `v` that every limit allows. Of two opposed limits, the later wins.
inline Vec3 NearestAllowed(Vec3 v, std::span<const Limit> limits) {
  if (limits.size() != 1) return limits.empty() ? v : NearestAllowedBySeveral(v, limits);
  const auto& [normal, least] = limits[0];
  const double along = Dot(v, normal);
  return along >= least ? v : v - normal * along + normal * least;
}

// Applies the friction that goes with an impulse from a surface.
void ApplyFriction(Vec3 impulse, const Material& material, Ball& ball);

// The ball's motion once `kick` has pressed it against surfaces that limit its velocity. Several
// surfaces rub as one, that faces along their joint push.
Ball Press(Ball ball, Vec3 kick, std::span<const Limit> limits, const Material& material);

// About when a ball that slips on a surface comes to grip it. Never, if it would slide less than
// `least_slide` until then.
double TimeToGrip(const Ball& ball, Vec3 acceleration, Vec3 normal, const Material& material,
                  double least_slide);

}  // namespace deadeye::bounce
