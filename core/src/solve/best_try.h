// What to tell a caller who has no hit. Each is unset where no such best exists.
#pragma once

#include <optional>

#include "core/src/solve/problem.h"
#include "core/src/solve/shot.h"

namespace deadeye {

// The shot of this mode, within the launcher's limits, that comes closest to the target at one
// instant. It takes no notice of obstacles.
std::optional<Shot> NearestShot(const Problem& exact);

// The least launch speed that would give a usable shot, were there no limit on speed.
std::optional<double> RequiredSpeed(const Problem& problem);

}  // namespace deadeye
