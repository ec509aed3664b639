// Between a problem and the fast paths in kernel/.
#pragma once

#include <optional>

#include "core/src/solve/kernel/flight_times.h"
#include "core/src/solve/kernel/simulated_arcs.h"
#include "core/src/solve/shot.h"

namespace deadeye {

// The problem as the fast paths take it, if it is that plain.
inline std::optional<Chase> ChaseOf(const Problem& problem, double launch_time, double speed) {
  const Vec3 inherited = problem.launcher.inherited();
  const bool vacuum = problem.model.law.vacuum() && !problem.model.simulated();
  if (problem.shooter().barrel_length > 0 || problem.course.turn_rate() != 0 ||
      launch_time < problem.course.legs().back().start || !(vacuum || IsZero(inherited))) {
    return std::nullopt;
  }
  const Course::Leg target = problem.course.At(launch_time);
  return Chase{.position = target.position - problem.launcher.Pivot(launch_time),
               .velocity = target.velocity - inherited,
               .acceleration = target.acceleration,
               .gravity = problem.model.steady(),
               .speed = speed};
}

inline Shot ShotOf(const Problem& problem, double launch_time, const SimulatedArc& arc) {
  const double speed = Norm(arc.launch_velocity);
  return {.launch_time = launch_time,
          .flight_time = arc.flight_time,
          .direction = arc.launch_velocity / speed,
          .speed = speed,
          .gravity = problem.model.gravity};
}

}  // namespace deadeye
