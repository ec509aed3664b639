// A last resort, for where the family of shots folds or jumps and its search has lost its way.
#pragma once

#include "absl/functional/function_ref.h"
#include "core/src/solve/problem.h"
#include "core/src/solve/shooting.h"
#include "core/src/solve/time_span.h"

namespace deadeye {

// Corrects whole launches from a spread of guesses, and visits each that comes to meet the target
// and the mode's condition, and is not one of the `known`. A launch has one launch time and one
// flight, so nothing here has two values. It is slow, and proves nothing.
void SearchForward(const Problem& problem, const TimeSpan& span, const ShotList& known,
                   absl::FunctionRef<void(Member&)> visit);

}  // namespace deadeye
