// The launch modes that leave the arc free: each gives its best usable shot, and then the better
// one that it had to pass over. With none usable, it gives the best within the limits, or the best.
#pragma once

#include "core/src/solve/shot.h"
#include "core/src/solve/shot_family.h"
#include "deadeye/core/aim/projectile.h"

namespace deadeye {

Found ShotsOfMode(const Problem& problem, double launch_time, const SpeedRange& mode);
Found ShotsOfMode(const Problem& problem, double launch_time, LeastSpeed mode);

}  // namespace deadeye
