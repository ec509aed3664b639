#include "deadeye/core/tactics/volley.h"

#include <array>
#include <cmath>
#include <string_view>
#include <utility>
#include <variant>

#include "core/src/collision/bounce/bounce.h"
#include "core/src/query/volley/rows.h"
#include "core/src/query/volley/sweep_rows.h"
#include "core/src/solve/heights.h"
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
      .gravities = column(SolvesGravity(query.projectile.launch), 3),
      .launch_positions = column(query.outputs.launch_positions, 3),
      .launch_times = column(query.outputs.launch_times, 1),
      .aim_directions = column(query.outputs.aim_directions, 3),
      .impact_positions = column(query.outputs.impact_positions, 3),
      .speed_changes = column(query.projectile.whole_ticks, 1),
      .target_distances = column(query.scatter.has_value(), 1),
      .end_positions = column(query.projectile.bounce.has_value(), 3),
      .obstacle_indices =
          std::vector<int32_t>(query.outputs.obstacle_indices ? RowCount(query) : 0, -1),
  };
}

// As text, since the library searches that many bytes at a time.
size_t NextUndecided(const VolleyResult& result, size_t from) {
  const std::string_view outcomes(reinterpret_cast<const char*>(result.outcomes.data()),
                                  result.outcomes.size());
  return outcomes.find(static_cast<char>(kUndecided), from);
}

// A column that was not asked for takes nothing.
void Put(std::vector<double>& column, size_t row, double value) {
  if (!column.empty()) column[row] = value;
}

void Put(std::vector<double>& column, size_t row, Vec3 value) {
  if (!column.empty()) std::ranges::copy(std::array{value.x, value.y, value.z}, &column[3 * row]);
}

// Whether each row is no more than a point that fires at a fixed speed.
bool IsPlain(const SceneData& scene, const VolleyQuery& query, const FlightModel& model) {
  const Projectile& projectile = query.projectile;
  const Shooter& shooter = query.shooter;
  const auto [forward, up, side] = shooter.hand_offset;
  return (std::holds_alternative<FixedSpeed>(projectile.launch) ||
          std::holds_alternative<std::monostate>(projectile.launch)) &&
         !model.simulated() && (scene.obstacles().empty() || query.arc != Arc::kSoonestClear) &&
         !query.scatter && !projectile.whole_ticks && !projectile.bounce &&
         query.shooter_velocities.empty() && query.shooter_facings.empty() &&
         query.launch_delays.empty() &&
         (IsZero(shooter.velocity) || shooter.velocity_inheritance == 0) &&
         shooter.launch_delay == 0 && shooter.barrel_length == 0 && !shooter.min_pitch_degrees &&
         !shooter.max_pitch_degrees && !shooter.max_speed && !shooter.yaw_limits &&
         !shooter.turret && forward == 0 && up == 0 && side == 0;
}

void RunKernel(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
               Budget& budget, VolleyResult& result) {
  const Vec3 position = query.shooter.position;
  const std::array one_position{position.x, position.y, position.z};
  const KernelInput input{
      .shooter_positions = query.shooter_positions.empty() ? one_position : query.shooter_positions,
      .target_positions = query.target_positions,
      .target_velocities = query.target_velocities,
      .target_accelerations = query.target_accelerations,
      .speeds = query.speeds.empty()
                    ? Column(&std::get<FixedSpeed>(query.projectile.launch).speed, 1)
                    : query.speeds,
      .max_flight_time = query.projectile.max_flight_time.value_or(kMaxMagnitude),
      .latest = query.arc == Arc::kLatest,
      .planar = scene.planar(),
  };
  RunVolleyKernel(model, input, {result.outcomes, result.launch_velocities, result.flight_times});
  if (!scene.obstacles().empty() || !query.shooter_obstacles.empty() ||
      !query.target_obstacles.empty()) {
    SweepRows(scene, query, model, budget, result);
  }

  const VolleyOutputs& wanted = query.outputs;
  if (!wanted.launch_positions && !wanted.aim_directions && !wanted.impact_positions) return;
  for (size_t row = 0; row < result.outcomes.size(); ++row) {
    if (result.outcomes[row] != Outcome::kHit) continue;
    const double time = result.flight_times[row];
    const Vec3 mean_velocity = VectorAt(query.target_velocities, row) +
                               VectorAt(query.target_accelerations, row) * (time / 2);
    Put(result.launch_positions, row, VectorAt(input.shooter_positions, row));
    Put(result.aim_directions, row, UnitOr(VectorAt(result.launch_velocities, row), {}));
    Put(result.impact_positions, row, VectorAt(query.target_positions, row) + mean_velocity * time);
  }
}

