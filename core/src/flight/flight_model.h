#pragma once

#include <span>

#include "core/src/flight/flight_law.h"
#include "core/src/math/constants.h"
#include "deadeye/core/flight/phase.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// The forces that have no closed form.
struct Air {
  Vec3 wind;
  double quadratic_drag = 0;
  double magnus = 0;
  Vec3 spin;

  bool lifts() const { return magnus > 0 && !IsZero(spin); }
  bool acts() const { return quadratic_drag > 0 || lifts(); }

  Vec3 Acceleration(Vec3 velocity) const {
    const Vec3 airspeed = velocity - wind;
    return Cross(spin * magnus, airspeed) -
           airspeed * (quadratic_drag * std::sqrt(Dot(airspeed, airspeed)));
  }
};

// Everything that decides how one kind of projectile moves.
struct FlightModel {
  FlightLaw law;
  Vec3 gravity;  // With the projectile's scale.
  Vec3 push;     // The projectile's own acceleration, and the wind's pull through linear drag.
  Air air;
  double speed_cap = 0;          // Not flown: a shot that passes it is refused. 0 for none.
  double top_speed = kInfinity;  // Flown: the velocity is scaled down to it.
  Vec3 up{0, 1, 0};
  std::span<const AirLayer> layers;
  std::span<const Phase> phases;
  Vec3 unscaled_gravity;  // What a phase's own scale multiplies.
  Vec3 aim;               // Of the launch, for thrust. Zero: along the launch velocity.

  // Outside any phase.
  Vec3 steady() const { return gravity + push; }

  // Whether the forces depend on the velocity alone, and smoothly.
  bool uniform() const {
    return phases.empty() && top_speed == kInfinity && (layers.empty() || !air.acts());
  }
  bool simulated() const { return air.acts() || !uniform(); }

  // The heights over which the air's density changes evenly.
  struct Stratum {
    static constexpr double kFarBelow = 1e300;  // Finite, so that no slope times a height is NaN.

    double bottom = -kFarBelow;
    double top = kInfinity;
    double density = 1;  // At the bottom.
    double slope = 0;
  };
  Stratum StratumAt(double height) const;
  double Density(double height) const {
    const Stratum stratum = StratumAt(height);
    return stratum.density + stratum.slope * (height - stratum.bottom);
  }

  // The phase at `time`, with the time from the flight's start until which it holds as its
  // duration. After the last phase, it is an empty one.
  Phase PhaseAt(double time) const;
  // From then on, the phase stays the same.
  double LastPhaseChange() const;
  // Gravity and push during a phase.
  Vec3 SteadyIn(const Phase& phase) const {
    return (phase.gravity_scale ? unscaled_gravity * *phase.gravity_scale : gravity) + push;
  }
  // The greatest thrust of any phase, or 0.
  double MostThrust() const;
};

// How closely a simulated flight is followed. A rough one is good to a few parts in ten thousand,
// and takes long strides over an engine's ticks.
enum class Accuracy { kExact, kRough };

}  // namespace deadeye
