#pragma once

#include <optional>

#include "core/src/flight/flight_law.h"

namespace deadeye {

// The continuous flight that passes through every tick of an engine's. With A and B those of
// linear drag `drag`, a body launched at v under g has moved
//   A(t) speed_scale v + B(t) gravity_scale g + t lead g.
// For a law without ticks, it is that law.
struct SmoothLaw {
  // Nothing if there is no such flight, or a tick takes away more than half of the velocity.
  static std::optional<SmoothLaw> Of(const FlightLaw& law);

  bool ticks() const { return time_step > 0; }

  double drag = 0;
  double inverse_drag = 0;  // 0 without drag.
  double speed_scale = 1;
  double gravity_scale = 1;
  double lead = 0;
  double time_step = 0;
  double tick_rate = 0;
  double tick_reach = 0;  // A(time_step).
  double tick_drop = 0;   // B(time_step).
};

}  // namespace deadeye
