// What waiting would bring, if the shooter and the target keep to their courses.
#pragma once

#include <optional>
#include <span>

#include "core/src/solve/problem.h"
#include "deadeye/core/aim/solution.h"

namespace deadeye {

// How long until there is a usable shot. It looks ahead until the target rests, or else until the
// two have moved by twice their distance, and likewise until what blocks the `rejected` shots has.
// It may step over a brief opening.
std::optional<double> WaitForShot(const Problem& problem, std::span<const RejectedShot> rejected);

struct GoalShot {
  Solution solution;  // Its launch time holds the wait.
  double wait = 0;
};

// The shot that lands where the target comes to rest, just as it does.
std::optional<GoalShot> FindGoalShot(const Problem& problem);

}  // namespace deadeye
