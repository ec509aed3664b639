#include "core/src/solve/classic/solver.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <variant>

#include "core/src/solve/classic/methods.h"
#include "core/src/solve/solver.h"
#include "core/src/solve/turret.h"

namespace deadeye {
namespace {

constexpr int kMostIterations = 1000;

bool Iterates(Method method) {
  return method == Method::kStaticIteration || method == Method::kCosinesIterated ||
         method == Method::kSimulation;
}

// A miss that the arithmetic alone can explain.
double Rounding(const Problem& problem, const Shot& shot) {
  const State launch = LaunchOf(problem, shot);
  const double length = (shot.speed + Norm(launch.velocity)) * shot.flight_time;
  return (problem.model.simulated() ? 1e-6 : 1e-10) * length + 1e-14 * Norm(launch.position);
}

// The method's shot as the launcher is ready for it, ending where it passes the target.
std::optional<Attempt> Fire(const Problem& problem, Method method, const Iteration& iteration,
                            Search& search) {
  std::optional<Attempt> last;
  const auto shots_at = [&](double launch_time) {
    Found found;
    if (IsPointBlank(problem, launch_time)) return Found{.search = Search::kPointBlank};
    last = TryMethod(problem, method, iteration, launch_time);
    if (last) found.shots.push_back(last->shot);
    return found;
  };
  const Found found = WhenReady(problem, shots_at, /*may_wait=*/true);
  search = found.search;
  if (found.shots.empty()) return std::nullopt;
  Shot shot = found.shots[0];
  if (!last || last->shot.launch_time != shot.launch_time) shots_at(shot.launch_time);

  // A shot that is dead on keeps its own flight time, which no search for a minimum can match.
  if (shot.flight_time > problem.max_flight_time() ||
      MissDistance(problem, shot) > Rounding(problem, shot)) {
    shot.flight_time = PassingPoint(problem, shot).x;
  }
  return Attempt{shot, last ? last->iterations : 1};
}

absl::StatusOr<Shots> GiveUp(const Problem& problem, Search search) {
  if (!problem.budget.status().ok()) return problem.budget.status();
  if (search == Search::kPointBlank) return Shots{.outcome = Outcome::kPointBlank};
  if (problem.budget.exhausted()) return Shots{.outcome = Outcome::kNotConverged};
  absl::StatusOr<Shots> exact = Judge(problem, FindShots(problem));
  if (exact.ok() && exact->outcome == Outcome::kHit)
    return Shots{.outcome = Outcome::kNotConverged};
  return exact;
}

}  // namespace

void ValidateMethod(Method method, const Iteration& iteration, const Projectile& projectile,
                    Validator& check) {
  const Path cap = "iteration.max_iterations";
  const Path tolerance = "iteration.tolerance";
  check.Known("method", method, Method::kSimulation);
  if (iteration.max_iterations) check.Within(cap, *iteration.max_iterations, 1, kMostIterations);
  if (iteration.tolerance) check.NonNegative(tolerance, *iteration.tolerance);
  if (!Iterates(method)) {
    constexpr char kIdle[] = "has no effect: this method does not iterate";
    if (iteration.max_iterations) check.Warn(cap, kIdle);
    if (iteration.tolerance) check.Warn(tolerance, kIdle);
  }
  if (method == Method::kExact) return;
  if (!std::holds_alternative<FixedSpeed>(projectile.launch)) {
    check.Fail("method", "is a classic one; it needs projectile.speed as the launch mode");
  }
  if (projectile.whole_ticks) check.Fail("projectile.whole_ticks", "is set; it needs METHOD_EXACT");
}

absl::StatusOr<Shots> SolveClassic(const Problem& problem, Method method,
                                   const Iteration& iteration) {
  Search search = Search::kComplete;
  const std::optional<Attempt> attempt = Fire(problem, method, iteration, search);
  std::optional<Solution> solution = attempt ? Describe(problem, attempt->shot) : std::nullopt;
  if (!solution || problem.budget.exhausted()) return GiveUp(problem, search);
  solution->iterations = attempt->iterations;

  const Shot& shot = attempt->shot;
  const std::optional<Rejection> broken = BrokenLimit(problem, shot);
  std::optional<Contact> contact = broken ? std::nullopt : Blocker(problem, shot);
  if (problem.budget.exhausted()) return GiveUp(problem, search);
  const bool misses = solution->miss_distance >
                      problem.target_radius + problem.projectile.radius + Rounding(problem, shot);

  Shots shots;
  if (broken) {
    shots.outcome = Outcome::kOutOfLimits;
  } else if (misses) {
    shots.outcome = Outcome::kMiss;
    shots.nearest = solution;
  } else if (contact) {
    shots.outcome = Outcome::kBlocked;
  } else {
    shots.outcome = Outcome::kHit;
    shots.solutions.push_back(*solution);
  }
  if (broken || contact) {
    shots.rejected_shots.push_back(
        {*solution, broken.value_or(Rejection::kBlocked), std::move(contact)});
  }
  return shots;
}

}  // namespace deadeye
