#include "server/api/rationing.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace deadeye::api {
namespace {

// A query cannot be paused, so the work of a share that was too small is lost. A trial round gives
// each query a third of an equal share, and so costs at most 1 - e^(-1/3), or 28%, of what is left.
constexpr double kTrialPart = 1.0 / 3;
// The last round serves the queries in order, and each leaves something to those after it.
constexpr double kLastRoundPart = 2.0 / 3;

// A budget reads the clock only this often, so a shorter share is measured in steps.
constexpr double kStepsBetweenPolls = 1'024;
constexpr Seconds kStepTime{50e-9};
constexpr double kLeastSteps = 256;  // Enough for a plain shot.

// The first few queries that outgrow this go to the back of the round. So the cheap ones are done
// before a server finds the message heavy, and makes it wait for a worker.
constexpr int64_t kGlanceSteps = 2'048;
constexpr int kMostGlances = 3;

}  // namespace

absl::StatusOr<std::vector<Unanswered>> Ration(
    std::vector<Unanswered> pending, const WorkLimits& limits, const Budget::Interrupt& interrupt,
    absl::FunctionRef<Seconds()> time_left,
    absl::FunctionRef<absl::Status(size_t index, Budget& budget)> answer) {
  // Counts the steps of all shares together, for `interrupt`.
  Budget whole({.steps_per_call = std::numeric_limits<int64_t>::max()}, interrupt);
  struct {
    Clock::time_point start;
    Seconds time{};
    int64_t counted = 0;  // Of its steps, in `whole`.
  } share;
  const Budget::Interrupt poll = [&whole, &share](int64_t steps) {
    whole.Spend(steps - std::exchange(share.counted, steps));
    if (Clock::now() - share.start >= share.time) return absl::DeadlineExceededError("");
    return whole.status();
  };

  int glances = kMostGlances;
  for (bool trial = true; !pending.empty();) {
    const size_t count = pending.size();
    std::vector<Unanswered> deferred;
    for (size_t i = 0; i < pending.size(); ++i) {
      const Seconds time = time_left();
      const auto steps = static_cast<double>(limits.steps_per_call - whole.spent());
      if (time <= Seconds(0) || steps <= 0) {
        deferred.push_back({pending[i].index, /*out_of_steps=*/steps <= 0});
        continue;
      }
      const size_t rivals = pending.size() - i + (trial ? deferred.size() : 0);
      const double part = rivals == 1 ? 1
                          : trial     ? kTrialPart / static_cast<double>(rivals)
                                      : kLastRoundPart;
      share = {.start = Clock::now(), .time = time * part};
      const double timely_steps = share.time / kStepTime;
      const bool by_clock = timely_steps >= kStepsBetweenPolls;
      WorkLimits allowed = limits;
      allowed.steps_per_call = static_cast<int64_t>(
          std::max(by_clock ? steps * part : std::min(steps * part, timely_steps), kLeastSteps));
      const bool glance = glances > 0 && i + 1 < count && allowed.steps_per_call > kGlanceSteps;
      if (glance) allowed.steps_per_call = kGlanceSteps;

      Budget budget(allowed, poll);
      absl::Status status = answer(pending[i].index, budget);
      whole.Spend(budget.spent() - share.counted);
      status.Update(whole.status());
      if (!status.ok()) return status;
      if (budget.status().ok()) continue;
      if (glance) {
        --glances;
        pending.push_back({pending[i].index});
        continue;
      }
      deferred.push_back(
          {pending[i].index, by_clock && absl::IsResourceExhausted(budget.status())});
    }
    std::ranges::sort(deferred, {}, &Unanswered::index);
    if (!trial || count == 1) return deferred;
    // Another trial is worth its cost only if the shares at least double.
    trial = 2 * deferred.size() <= count;
    glances = 0;
    pending = std::move(deferred);
  }
  return pending;
}

}  // namespace deadeye::api
