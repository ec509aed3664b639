#include "core/src/query/intercept/timing.h"

#include <algorithm>
#include <cmath>

#include "core/src/math/constants.h"
#include "core/src/math/search.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

// The soonest usable shot at `course`, were it asked for after `wait`. Times count from now.
std::optional<Solution> ShotAfter(const Problem& problem, const Course& course, double wait) {
  if (!problem.budget.Spend(8)) return std::nullopt;
  Shooter shooter = problem.shooter();
  shooter.launch_delay += wait;
  const Launcher launcher(problem.scene, shooter, problem.course.Position(0) - shooter.position);
  const Problem later{problem.scene, problem.projectile,    problem.model, launcher,
                      course,        problem.target_radius, problem.budget};
  const absl::StatusOr<Choice> choice = Choose(later, FindShots(later), Arc::kSoonestClear);
  if (!choice.ok() || choice->outcome != Outcome::kHit) return std::nullopt;
  return Describe(later, *choice->shot);
}

// Zero if waiting changes nothing.
double LookAhead(const Problem& problem) {
  const std::optional<double> rest = problem.course.RestTime();
  const Vec3 own_velocity = problem.shooter().velocity;
  if (rest && IsZero(own_velocity)) return *rest;
  const Course::Leg last = problem.course.legs().back();
  const double way = 2 * Distance(last.position, problem.launcher.Pivot(last.start));
  const double speed = std::max(Norm(last.velocity), Norm(own_velocity));
  const double root = std::sqrt(speed * speed + 2 * Norm(last.acceleration) * way);
  return std::min(last.start + (root > 0 ? 2 * way / (speed + root) : 0), kMaxMagnitude);
}

}  // namespace

std::optional<double> WaitForShot(const Problem& problem) {
  const int steps = problem.model.simulated() ? 16 : 48;
  constexpr int kHalvings = 16;
  const double horizon = LookAhead(problem);
  if (horizon == 0) return std::nullopt;
  problem.budget.NextShot();
  const int64_t allowance = problem.budget.spent() + problem.budget.limits().steps_per_shot;
  bool gave_up = false;
  const auto usable = [&](double wait) {
    const bool found = !gave_up && ShotAfter(problem, problem.course, wait);
    gave_up = problem.budget.spent() > allowance;
    return found;
  };
  double before = 0;
  for (int step = 1; step <= steps && !gave_up; ++step) {
    // Closer together at first, since short waits matter most.
    const double wait = horizon * step * step / (steps * steps);
    if (usable(wait)) return FindEdge(usable, wait, before, kHalvings);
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
  if (!found && !IsZero(problem.shooter().velocity)) {
    FindRoots(lateness, EvenKnots(0, *arrival, 4), 1e-2, problem.budget, keep);
  }
  return problem.budget.exhausted() ? std::nullopt : found;
}

}  // namespace deadeye
