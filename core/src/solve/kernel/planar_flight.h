// Seen from the air, a flight under drag keeps to one vertical plane. A point of that plane is a
// complex number: real along the ground, and imaginary up.
#pragma once

#include <array>
#include <complex>
#include <optional>

#include "deadeye/core/base/budget.h"

namespace deadeye {

using Planar = std::complex<double>;

// dv/dt = -i gravity - (linear + quadratic |v|) v.
struct PlanarDrag {
  double gravity;
  double linear;
  double quadratic;
};

struct PlanarFlights {
  std::array<Planar, 4> positions;
  std::array<Planar, 4> velocities;
  Planar acceleration;  // Of the first.
};

// Four launches from the origin after `time`, or nothing if that takes too many steps. They take
// the same steps, so their differences are smooth. `tolerance` is on each step's velocity,
// relative.
std::optional<PlanarFlights> FlyFour(const PlanarDrag& drag, const std::array<Planar, 4>& launches,
                                     double time, double tolerance, Budget& budget);

}  // namespace deadeye
