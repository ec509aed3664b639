#pragma once

#include "absl/functional/function_ref.h"
#include "core/src/solve/shot.h"
#include "core/src/solve/shot_family.h"

namespace deadeye {

// The shots that leave just as the launcher is ready for them: after its turret has turned to
// their aim, and its delay. `shots_at` gives the shots for a launch time, in a steady order. If
// their aims can jump as that time moves, set `may_wait`: the turret may then be early.
Found WhenReady(const Problem& problem, absl::FunctionRef<Found(double)> shots_at, bool may_wait);

}  // namespace deadeye
