// The approximate methods that games ship, judged by flying their shot for real.
#pragma once

#include "absl/status/statusor.h"
#include "core/src/math/validator.h"
#include "core/src/solve/problem.h"
#include "deadeye/core/aim/method.h"
#include "deadeye/core/aim/solution.h"

namespace deadeye {

void ValidateMethod(Method method, const Iteration& iteration, const Projectile& projectile,
                    Validator& check);

// The one shot of a valid classic method: a solution, a rejected shot, or `nearest` if it misses.
// Where the method gives up, the outcome is the exact solver's, or kNotConverged if that has a hit.
absl::StatusOr<Shots> SolveClassic(const Problem& problem, Method method,
                                   const Iteration& iteration);

}  // namespace deadeye
