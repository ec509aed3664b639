// Short cuts for the commonest problems. Each says what it can take, and gives nothing for the
// rest, or where it cannot be sure.
#pragma once

#include <optional>

#include "core/src/solve/problem.h"
#include "core/src/solve/shot.h"

namespace deadeye {

// Every shot of a mode that is a fixed speed in some view, from a point launcher at a target under
// steady acceleration.
std::optional<Found> FastShots(const Problem& problem);

// The soonest shot of a fixed speed at a target that is far slower, from any launcher.
std::optional<Shot> SoonestShot(const Problem& problem);

// For a fixed speed that falls short under plain drag: the shot that passes closest, and the
// slowest that would hit.
std::optional<Shot> FastNearestShot(const Problem& problem, double speed);
std::optional<Shot> FastSlowestShot(const Problem& problem);

}  // namespace deadeye
