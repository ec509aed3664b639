#pragma once

#include "core/src/flight/flight_law.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// The forces that have no closed form.
struct Air {
  Vec3 wind;
  double quadratic_drag = 0;
  double magnus = 0;
  Vec3 spin;

  bool lifts() const { return magnus > 0 && !IsZero(spin); }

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
  double speed_cap = 0;  // 0 for none.

  Vec3 steady() const { return gravity + push; }
  bool simulated() const { return air.quadratic_drag > 0 || air.lifts(); }
};

}  // namespace deadeye
