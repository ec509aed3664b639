#include "core/src/solve/turret.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/src/math/constants.h"
#include "core/src/math/search.h"

namespace deadeye {

// The turn decides the launch time, and the launch time the aim: for each arc in turn, this looks
// for the launch times at which the two agree.
Found WhenReady(const Problem& problem, absl::FunctionRef<Found(double)> shots_at, bool may_wait) {
  const Launcher& launcher = problem.launcher;
  const double delay = problem.shooter().launch_delay;
  const double longest = launcher.LongestTurnTime();
  Found now = shots_at(delay);
  if (longest == 0 || now.search == Search::kPointBlank || now.search == Search::kNoLeastSpeed) {
    return now;
  }
  if (const auto rest = problem.course.RestTime();
      rest && *rest <= delay && IsZero(problem.shooter().velocity)) {
    for (Shot& shot : now.shots) shot.launch_time += launcher.TurnTime(shot.direction);
    return now;
  }

  const bool simulated = problem.model.simulated();
  const double noise = longest * (simulated ? 1e-8 : 1e-13);
  // Each launch time is a whole search, so a turret may take several shots' work.
  constexpr int kShares = 4;
  const double allowance = static_cast<double>(problem.budget.spent()) +
                           kShares * static_cast<double>(problem.budget.limits().steps_per_shot);
  Found found{.search = now.search};
  size_t arcs = std::max<size_t>(1, now.shots.size());
  std::map<double, ShotList> tried{{delay, std::move(now.shots)}};
  const auto shots = [&](double time) -> const ShotList& {
    const auto [entry, is_new] = tried.try_emplace(time);
    if (is_new) {
      if (static_cast<double>(problem.budget.spent()) < allowance && !problem.budget.exhausted())
        problem.budget.NextShot();
      Found later = shots_at(time);
      if (later.search == Search::kCutShort) found.search = later.search;
      arcs = std::max(arcs, later.shots.size());
      entry->second = std::move(later.shots);
    }
    return entry->second;
  };
  // Closer together at first, since most turns are short.
  std::vector<double> knots = EvenKnots(0, 1, simulated ? 2 : 6);
  for (double& knot : knots) knot = delay + longest * (1 + 1e-6) * knot * knot;

  for (size_t arc = 0; arc < arcs; ++arc) {
    const auto lateness = [&](double time) {
      const ShotList& list = shots(time);
      if (arc >= list.size()) return Sample{time, kNoValue};
      const double late = delay + launcher.TurnTime(list[arc].direction) - time;
      return Sample{time, std::abs(late) <= noise ? 0 : late, noise};
    };
    const auto keep = [&](double time) {
      const double late = lateness(time).value;
      const double allowed = 1e-7 * (longest + delay);
      if (problem.budget.exhausted() || !(late <= allowed) || (!may_wait && late < -allowed)) {
        return true;
      }
      found.shots.push_back(shots(time)[arc]);
      return !may_wait;
    };
    FindRoots(lateness, knots, simulated ? 1e-2 : 1e-6, problem.budget, keep);
  }
  if (problem.budget.exhausted()) found.search = Search::kCutShort;
  return found;
}

}  // namespace deadeye
