#include "deadeye/core/base/budget.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace deadeye {

Budget::Budget(WorkLimits limits, Interrupt interrupt)
    : limits_(limits),
      interrupt_(std::move(interrupt)),
      next_poll_(std::min(kPollSteps, limits.steps_per_call)) {}

void Budget::SetDeadline(std::chrono::steady_clock::time_point deadline) {
  deadline_ = deadline;
  Poll();
}

void Budget::Poll() {
  next_poll_ = spent_ + kPollSteps;
  if (!status_.ok()) return;
  if (spent_ >= limits_.steps_per_call) {
    status_ = absl::ResourceExhaustedError(
        absl::StrCat("the call needs more than ", limits_.steps_per_call,
                     " steps of work: send fewer shots, or set projectile.max_flight_time"));
  } else if (deadline_ && std::chrono::steady_clock::now() >= *deadline_) {
    status_ = absl::DeadlineExceededError("the time budget ended before the work did");
  } else if (interrupt_) {
    status_ = interrupt_(spent_);
  }
}

}  // namespace deadeye
