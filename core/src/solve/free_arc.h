#pragma once

#include "core/src/solve/problem.h"
#include "core/src/solve/shot.h"

namespace deadeye {

// For a constraint that leaves the arc free: its best usable shot, and the better one that it had
// to pass over. With none usable, the best that is within the limits, or else the best of all.
Found BestShots(const Problem& problem);

}  // namespace deadeye
