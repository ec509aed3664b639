#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "absl/status/status.h"

namespace deadeye {

// A step is one evaluation of a flight or one test of a shape: some tens of nanoseconds.
struct WorkLimits {
  int64_t steps_per_shot = 2'000'000;    // Past it, that shot alone is not converged.
  int64_t steps_per_call = 200'000'000;  // Past it, the call fails as RESOURCE_EXHAUSTED.
  int trajectory_points = 32'768;
};

// Counts the work of one call, so that every loop ends. Use it from one thread.
class Budget {
 public:
  // Asked every thousand steps or so, with the steps spent so far. An error ends the call with it.
  using Interrupt = std::function<absl::Status(int64_t steps)>;

  Budget() = default;
  explicit Budget(WorkLimits limits, Interrupt interrupt = nullptr);

  // Ends the work at that moment, with DEADLINE_EXCEEDED. The clock is read now, and then every
  // thousand steps or so.
  void SetDeadline(std::chrono::steady_clock::time_point deadline);

  // Gives the next shot a whole share, so that no shot's answer depends on another's.
  void NextShot() { shot_start_ = spent_; }

  // False once the shot or the call must stop.
  bool Spend(int64_t steps = 1) {
    spent_ += steps;
    if (spent_ >= next_poll_) Poll();
    return !exhausted();
  }

  bool exhausted() const { return spent_ - shot_start_ > limits_.steps_per_shot || !status_.ok(); }

  // Why the whole call must stop, if it must.
  const absl::Status& status() const { return status_; }
  const WorkLimits& limits() const { return limits_; }
  int64_t spent() const { return spent_; }

 private:
  static constexpr int64_t kPollSteps = 1024;

  void Poll();

  WorkLimits limits_;
  Interrupt interrupt_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  absl::Status status_;
  int64_t spent_ = 0;
  int64_t shot_start_ = 0;
  int64_t next_poll_ = kPollSteps;
};

}  // namespace deadeye
