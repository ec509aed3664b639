#include "core/src/query/volley/sweep_rows.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/src/flight/flight.h"
#include "core/src/query/volley/rows.h"
#include "core/src/solve/kernel/volley_kernel.h"

namespace deadeye {

void SweepRows(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
               Budget& budget, VolleyResult& result) {
  const ObstacleSet& obstacles = scene.obstacles();
  for (size_t row = 0; row < result.outcomes.size(); ++row) {
    const auto body = [&](std::span<const int32_t> column) {
      return column.empty() ? -1 : column[row];
    };
    const std::array bodies{body(query.shooter_obstacles), body(query.target_obstacles)};
    Outcome& outcome = result.outcomes[row];
    if (std::ranges::min(bodies) < -1 || std::ranges::max(bodies) >= obstacles.size()) {
      outcome = kUndecided;
    } else if (outcome == Outcome::kHit) {
      budget.NextShot();
      const Vec3 position = query.shooter_positions.empty()
                                ? query.shooter.position
                                : VectorAt(query.shooter_positions, row);
      Flight flight(model, {position, VectorAt(result.launch_velocities, row)}, budget);
      const Sweep sweep{.until = result.flight_times[row],
                        .radius = query.projectile.radius,
                        .arrives = true,
                        .ignored = {query.shooter.ignore, bodies}};
      const std::optional<Contact> contact = obstacles.FirstContact(flight, sweep, budget);
      if (budget.exhausted()) {
        outcome = kUndecided;
      } else if (contact) {
        outcome = Outcome::kBlocked;
        if (query.outputs.obstacle_indices) result.obstacle_indices[row] = contact->obstacle_index;
      }
    }
    if (outcome == Outcome::kHit) continue;
    std::fill_n(&result.launch_velocities[3 * row], 3, 0);
    result.flight_times[row] = 0;
  }
}

}  // namespace deadeye
