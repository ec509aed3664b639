// The fast path for a fixed launch speed under quadratic drag and wind.
#pragma once

#include <optional>

#include "absl/container/inlined_vector.h"
#include "core/src/flight/flight_model.h"
#include "core/src/solve/kernel/flight_times.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

struct SimulatedArc {
  double flight_time = 0;
  Vec3 launch_velocity;
};

using SimulatedArcList = absl::InlinedVector<SimulatedArc, 2>;

// The low and the high arc, one at the very edge of reach, or none beyond it. It gives nothing
// where there could be more arcs than these (a target that accelerates or is fast, a gale, spin,
// engine ticks), or where it does not converge. The chase's gravity takes the place of the model's
// steady().
std::optional<SimulatedArcList> SimulatedArcs(const FlightModel& model, const Chase& chase,
                                              Budget& budget);

// For a target out of reach in still air: the shot that passes closest, and when it does.
std::optional<SimulatedArc> ClosestArc(const FlightModel& model, const Chase& chase,
                                       Budget& budget);

// For a target out of reach: the slowest launch that hits it.
std::optional<SimulatedArc> SlowestArc(const FlightModel& model, Chase chase, Budget& budget);

}  // namespace deadeye
