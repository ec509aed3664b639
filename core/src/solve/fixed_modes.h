// The launch modes that fix one number, and so have a few shots each. All are by flight time.
#pragma once

#include "core/src/solve/shot.h"
#include "core/src/solve/shot_family.h"
#include "deadeye/core/aim/projectile.h"

namespace deadeye {

Found ShotsOfMode(const Problem& problem, double launch_time, FixedSpeed mode);
Found ShotsOfMode(const Problem& problem, double launch_time, const LateralLaunch& mode);
Found ShotsOfMode(const Problem& problem, double launch_time, FixedFlightTime mode);
Found ShotsOfMode(const Problem& problem, double launch_time, FixedPitch mode);
Found ShotsOfMode(const Problem& problem, double launch_time, FixedApex mode);

}  // namespace deadeye
