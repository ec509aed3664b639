#include "core/src/query/volley/plain_rows.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "core/src/query/volley/rows.h"
#include "core/src/query/volley/sweep_rows.h"
#include "core/src/solve/kernel/volley_kernel.h"

namespace deadeye {
namespace {

// Each struct is taken apart whole, so that a new field does not compile until it is judged here.
bool IsPlain(const Shooter& shooter) {
  const auto& [position, velocity, inheritance, delay, barrel, min_pitch, max_pitch, max_speed,
               facing, hand, yaw_limits, turret, ignore, orientation, spin, acceleration] = shooter;
  return (IsZero(velocity) || inheritance == 0) && delay == 0 && barrel == 0 && !min_pitch &&
         !max_pitch && !max_speed && hand.forward == 0 && hand.up == 0 && hand.side == 0 &&
         !yaw_limits && !turret && !orientation;
}

bool IsPlain(const VolleyQuery& query) {
  const auto& [projectile, shooter, shooter_positions, positions, velocities, accelerations, speeds,
               shooter_velocities, facings, aims, delays, row_ids, arc, scatter, outputs,
               shooter_obstacles, target_obstacles, orientations, spins, paths, path_indices,
               path_distances, path_speeds] = query;
  return (std::holds_alternative<FixedSpeed>(projectile.launch) ||
          std::holds_alternative<std::monostate>(projectile.launch)) &&
         !projectile.whole_ticks && !projectile.bounce && IsPlain(shooter) && !scatter &&
         shooter_velocities.empty() && facings.empty() && delays.empty() && orientations.empty() &&
         spins.empty() && (path_indices.empty() || (arc != Arc::kLatest && accelerations.empty()));
}

void Store(Vec3 v, double* to) {
  to[0] = v.x;
  to[1] = v.y;
  to[2] = v.z;
}

// Aims at targets on routes one leg at a time: each round takes every open row's leg for an endless
// line, and keeps the hits that fall on the leg itself.
class LegByLeg {
 public:
  LegByLeg(const VolleyQuery& query, const FlightModel& model, std::span<const Route> routes,
           const KernelInput& input, VolleyResult& result)
      : query_(query),
        model_(model),
        routes_(routes),
        input_(input),
        result_(result),
        down_(UnitOr(model.steady(), {})) {
    for (const Route& route : routes) {
      double lowest = -kInfinity;
      for (const Route::Leg& leg : route.legs()) lowest = std::max(lowest, Dot(leg.from, down_));
      depths_.push_back(lowest);
    }
  }

  void Run(Budget& budget) {
    const size_t count = result_.outcomes.size();
    for (size_t row = 0; (row < count || size_ > 0) && budget.Spend(static_cast<int64_t>(size_));) {
      for (; row < count && size_ < kBlock; ++row) Open(row);
      if (size_ > 0) SolveBlock();
      budget.NextShot();
    }
  }

 private:
  static constexpr size_t kBlock = 128;

  struct Walker {
    size_t row;
    const Route::Leg* leg;  // Null for a row that is on no route.
    double distance;
    double speed;
  };

  // A row with a bad number is left for the single-shot solver to name.
  void Open(size_t row) {
    const int32_t index = query_.path_indices[row];
    if (index == -1 && !query_.target_positions.empty()) return Add({row, nullptr, 0, 0});
    if (index < 0 || index >= std::ssize(routes_)) return;
    const double distance = query_.path_distances.empty() ? 0 : query_.path_distances[row];
    const double speed =
        query_.path_speeds.empty() ? query_.paths[index].speed : query_.path_speeds[row];
    if (!(distance >= 0 && distance <= kMaxMagnitude && speed >= 0 && speed <= kMaxMagnitude))
      return;
    const Route& route = routes_[index];
    Add({row, &route.legs()[route.LegAt(distance)], distance, speed});
  }

  void Add(const Walker& walker) {
    const auto [row, leg, distance, speed] = walker;
    Store(leg != nullptr ? leg->from + leg->heading * (distance - leg->start)
                         : VectorAt(query_.target_positions, row),
          &positions_[3 * size_]);
    Store(leg != nullptr ? leg->heading * speed : VectorAt(query_.target_velocities, row),
          &velocities_[3 * size_]);
    Store(VectorAt(input_.shooter_positions, row), &shooters_[3 * size_]);
    speeds_[size_] = input_.speeds[input_.speeds.size() == 1 ? 0 : row];
    walkers_[size_++] = walker;
  }

  // Whether even a shot straight up has by then fallen below the whole route, for good.
  bool HasSunk(size_t i, double time) const {
    const FlightLaw::Terms terms = model_.law.At(time);
    const double pull = Dot(model_.steady(), down_);
    const double depth =
        depths_[query_.path_indices[walkers_[i].row]] - Dot(VectorAt(shooters_, i), down_);
    return pull * terms.drop - speeds_[i] * terms.reach > depth &&
           time > 2 * model_.law.time_step() &&
           pull * terms.drop_rate > speeds_[i] * terms.reach_rate;
  }