void PutShot(const Problem& problem, const Shot& shot, size_t row, Validator& check,
             VolleyResult& result) {
  const State launch = LaunchOf(problem, shot);
  Put(result.launch_velocities, row, launch.velocity);
  Put(result.flight_times, row, shot.flight_time);
  Put(result.gravities, row, shot.gravity);
  Put(result.launch_positions, row, launch.position);
  Put(result.launch_times, row, shot.launch_time);
  Put(result.aim_directions, row, shot.direction);
  Put(result.impact_positions, row, problem.course.Position(shot.impact_time()));
  Put(result.speed_changes, row, shot.speed_change);
  if (problem.projectile.bounce) {
    problem.budget.NextShot();
    const Ending ending = FollowBounces(problem.scene.obstacles(), problem.frame().up,
                                        problem.projectile, ModelOf(problem, shot), launch,
                                        problem.budget, {shot.launch_time, problem.ignored()});
    WarnIfEndless(problem.projectile, ending, check);
    Put(result.end_positions, row, ending.position);
  }
}

absl::Status ScatterRow(const Problem& problem, const VolleyQuery& query,
                        const std::optional<Shot>& meant, size_t row, Validator& check,
                        VolleyResult& result) {
  const absl::StatusOr<ScatteredShot> shot =
      Gunner(problem, *query.scatter, meant, query.arc)
          .Fire(query.row_ids.empty() ? row : query.row_ids[row]);
  if (!shot.ok()) return shot.status();
  result.outcomes[row] = shot->outcome;
  if (shot->solution) {
    const Course point(shot->solution->impact_position);
    PutShot(problem.With(point), ShotOf(*shot->solution), row, check, result);
    if (shot->outcome == Outcome::kBlocked && query.outputs.obstacle_indices) {
      const std::optional<Contact> contact = Blocker(problem.With(point), ShotOf(*shot->solution));
      if (contact) result.obstacle_indices[row] = contact->obstacle_index;
    }
    Put(result.target_distances, row, shot->target_distance);
  }
  return absl::OkStatus();
}

absl::Status SolveRow(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
                      size_t index, VolleyRow& row, Budget& budget, Validator& check,
                      VolleyResult& result) {
  if (absl::Status status = ReadRow(scene, query, index, row); !status.ok()) return status;
  const Launcher launcher(scene, row.shooter, row.course.Position(0) - row.shooter.position);
  Problem problem{scene, row.projectile, model, launcher, row.course, 0, budget};
  problem.bodies = row.bodies;
  const absl::StatusOr<Choice> choice = Choose(problem, FindShots(problem), query.arc);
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

absl::StatusOr<VolleyResult> ComputeVolley(const Scene& handle, const VolleyQuery& query,
                                           Budget* budget) {
  const SceneData& scene = handle.data();
  Validator check = scene.NewValidator();
  ValidateVolley(scene, query, check);
  if (query.scatter) ValidateScatter(*query.scatter, 1, check);
  if (!check.ok()) return check.status();
  Budget own_budget;
  if (!budget) budget = &own_budget;

  const FlightModel model = scene.ModelOf(query.projectile);
  VolleyResult result = EmptyColumns(query);
  if (RowCount(query) > 0 && IsPlain(scene, query, model)) {
    budget->Spend(static_cast<int64_t>(RowCount(query) / (model.law.vacuum() ? 4 : 1)));
    if (!budget->status().ok()) return budget->status();
    RunKernel(scene, query, model, *budget, result);
  }
  VolleyRow row{query.projectile, query.shooter};
  for (size_t index = NextUndecided(result, 0); index != std::string_view::npos;
       index = NextUndecided(result, index + 1)) {
    budget->NextShot();
    budget->Spend(4);
    const absl::Status status = SolveRow(scene, query, model, index, row, *budget, check, result);
    if (!budget->status().ok()) return budget->status();
    if (status.ok()) continue;
    result.outcomes[index] = Outcome::kInvalid;
    if (result.row_errors.size() < kMostRowErrors) result.row_errors.emplace_back(status.message());
  }
  result.physics = scene.PhysicsOf(query.projectile);
  result.warnings = std::move(check.warnings());
  return result;
}

}  // namespace deadeye
