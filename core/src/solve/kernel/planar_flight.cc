#include "core/src/solve/kernel/planar_flight.h"

#include <algorithm>
#include <cmath>

#include "core/src/flight/dormand_prince.h"
#include "core/src/math/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/src/solve/kernel/planar_flight.cc"
#include "hwy/foreach_target.h"
// This must follow foreach_target.h.
#include "core/src/math/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {
namespace {

using Four = PackOf<4>;

struct Points {
  Four x;
  Four y;
};

using Stages = std::array<Points, 7>;

HWY_INLINE Four Length(const Points& a) { return Sqrt(a.x * a.x + a.y * a.y); }

HWY_INLINE Points Acceleration(const PlanarDrag& drag, const Points& velocity) {
  const Four rate = drag.linear + drag.quadratic * Length(velocity);
  return {-velocity.x * rate, -drag.gravity - velocity.y * rate};
}

// The sum of stages[i] * weights[i] * step, added to `sum`.
template <size_t kCount, size_t kNext = 0>
HWY_INLINE Points Mix(const Points& sum, const Stages& stages, const Four& step,
                      const double (&weights)[kCount]) {
  if constexpr (kNext == kCount) {
    return sum;
  } else {
    const Four share = step * weights[kNext];
    return Mix<kCount, kNext + 1>(
        {sum.x + stages[kNext].x * share, sum.y + stages[kNext].y * share}, stages, step, weights);
  }
}

template <size_t kCount>
HWY_INLINE void AddStage(const PlanarDrag& drag, const Four& step, const double (&weights)[kCount],
                         Stages& velocities, Stages& accelerations) {
  velocities[kCount] = Mix(velocities[0], accelerations, step, weights);
  accelerations[kCount] = Acceleration(drag, velocities[kCount]);
}

HWY_INLINE std::array<Planar, 4> Unpack(const Points& points) {
  double x[4];
  double y[4];
  points.x.Store(x);
  points.y.Store(y);
  return {{{x[0], y[0]}, {x[1], y[1]}, {x[2], y[2]}, {x[3], y[3]}}};
}

std::optional<PlanarFlights> Fly(const PlanarDrag& drag, const std::array<Planar, 4>& launches,
                                 double time, double tolerance, Budget& budget) {
  using namespace dormand_prince;  // NOLINT(google-build-using-namespace)
  constexpr int kMostSteps = 1000;
  const auto& [a, b, c, d] = launches;
  const double x[] = {a.real(), b.real(), c.real(), d.real()};
  const double y[] = {a.imag(), b.imag(), c.imag(), d.imag()};
  const Points zero{Four::All(0), Four::All(0)};
  Points position = zero;
  Stages velocities{{{Four::Load(x), Four::Load(y)}}};
  Stages accelerations{Acceleration(drag, velocities[0])};

  const double launch_speed = First(Length(velocities[0]));
  const double rate =
      drag.linear + drag.quadratic * launch_speed + std::sqrt(drag.quadratic * drag.gravity);
  double h = 10 * std::sqrt(std::sqrt(tolerance)) / rate;
  const bool is_steep = std::abs(a.real()) < 0.1 * launch_speed;
  double left = time;
  for (int steps = 1; steps <= kMostSteps; ++steps) {
    h = std::min(h, left);
    const Four step = Four::All(h);
    AddStage(drag, step, kStage1, velocities, accelerations);
    AddStage(drag, step, kStage2, velocities, accelerations);
    AddStage(drag, step, kStage3, velocities, accelerations);
    AddStage(drag, step, kStage4, velocities, accelerations);
    AddStage(drag, step, kStage5, velocities, accelerations);
    AddStage(drag, step, kStep, velocities, accelerations);
    const double error = First(Length(Mix(zero, accelerations, step, kError)));
    // Drag has a corner where a steep shot turns round, and there the estimate runs low.
    const double end_speed = First(Length(velocities[6]));
    const double trust = end_speed < 2 * drag.gravity * h && is_steep ? 0.1 : 1;
    const double allowed = trust * tolerance * (launch_speed + end_speed);
    if (error <= allowed) {
      position = Mix(position, velocities, step, kStep);
      velocities[0] = velocities[6];
      accelerations[0] = accelerations[6];
      left -= h;
      if (left == 0) {
        if (!budget.Spend(2 * int64_t{steps})) return std::nullopt;
        return PlanarFlights{Unpack(position), Unpack(velocities[0]), Unpack(accelerations[0])[0]};
      }
    }
    // The error grows as h^5; a fourth root is near enough, and far cheaper.
    const double growth = 0.8 * std::sqrt(std::sqrt(allowed / error));
    h *= growth > 0.2 ? std::min(growth, 4.0) : 0.2;
  }
  budget.Spend(2 * int64_t{kMostSteps});
  return std::nullopt;
}

}  // namespace
}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace deadeye {

HWY_EXPORT(Fly);

std::optional<PlanarFlights> FlyFour(const PlanarDrag& drag, const std::array<Planar, 4>& launches,
                                     double time, double tolerance, Budget& budget) {
  return HWY_DYNAMIC_DISPATCH(Fly)(drag, launches, time, tolerance, budget);
}

}  // namespace deadeye
#endif
