#include "core/src/query/volley/sweep_rows.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/src/flight/flight.h"
#include "core/src/query/volley/rows.h"
#include "core/src/solve/kernel/flight_times.h"

namespace deadeye {
namespace {

class RowSweeper {
 public:
  RowSweeper(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
             const KernelInput& input, Budget& budget, VolleyResult& result)
      : obstacles_(scene.obstacles()),
        query_(query),
        model_(model),
        input_(input),
        budget_(budget),
        result_(result) {}

  Outcome Judge(size_t row) {
    const auto body = [&](std::span<const int32_t> column) {
      return column.empty() ? -1 : column[row];
    };
    bodies_ = {body(query_.shooter_obstacles), body(query_.target_obstacles)};
    if (std::ranges::min(bodies_) < -1 || std::ranges::max(bodies_) >= obstacles_.size()) {
      return kUndecided;
    }
    if (result_.outcomes[row] != Outcome::kHit) return result_.outcomes[row];
    budget_.NextShot();
    const std::optional<Contact> contact = Blocker(row);
    Outcome outcome = contact ? Outcome::kBlocked : Outcome::kHit;
    if (contact && query_.arc == Arc::kSoonestClear) outcome = TryLaterArcs(row);
    if (budget_.exhausted()) return kUndecided;
    if (contact && outcome == Outcome::kBlocked && query_.outputs.obstacle_indices) {
      result_.obstacle_indices[row] = contact->obstacle_index;
    }
    return outcome;
  }

 private:
  // Of the shot that the row holds.
  std::optional<Contact> Blocker(size_t row) {
    const State launch{VectorAt(input_.shooter_positions, row),
                       VectorAt(result_.launch_velocities, row)};
    Flight flight(model_, launch, budget_);
    const Sweep sweep{.until = result_.flight_times[row],
                      .radius = query_.projectile.radius,
                      .arrives = true,
                      .ignored = {query_.shooter.ignore, bodies_}};
    return obstacles_.FirstContact(flight, sweep, budget_);
  }

  Outcome TryLaterArcs(size_t row) {
    const Chase chase{
        VectorAt(input_.target_positions, row) - VectorAt(input_.shooter_positions, row),
        VectorAt(input_.target_velocities, row), VectorAt(input_.target_accelerations, row),
        model_.steady(), input_.speeds[input_.speeds.size() == 1 ? 0 : row]};
    const std::optional<FlightTimes> times = DampedFlightTimes(model_.law, chase);
    if (!times || times->count == 0 || model_.speed_cap > 0) return kUndecided;
    for (const double time : std::span(times->begin() + 1, times->end())) {
      if (time > input_.max_flight_time) break;
      const Vec3 aim = chase.position + (chase.velocity + chase.acceleration * (time / 2)) * time -
                       chase.gravity * model_.law.At(time).drop;
      Put(result_.launch_velocities, row, UnitOr(aim, {}) * chase.speed);
      result_.flight_times[row] = time;
      if (!Blocker(row)) return Outcome::kHit;
    }
    return Outcome::kBlocked;
  }

  const ObstacleSet& obstacles_;
  const VolleyQuery& query_;
  const FlightModel& model_;
  const KernelInput& input_;
  Budget& budget_;
  VolleyResult& result_;
  std::array<int, 2> bodies_{};
};

}  // namespace

void SweepRows(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
               const KernelInput& input, Budget& budget, VolleyResult& result) {
  RowSweeper sweeper(scene, query, model, input, budget, result);
  for (size_t row = 0; row < result.outcomes.size(); ++row) {
    result.outcomes[row] = sweeper.Judge(row);
    if (result.outcomes[row] == Outcome::kHit) continue;
    Put(result.launch_velocities, row, Vec3{});
    result.flight_times[row] = 0;
  }
}

}  // namespace deadeye
