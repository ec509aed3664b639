// How each classic method picks its aim.
#pragma once

#include <optional>

#include "core/src/math/search.h"
#include "core/src/solve/problem.h"
#include "deadeye/core/aim/method.h"

namespace deadeye {

struct Attempt {
  Shot shot;  // Its flight time is the one that the method believes in.
  int iterations = 1;
};

// The shot that a classic method fires at `launch_time`, or nothing if it gives up. The target
// must not be at point blank.
std::optional<Attempt> TryMethod(const Problem& problem, Method method, const Iteration& iteration,
                                 double launch_time);

// The flight time at which a shot passes the target, and the miss then. The search starts from the
// shot's own flight time.
Sample PassingPoint(const Problem& problem, const Shot& shot);

}  // namespace deadeye
