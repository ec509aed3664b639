#include "core/src/solve/classic/solver.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <variant>

#include "core/src/solve/classic/methods.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

constexpr int kMostIterations = 1000;

bool Iterates(Method method) {
  return method == Method::kStaticIteration || method == Method::kCosinesIterated ||
         method == Method::kSimulation;
}

// A miss that the arithmetic alone can explain.
double Rounding(const Problem& problem, const Shot& shot) {
  const State launch = problem.launcher.Launch(shot);
  const double length = (shot.speed + Norm(launch.velocity)) * shot.flight_time;
  return (problem.model.simulated() ? 1e-6 : 1e-10) * length + 1e-14 * Norm(launch.position);
}

// The method's shot at the first launch time by which the turret has come to its aim. A method's
// aim can jump as that time moves, so the turret may be early.
std::optional<Attempt> AttemptWhenReady(const Problem& problem, Method method,
                                        const Iteration& iteration) {
  const auto attempt_at = [&](double time) {
    return problem.IsPointBlank(time) ? std::nullopt : TryMethod(problem, method, iteration, time);
  };
  const double longest = problem.launcher.longest_turn_time();
  if (longest == 0) return attempt_at(problem.delay());
  const bool simulated = problem.model.simulated();
  const double noise = longest * (simulated ? 1e-8 : kRounding);
  std::optional<Attempt> attempt;
  const auto lateness = [&](double time) {
    attempt = attempt_at(time);
    const double late = attempt ? problem.launcher.ReadyTime(attempt->shot) - time : kNoValue;
    return Sample{time, std::abs(late) <= noise ? 0 : late, noise};
  };
  // Closer together at first, since most turns are short, and a little past the longest.
  std::vector<double> knots = EvenKnots(0, 1, simulated ? 2 : 6);
  for (double& knot : knots) knot = problem.delay() + 1.000001 * longest * knot * knot;
  bool ready = false;
  FindRoots(lateness, knots, simulated ? 1e-2 : 1e-6, problem.budget, [&](double time) {
    ready = lateness(time).value <= 10 * noise + kTie * time;
    return !ready;
  });
  return ready ? attempt : std::nullopt;
}

// The same, ending where it passes the target.
std::optional<Attempt> Fire(const Problem& problem, Method method, const Iteration& iteration) {
  std::optional<Attempt> attempt = AttemptWhenReady(problem, method, iteration);
  if (!attempt) return std::nullopt;
  // A shot that is dead on keeps its own flight time, which no search for a minimum can match.
  Shot& shot = attempt->shot;
  if (shot.flight_time > problem.max_flight_time() ||
      Judge(problem, shot).MissDistance() > Rounding(problem, shot)) {
    shot.flight_time = PassingPoint(problem, shot).x;
  }
  return attempt;
}

absl::StatusOr<Shots> GiveUp(const Problem& problem) {
  if (!problem.budget.status().ok()) return problem.budget.status();
  if (problem.budget.exhausted()) return Shots{.outcome = Outcome::kNotConverged};
  absl::StatusOr<Shots> exact = JudgeAll(problem, FindShots(problem));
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
  if (problem.IsPointBlank(problem.delay())) return Shots{.outcome = Outcome::kPointBlank};
  const std::optional<Attempt> attempt = Fire(problem, method, iteration);
  if (!attempt) return GiveUp(problem);
  Judge judge(problem, attempt->shot);
  std::optional<Solution> solution = judge.Describe();
  if (!solution) return GiveUp(problem);
  solution->iterations = attempt->iterations;
  Shots shots;
  judge.File(*solution, shots);
  if (problem.budget.exhausted()) return GiveUp(problem);

  const double radius = problem.target_radius + problem.projectile.radius;
  if (shots.solutions.empty() && !shots.rejected_shots[0].contact) {
    shots.outcome = Outcome::kOutOfLimits;
  } else if (solution->miss_distance > radius + Rounding(problem, attempt->shot)) {
    shots.outcome = Outcome::kMiss;
    shots.nearest = solution;
    shots.solutions.clear();
  } else {
    shots.outcome = shots.solutions.empty() ? Outcome::kBlocked : Outcome::kHit;
  }
  return shots;
}

}  // namespace deadeye
