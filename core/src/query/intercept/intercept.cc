#include "deadeye/core/tactics/intercept.h"

#include <algorithm>
#include <utility>

#include "core/src/collision/bounce/bounce.h"
#include "core/src/query/intercept/advice.h"
#include "core/src/query/intercept/trigger.h"
#include "core/src/scene/planar.h"
#include "core/src/scene/validate.h"
#include "core/src/solve/best_try.h"
#include "core/src/solve/classic/solver.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/scatter/scatter.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

absl::StatusOr<Shots> SolveExactly(const Problem& problem, Validator& check) {
  const Found found = FindShots(problem);
  absl::StatusOr<Shots> shots = JudgeAll(problem, found);
  if (shots.ok() && shots->outcome == Outcome::kHit &&
      (found.search == Search::kCutShort || problem.budget.exhausted())) {
    check.Warn("projectile.max_flight_time",
               "was not searched to its end within the work budget: there may be later shots");
  }
  return shots;
}

void AddBestTry(const Problem& problem, Shots& shots) {
  if (shots.outcome == Outcome::kOutOfReach || shots.outcome == Outcome::kOutOfLimits) {
    problem.budget.NextShot();
    if (const std::optional<Shot> nearest = NearestShot(problem)) {
      shots.nearest = Judge(problem, *nearest).Describe();
    }
    if (problem.budget.exhausted()) shots.nearest.reset();
  } else if (shots.outcome != Outcome::kBlocked) {
    return;
  }
  problem.budget.NextShot();
  shots.required_speed = RequiredSpeed(problem);
}

void AddEnding(const Problem& problem, Solution& solution) {
  const FlightModel model = problem.ModelOf(ShotOf(solution));
  problem.budget.NextShot();
  solution.ending = FollowBounces(problem.scene.obstacles(), problem.frame().up, problem.projectile,
                                  model, {solution.launch_position, solution.launch_velocity},
                                  problem.budget, {solution.launch_time, problem.ignored()});
}

void AddEndings(const Problem& problem, AimResult& result) {
  for (Solution& solution : result.solutions) AddEnding(problem, solution);
  for (size_t i = 0; i < result.firing_windows.size(); ++i)
    result.firing_windows[i].best = result.solutions[i];
  for (ScatteredShot& shot : result.scattered_shots) {
    if (shot.solution) AddEnding(problem, *shot.solution);
  }
  if (result.advice && result.advice->goal_shot) AddEnding(problem, *result.advice->goal_shot);
}

absl::Status AddScatter(const Problem& problem, const Scatter& scatter, AimResult& result) {
  const Solution* meant = result.Meant();
  ScatteredFire fire(problem, scatter, meant ? std::optional(ShotOf(*meant)) : std::nullopt,
                     Arc::kSoonestClear);
  for (int key = 0; key < std::max(scatter.count, 1); ++key) {
    absl::StatusOr<ScatteredShot> shot = fire.Fire(key);
    if (!shot.ok()) return shot.status();
    result.scattered_shots.push_back(*shot);
  }
  return absl::OkStatus();
}

absl::StatusOr<AimResult> Answer(const SceneData& scene, const InterceptQuery& query,
                                 const Constraint& constraint, Validator& check,
                                 Budget* given_budget) {
  const Projectile& projectile = query.projectile;
  Budget own_budget;
  Budget& budget = given_budget ? *given_budget : own_budget;
  budget.NextShot();
  const FlightModel model = scene.ModelOf(projectile);
  const Course course(query.target, scene.frame());
  const Launcher launcher(scene, query.shooter, course.Position(0) - query.shooter.position);
  const Problem problem{scene,    projectile, constraint,          model,
                        launcher, course,     query.target.radius, budget};

  AimResult result;
  if (query.trigger) {
    if (absl::Status status = FindFiringWindows(problem, *query.trigger, check, result);
        !status.ok())
      return status;
  } else {
    absl::StatusOr<Shots> shots = query.method == Method::kExact
                                      ? SolveExactly(problem, check)
                                      : SolveClassic(problem, query.method, query.iteration);
    if (!shots.ok()) return shots.status();
    static_cast<Shots&>(result) = *std::move(shots);
    AddBestTry(problem, result);
  }
  if (query.scatter) {
    if (query.scatter->lead_share && course.RestTime() == 0) {
      check.Warn("scatter.lead_share", "has no effect on a target that is still");
    }
    if (absl::Status status = AddScatter(problem, *query.scatter, result); !status.ok())
      return status;
  }
  if (query.advice) {
    absl::StatusOr<Advice> advice = Advise(problem, query, result);
    if (!advice.ok()) return advice.status();
    result.advice = *std::move(advice);
  }
  if (projectile.bounce) {
    AddEndings(problem, result);
    for (const Solution& solution : result.solutions)
      WarnIfEndless(projectile, *solution.ending, check);
  }
  if (!budget.status().ok()) return budget.status();
  result.physics = scene.PhysicsOf(projectile);
  result.warnings = std::move(check.warnings());
  return result;
}

// The two requests name their target's fields differently, so `check` has seen those already.
absl::StatusOr<AimResult> Aim(const SceneData& scene, const InterceptQuery& query,
                              const Path& radius_path, Validator& check, Budget* given_budget) {
  const Projectile& projectile = query.projectile;
  ValidateFlight(scene, projectile, check);
  const auto constraint = Constraint::Of(projectile.launch);
  if (query.trigger) {
    ValidateTrigger(scene, query, check);
  } else {
    constraint->Validate(scene, projectile, check);
  }
  ValidateShooter(scene, query.shooter, check, query.trigger.has_value());
  ValidateMethod(query.method, query.iteration, projectile, check);
  if (query.scatter) ValidateScatter(*query.scatter, kMostScatteredShots, check);
  if (query.advice) ValidateAdvice(scene, *query.advice, query.target, check);
  if (!check.ok()) return check.status();
  if (scene.obstacles().empty() && query.method == Method::kExact && !query.advice &&
      !query.trigger) {
    constexpr char kCentres[] =
        "has no effect without obstacles: the exact method aims centre to centre";
    if (projectile.radius > 0) check.Warn("projectile.radius", kCentres);
    if (query.target.radius > 0) check.Warn(radius_path, kCentres);
  }
  if (!check.saw_noise()) return Answer(scene, query, *constraint, check, given_budget);
  InterceptQuery flat = query;
  Flatten(flat.projectile);
  Flatten(flat.shooter);
  Flatten(flat.target);
  if (flat.trigger && flat.trigger->aim_direction) flat.trigger->aim_direction->z = 0;
  return Answer(scene, flat, *constraint, check, given_budget);
}

}  // namespace

absl::StatusOr<AimResult> ComputeFiringSolution(const Scene& scene,
                                                const FiringSolutionQuery& query, Budget* budget) {
  const SceneData& data = scene.data();
  Validator check = data.NewValidator();
  check.Vector("target_position", query.target_position);
  check.NonNegative("target_radius", query.target_radius);
  return Aim(data,
             {.projectile = query.projectile,
              .shooter = query.shooter,
              .target = {.position = query.target_position, .radius = query.target_radius},
              .method = query.method,
              .iteration = query.iteration,
              .scatter = query.scatter},
             "target_radius", check, budget);
}

absl::StatusOr<AimResult> ComputeIntercept(const Scene& scene, const InterceptQuery& query,
                                           Budget* budget) {
  const SceneData& data = scene.data();
  Validator check = data.NewValidator();
  ValidateTarget(data, "target", query.target, check);
  return Aim(data, query, "target.radius", check, budget);
}

}  // namespace deadeye
