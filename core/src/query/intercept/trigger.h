#pragma once

#include "absl/status/status.h"
#include "core/src/math/validator.h"
#include "core/src/solve/problem.h"
#include "deadeye/core/tactics/intercept.h"

namespace deadeye {

// Checks the query's trigger and, in place of the constraint, its launch mode.
void ValidateTrigger(const SceneData& scene, const InterceptQuery& query, Validator& check);

// Fills in the firing windows, with each one's best shot as a solution. With none, the launch that
// passes nearest.
absl::Status FindFiringWindows(const Problem& problem, const Trigger& trigger, Validator& check,
                               AimResult& result);

}  // namespace deadeye
