#pragma once

#include <functional>
#include <optional>

#include "core/src/collision/obstacle_set.h"
#include "core/src/flight/flight.h"
#include "core/src/flight/flight_model.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// Where a valid projectile ends up: through bounces and rolling if it has `bounce`, else at the
// first thing that it hits.
Ending FollowBounces(const ObstacleSet& obstacles, Vec3 up, const Projectile& projectile,
                     const FlightModel& model, State launch, Budget& budget,
                     const Passage& passage = {});

// For a bounce whose ending is the end of time. It warns once, however often it is called.
void WarnIfEndless(const Projectile& projectile, const Ending& ending, Validator& check);

// How far to follow a projectile, and who is told of it.
struct Watch {
  std::optional<double> until;  // Unset: a flight that never ends gives kTimeLimit and no more.
  std::optional<double> landing_height;  // Coming down through it ends the flight.
  // Each smooth stretch, in order. The flight's own times count from `start`.
  std::function<void(Flight& flight, double start, double duration)> on_leg;
  std::function<void(const Contact& contact)> on_contact;
  Passage passage;  // Of the launch.
  // Asked between legs. True ends the flight there, as kNotConverged.
  std::function<bool()> has_seen_enough;
  double slack = 0;  // Hops and errors of position below this need not count, which is faster.
};

Ending FollowBounces(const ObstacleSet& obstacles, Vec3 up, const Projectile& projectile,
                     const FlightModel& model, State launch, const Watch& watch, Budget& budget);

}  // namespace deadeye
