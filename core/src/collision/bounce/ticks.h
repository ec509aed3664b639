// How an engine's ticks go on through a contact.
#pragma once

#include "core/src/collision/bounce/script.h"
#include "core/src/flight/flight.h"

namespace deadeye::bounce {

// What is left of the tick in which a contact came.
struct OpenTick {
  double end = 0;  // From launch.
  // A ball that moves at v for the rest of the tick ends it at keep v + surplus.
  double keep = 1;
  Vec3 surplus;
  Remainder remainder = Remainder::kCoast;
};

struct Interruption {
  OpenTick tick;
  Vec3 velocity;  // For the contact to act on.
};

// For a flight that began on a tick at `start`, and meets something after `elapsed`.
Interruption Interrupt(Flight& flight, double start, double elapsed, Impact impact);

// When the tick that holds `time` ends. A time on a tick belongs to the one that it ends.
double TickEnd(double time, double time_step);

// The model from the first contact on, which ends the phases and any odd first tick.
FlightModel AfterContact(FlightModel model);

// The continuous motion with the same decay and terminal velocity as an engine's ticks.
FlightModel Smoothed(FlightModel model);

}  // namespace deadeye::bounce
