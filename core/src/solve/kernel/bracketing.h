#pragma once

#include "core/src/solve/kernel/flight_times.h"

namespace deadeye {

// Every flight time in a vacuum, at any scale: the slow path, for what a factorisation cannot
// settle.
FlightTimes BracketedFlightTimes(const Chase& chase);

}  // namespace deadeye
