#include "core/src/collision/bounce/impulse.h"

#include <algorithm>

#include "core/src/math/constants.h"

namespace deadeye::bounce {
namespace {

// Of the speed: less slip than this is rounding, or a spin given to a few digits.
constexpr double kNoSlip = 1e-6;

Vec3 Across(Vec3 v, Vec3 normal) { return v - normal * Dot(v, normal); }

// How the ball's touching point moves over a surface.
inline Vec3 Slip(const Ball& ball, Vec3 normal) {
  return Across(ball.velocity, normal) - Cross(ball.rim, normal);
}

// Moves `v` along `direction` onto a limit that it breaks. False if it need not, or cannot.
bool Meet(const Limit& limit, Vec3 direction, Vec3& v) {
  const double lack = limit.least - Dot(v, limit.normal);
  const double rate = Dot(direction, limit.normal);
  if (lack <= 0 || std::abs(rate) < 1e-12) return false;
  v += direction * (lack / rate);
  return true;
}

// The friction that goes with a push of `load`. Returns how much more would end the slip.
inline double Rub(Vec3 normal, double load, const Material& material, Ball& ball) {
  const Vec3 slip = Slip(ball, normal);
  const double needed = Norm(slip) / (1 + material.inverse_inertia);
  const double given = std::min(needed, material.friction * load);
  if (given == 0) return needed;
  const Vec3 drag = slip * (-(given / needed) / (1 + material.inverse_inertia));
  ball.velocity += drag;
  ball.rim += Cross(drag, normal) * material.inverse_inertia;
  return needed - given;
}

}  // namespace

// Seidel's method: if the best vector for the earlier limits breaks the next, the best for them all
// lies on that one.
Vec3 NearestAllowedBySeveral(Vec3 v, std::span<const Limit> limits) {
  Vec3 best = v;
  for (size_t i = 0; i < limits.size(); ++i) {
    const auto [normal, least] = limits[i];
    if (Dot(best, normal) >= least) continue;
    const Vec3 on_plane = Across(v, normal) + normal * least;
    best = on_plane;
    for (size_t j = 0; j < i; ++j) {
      const Vec3 sideways = Across(limits[j].normal, normal);
      if (!Meet(limits[j], sideways, best)) continue;
      const Vec3 line = UnitOr(Cross(normal, sideways), {});
      best += line * Dot(on_plane - best, line);
      for (size_t k = 0; k < j; ++k) Meet(limits[k], line, best);
    }
  }
  return best;
}

void ApplyFriction(Vec3 impulse, const Material& material, Ball& ball) {
  Rub(UnitOr(impulse, {}), Norm(impulse), material, ball);
}

double TimeToGrip(const Ball& ball, Vec3 acceleration, Vec3 normal, const Material& material,
                  double least_slide) {
  const Vec3 slip = Slip(ball, normal);
  const double speed = Norm(slip);
  const double rubbing =
      -Dot(acceleration, normal) * material.friction * (1 + material.inverse_inertia);
  const double time = speed * speed / (rubbing * speed - Dot(acceleration, slip));
  return time * speed / 2 > least_slide ? time : kNever;
}

Ball Press(Ball ball, Vec3 kick, std::span<const Limit> limits, const Material& material) {
  const Ball before = ball;
  const Vec3 free = ball.velocity + kick;
  ball.velocity = NearestAllowed(free, limits);
  const Vec3 impulse = ball.velocity - free;
  const double load = Norm(impulse);
  if (load == 0) return ball;

  const Vec3 normal = limits.size() == 1 ? limits[0].normal : impulse / load;
  const double lack = Rub(normal, load, material, ball);
  if (material.inverse_inertia > 0 && material.rolling_resistance > 0 &&
      (lack == 0 || lack <= kNoSlip * Norm(ball.velocity))) {
    // Rolling resistance acts for the share of the push that is left once the slip has ended.
    const double slip = Norm(Slip(before, normal));
    const double grip = material.friction * load * (1 + material.inverse_inertia);
    const double share = grip > 0 ? std::max(0.0, 1 - slip / grip) : 1;
    const Vec3 roll = Across(ball.velocity, normal);
    if (!IsZero(roll)) {
      const double lost = std::min(1.0, material.rolling_resistance * load * share / Norm(roll));
      ball.velocity -= roll * lost;
      ball.rim -= Across(ball.rim, normal) * lost;
    }
  }
  // In a groove or a corner, friction across it only shifts the load from one side to another.
  if (limits.size() > 1) ball.velocity = NearestAllowed(ball.velocity - impulse, limits);
  return ball;
}

}  // namespace deadeye::bounce