  void SolveBlock() {
    const size_t size = std::exchange(size_, 0);
    KernelInput input = input_;
    input.shooter_positions = std::span(shooters_).first(3 * size);
    input.target_positions = std::span(positions_).first(3 * size);
    input.target_velocities = std::span(velocities_).first(3 * size);
    input.speeds = std::span(speeds_).first(size);
    RunVolleyKernel(model_, input,
                    {std::span(outcomes_).first(size), std::span(launches_).first(3 * size),
                     std::span(times_).first(size)});

    for (size_t i = 0; i < size; ++i) {
      Walker walker = walkers_[i];
      if (outcomes_[i] == kUndecided) continue;
      const bool hits = outcomes_[i] == Outcome::kHit;
      const Route::Leg* leg = walker.leg;
      const double walked = walker.distance + walker.speed * times_[i];
      if (leg != nullptr && hits && walked < leg->start) continue;
      if (hits && (leg == nullptr || walked <= leg->end)) {
        result_.outcomes[walker.row] = Outcome::kHit;
        result_.flight_times[walker.row] = times_[i];
        std::copy_n(&launches_[3 * i], 3, &result_.launch_velocities[3 * walker.row]);
        if (result_.impact_positions.empty()) continue;
        Store(VectorAt(positions_, i) + VectorAt(velocities_, i) * times_[i],
              &result_.impact_positions[3 * walker.row]);
        continue;
      }
      const double corner = leg != nullptr ? (leg->end - walker.distance) / walker.speed : kNever;
      if (corner > input_.max_flight_time || (!hits && HasSunk(i, corner))) {
        result_.outcomes[walker.row] = Outcome::kOutOfReach;
      } else {
        ++walker.leg;
        Add(walker);
      }
    }
  }

  const VolleyQuery& query_;
  const FlightModel& model_;
  std::span<const Route> routes_;
  const KernelInput& input_;
  VolleyResult& result_;
  Vec3 down_;
  std::vector<double> depths_;  // Of each route's lowest point.
  size_t size_ = 0;
  std::array<Walker, kBlock> walkers_;
  std::array<double, 3 * kBlock> shooters_;
  std::array<double, 3 * kBlock> positions_;
  std::array<double, 3 * kBlock> velocities_;
  std::array<double, kBlock> speeds_;
  std::array<Outcome, kBlock> outcomes_;
  std::array<double, 3 * kBlock> launches_;
  std::array<double, kBlock> times_;
};

void AddAskedColumns(const SceneData& scene, const VolleyQuery& query, Column shooters,
                     VolleyResult& result) {
  const VolleyOutputs& wanted = query.outputs;
  if (!wanted.launch_positions && !wanted.aim_directions && !wanted.impact_positions &&
      !wanted.mount_angles)
    return;
  const Frame& frame = scene.frame();
  for (size_t row = 0; row < result.outcomes.size(); ++row) {
    if (result.outcomes[row] != Outcome::kHit) continue;
    const Vec3 aim = UnitOr(VectorAt(result.launch_velocities, row), {});
    Put(result.launch_positions, row, VectorAt(shooters, row));
    Put(result.aim_directions, row, aim);
    if (wanted.mount_angles) {
      result.mount_angles[2 * row] = frame.IsVertical(aim) ? 0 : frame.YawDegrees(aim);
      result.mount_angles[2 * row + 1] = frame.PitchDegrees(aim);
    }
    if (!query.path_indices.empty()) continue;
    const double time = result.flight_times[row];
    const Vec3 mean_velocity = VectorAt(query.target_velocities, row) +
                               VectorAt(query.target_accelerations, row) * (time / 2);
    Put(result.impact_positions, row, VectorAt(query.target_positions, row) + mean_velocity * time);
  }
}

}  // namespace

void SolvePlainRows(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
                    std::span<const Route> routes, Budget& budget, VolleyResult& result) {
  if (RowCount(query) == 0 || model.simulated() || !IsPlain(query)) return;
  const bool sweeps = !scene.obstacles().empty() || !query.shooter_obstacles.empty() ||
                      !query.target_obstacles.empty();
  if (sweeps && !query.path_indices.empty()) return;
  budget.Spend(static_cast<int64_t>(RowCount(query) / (model.law.vacuum() ? 4 : 1)));
  if (!budget.status().ok()) return;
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
      .max_flight_time = MaxFlightTime(query.projectile).value_or(kMaxMagnitude),
      .latest = query.arc == Arc::kLatest,
      .planar = scene.planar(),
  };
  if (query.path_indices.empty()) {
    RunVolleyKernel(model, input, {result.outcomes, result.launch_velocities, result.flight_times});
  } else {
    LegByLeg(query, model, routes, input, result).Run(budget);
  }
  if (sweeps) SweepRows(scene, query, model, input, budget, result);
  AddAskedColumns(scene, query, input.shooter_positions, result);
}

}  // namespace deadeye
