// Shares one message's time and steps among its queries, so that the cheap ones are answered
// whatever their place.
#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "deadeye/core/base/budget.h"

namespace deadeye::api {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Unanswered {
  size_t index = 0;
  bool out_of_steps = false;  // Otherwise it is out of time.
};

// Gives each query of `pending` to `answer` with a share of `time_left` and of the call's steps,
// and again with a larger share if that budget ran out. Returns those that no share was enough for.
// An error of `interrupt`, or of `answer`, ends it.
absl::StatusOr<std::vector<Unanswered>> Ration(
    std::vector<Unanswered> pending, const WorkLimits& limits, const Budget::Interrupt& interrupt,
    absl::FunctionRef<Seconds()> time_left,
    absl::FunctionRef<absl::Status(size_t index, Budget& budget)> answer);

}  // namespace deadeye::api
