#include "deadeye/core/tactics/volley.h"

#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "core/src/collision/bounce/bounce.h"
#include "core/src/query/volley/plain_rows.h"
#include "core/src/query/volley/rows.h"
#include "core/src/scene/planar.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/kernel/volley_kernel.h"
#include "core/src/solve/scatter/scatter.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

constexpr size_t kMostRowErrors = 16;

VolleyResult EmptyColumns(const VolleyQuery& query) {
  const auto column = [&](bool wanted, size_t width) {
    return std::vector<double>(wanted ? width * RowCount(query) : 0);
  };
  return {
      .outcomes = std::vector(RowCount(query), kUndecided),
      .launch_velocities = column(true, 3),
      .flight_times = column(true, 1),
      .gravities = column(Constraint::Of(query.projectile.launch)->solves_gravity, 3),
      .launch_positions = column(query.outputs.launch_positions, 3),
      .launch_times = column(query.outputs.launch_times, 1),
      .aim_directions = column(query.outputs.aim_directions, 3),
      .impact_positions = column(query.outputs.impact_positions, 3),
      .speed_changes = column(query.projectile.whole_ticks, 1),
      .target_distances = column(query.scatter.has_value(), 1),
      .end_positions = column(query.projectile.bounce.has_value(), 3),
      .obstacle_indices =
          std::vector<int32_t>(query.outputs.obstacle_indices ? RowCount(query) : 0, -1),
      .mount_angles = column(query.outputs.mount_angles, 2),
  };
}

// As text, since the library searches that many bytes at a time.
size_t NextUndecided(const VolleyResult& result, size_t from) {
  const std::string_view outcomes(reinterpret_cast<const char*>(result.outcomes.data()),
                                  result.outcomes.size());
  return outcomes.find(static_cast<char>(kUndecided), from);
}

void PutShot(const Problem& problem, const Shot& shot, size_t row, Validator& check,
             VolleyResult& result) {
  const State launch = problem.launcher.Launch(shot);
  Put(result.launch_velocities, row, launch.velocity);
  Put(result.flight_times, row, shot.flight_time);
  Put(result.gravities, row, shot.gravity);
  Put(result.launch_positions, row, launch.position);
  Put(result.launch_times, row, shot.launch_time);
  Put(result.aim_directions, row, shot.direction);
  Put(result.impact_positions, row, problem.course.Position(shot.impact_time()));
  Put(result.speed_changes, row, shot.speed_change);
  if (!result.mount_angles.empty()) {
    const auto [yaw, pitch] = problem.launcher.AnglesOf(shot);
    std::ranges::copy(std::array{yaw, pitch}, &result.mount_angles[2 * row]);
  }
  if (problem.projectile.bounce) {
    problem.budget.NextShot();
    const Ending ending = FollowBounces(problem.scene.obstacles(), problem.frame().up,
                                        problem.projectile, problem.ModelOf(shot), launch,
                                        problem.budget, {shot.launch_time, problem.ignored()});
    WarnIfEndless(problem.projectile, ending, check);
    Put(result.end_positions, row, ending.position);
  }
}

absl::Status ScatterRow(const Problem& problem, const VolleyQuery& query,
                        const std::optional<Shot>& meant, size_t row, Validator& check,
                        VolleyResult& result) {
  const absl::StatusOr<ScatteredShot> shot =
      ScatteredFire(problem, *query.scatter, meant, query.arc)
          .Fire(query.row_ids.empty() ? row : query.row_ids[row]);
  if (!shot.ok()) return shot.status();
  result.outcomes[row] = shot->outcome;
  if (shot->solution) {
    const Course point(shot->solution->impact_position);
    const Problem at_point = problem.With(point);
    PutShot(at_point, ShotOf(*shot->solution), row, check, result);
    if (shot->outcome == Outcome::kBlocked && query.outputs.obstacle_indices) {
      const std::optional<Contact> contact = Judge(at_point, ShotOf(*shot->solution)).Blocker();
      if (contact) result.obstacle_indices[row] = contact->obstacle_index;
    }
    Put(result.target_distances, row, shot->target_distance);
  }
  return absl::OkStatus();
}

absl::Status SolveRow(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
                      std::span<const Route> routes, size_t index, VolleyRow& row, Budget& budget,
                      Validator& check, VolleyResult& result) {
  if (absl::Status status = ReadRow(scene, query, routes, index, row); !status.ok()) return status;
  budget.Spend(std::ssize(row.course.legs()) / 4);
  const Launcher launcher(scene, row.shooter, row.course.Position(0) - row.shooter.position);
  const auto constraint = Constraint::Of(row.projectile.launch);
  const Problem problem{scene, row.projectile, *constraint, model, launcher, row.course,
                        0,     budget,         row.bodies};
  const absl::StatusOr<Choice> choice = FindShot(problem, query.arc);
  if (!choice.ok()) return choice.status();
  if (query.scatter) return ScatterRow(problem, query, choice->shot, index, check, result);
  result.outcomes[index] = choice->outcome;
  if (choice->outcome == Outcome::kBlocked && query.outputs.obstacle_indices) {
    result.obstacle_indices[index] = choice->obstacle_index;
  }
  if (choice->outcome == Outcome::kHit) PutShot(problem, *choice->shot, index, check, result);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<VolleyResult> ComputeVolley(const Scene& scene, const VolleyQuery& query,
                                           Budget* budget) {
  const SceneData& data = scene.data();
  Validator check = data.NewValidator();
  ValidateVolley(data, query, check);
  if (query.scatter) ValidateScatter(*query.scatter, 1, check);
  if (!check.ok()) return check.status();
  Budget own_budget;
  if (!budget) budget = &own_budget;

  VolleyRow row{query.projectile, query.shooter};
  if (data.planar()) Flatten(row.projectile);
  const FlightModel model = data.ModelOf(row.projectile);
  std::vector<Route> routes;
  routes.reserve(query.paths.size());
  for (const WaypointPath& path : query.paths) routes.emplace_back(path, data.planar());
  VolleyResult result = EmptyColumns(query);
  SolvePlainRows(data, query, model, routes, *budget, result);
  if (!budget->status().ok()) return budget->status();
  for (size_t index = NextUndecided(result, 0); index != std::string_view::npos;
       index = NextUndecided(result, index + 1)) {
    budget->NextShot();
    budget->Spend(4);
    const absl::Status status =
        SolveRow(data, query, model, routes, index, row, *budget, check, result);
    if (!budget->status().ok()) return budget->status();
    if (status.ok()) continue;
    result.outcomes[index] = Outcome::kInvalid;
    if (result.row_errors.size() < kMostRowErrors) result.row_errors.emplace_back(status.message());
  }
  result.physics = data.PhysicsOf(query.projectile);
  result.warnings = std::move(check.warnings());
  return result;
}

}  // namespace deadeye
