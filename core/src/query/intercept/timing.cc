#include "core/src/query/intercept/timing.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/src/math/constants.h"
#include "core/src/math/search.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

// Calls `use` with the problem as it would be if the shot were asked for after `wait`.
template <class Use>
auto After(const Problem& problem, const Course& course, double wait, Use use) {
  Shooter shooter = problem.shooter();
  shooter.launch_delay += wait;
  const Launcher launcher(problem.scene, shooter, problem.course.Position(0) - shooter.position);
  return use(problem.With(launcher).With(course));
}

std::optional<Shot> UsableShot(const Problem& problem) {
  if (!problem.budget.Spend(8)) return std::nullopt;
  const absl::StatusOr<Choice> choice = FindShot(problem, Arc::kSoonestClear);
  return choice.ok() && choice->outcome == Outcome::kHit ? choice->shot : std::nullopt;
}

// The soonest usable shot at `course`, were it asked for after `wait`. Times count from now.
std::optional<Solution> ShotAfter(const Problem& problem, const Course& course, double wait) {
  return After(problem, course, wait, [](const Problem& later) {
    const std::optional<Shot> shot = UsableShot(later);
    return shot ? Judge(later, *shot).Describe() : std::nullopt;
  });
}

// Zero if waiting changes nothing.
double LookAhead(const Problem& problem) {
  const std::optional<double> rest = problem.course.RestTime();
  const Vec3 own_velocity = problem.shooter().velocity;
  if (rest && problem.launcher.IsStill()) return *rest;
  const Course::Leg last = problem.course.legs().back();
  const double way = 2 * Distance(last.position, problem.launcher.Pivot(last.start));
  const double speed = std::max(Norm(last.velocity), Norm(own_velocity));
  const double acceleration = Norm(last.acceleration) + Norm(problem.shooter().acceleration);
  const double root = std::sqrt(speed * speed + 2 * acceleration * way);
  const double spin = problem.launcher.spin_rate();
  const double moved = root > 0 ? 2 * way / (speed + root) : 0;
  return std::min(last.start + std::max(moved, spin > 0 ? 2 * std::numbers::pi / spin : 0),
                  kMaxMagnitude);
}

// The time for the fastest blocker to move by twice the length of its shot. Zero if none moves.
double TimeToPass(const Problem& problem, std::span<const RejectedShot> rejected) {
  double soonest = kInfinity;
  for (const auto& [shot, rejection, contact] : rejected) {
    if (!contact) continue;
    const double speed = Norm(problem.scene.obstacles().entry(contact->obstacle_index).velocity);
    const double way = 2 * Distance(shot.launch_position, shot.impact_position);
    if (speed > 0) soonest = std::min(soonest, way / speed);
  }
  return soonest < kMaxMagnitude ? soonest : 0;
}

}  // namespace

std::optional<double> WaitForShot(const Problem& problem, std::span<const RejectedShot> rejected) {
  const bool simulated = problem.model.simulated();
  const int steps = simulated ? 16 : 48;
  const int halvings = simulated ? 8 : 16;
  const double horizon = std::max(LookAhead(problem), TimeToPass(problem, rejected));
  if (horizon == 0) return std::nullopt;
  problem.budget.NextShot();
  const int64_t allowance = problem.budget.spent() + problem.budget.limits().steps_per_shot;
  const auto usable_at = [&](Accuracy accuracy, double wait) {
    return problem.budget.spent() <= allowance &&
           After(problem.With(accuracy), problem.course, wait, UsableShot).has_value();
  };
  const auto looks_usable = [&](double wait) {
    return usable_at(simulated ? Accuracy::kRough : Accuracy::kExact, wait);
  };
  double before = 0;
  for (int step = 1; step <= steps; ++step) {
    // Closer together at first, since short waits matter most.
    const double wait = horizon * step * step / (steps * steps);
    if (looks_usable(wait)) {
      const double edge = FindEdge(looks_usable, wait, before, halvings);
      if (!simulated) return edge;
      // A rough flight may have put the edge a little too soon.
      for (const double share : {0.0, 0.01, 0.1, 1.0}) {
        const double later = std::lerp(edge, wait, share);
        if (usable_at(Accuracy::kExact, later)) return later;
      }
    }
    before = wait;
  }
  return std::nullopt;
}

std::optional<GoalShot> FindGoalShot(const Problem& problem) {
  const std::optional<double> arrival = problem.course.RestTime();
  if (!arrival || *arrival == 0 || *arrival > kMaxMagnitude) return std::nullopt;
  const Course goal(problem.course.Position(*arrival));
  const double noise = *arrival * (problem.model.simulated() ? 1e-7 : 1e-12);
  const auto late_by = [&](const std::optional<Solution>& shot) {
    if (!shot) return kNoValue;
    const double late = shot->launch_time + shot->flight_time - *arrival;
    return std::abs(late) <= noise ? 0 : late;
  };
  const auto lateness = [&](double wait) {
    return Sample{wait, late_by(ShotAfter(problem, goal, wait)), noise};
  };
  std::optional<GoalShot> found;
  const auto keep = [&](double wait) {
    // Where the arc changes, the impact time may jump past the arrival.
    const std::optional<Solution> shot = ShotAfter(problem, goal, wait);
    if (std::abs(late_by(shot)) <= 10 * noise) found = {*shot, wait};
    return !found;
  };
  problem.budget.NextShot();
  // Unless the shooter moves, a shot lands later by just the time that it waits.
  const Sample now = lateness(0);
  if (now.value <= 0) keep(0 - now.value);
  if (!found && !problem.launcher.IsStill()) {
    FindRoots(lateness, EvenKnots(0, *arrival, 4), 1e-2, problem.budget, keep);
  }
  return problem.budget.exhausted() ? std::nullopt : found;
}

}  // namespace deadeye
