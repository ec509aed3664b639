// The exact solver: every launch mode, launcher, course and flight model.
#pragma once

#include "absl/status/statusor.h"
#include "core/src/solve/judge.h"
#include "core/src/solve/problem.h"
#include "core/src/solve/shot.h"

namespace deadeye {

// The mode's shots by impact time, usable or not. Where the arc is free, its best usable shot, and
// the better one that it had to pass over.
Found FindShots(const Problem& problem);

// One shot of them, with no more search than that takes.
absl::StatusOr<Choice> FindShot(const Problem& problem, Arc arc);

}  // namespace deadeye
