// An aiming problem, a candidate shot at it, and what can be said of that shot by flying it.
#pragma once

#include <array>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "core/src/flight/flight_model.h"
#include "core/src/math/search.h"
#include "core/src/motion/course.h"
#include "core/src/scene/scene_data.h"
#include "core/src/solve/launcher.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// Valid input, by reference.
struct Problem {
  const SceneData& scene;
  const Projectile& projectile;
  const FlightModel& model;  // scene.ModelOf(projectile).
  const Launcher& launcher;
  const Course& course;
  double target_radius;
  Budget& budget;
  // Where the mode has no top speed, a simulation goes to about this many times the scene's own.
  double headroom = 4;
  std::array<int, 2> bodies{-1, -1};  // Obstacles that a volley's row passes through.

  const Frame& frame() const { return scene.frame(); }
  const Shooter& shooter() const { return launcher.shooter(); }
  Ignored ignored() const { return {shooter().ignore, bodies}; }
  double max_flight_time() const { return projectile.max_flight_time.value_or(kMaxMagnitude); }

  Problem With(const FlightModel& other) const {
    return {scene, projectile, other, launcher, course, target_radius, budget, headroom, bodies};
  }
  Problem With(const Course& other) const {
    return {scene, projectile, model, launcher, other, target_radius, budget, headroom, bodies};
  }
};

struct Shot {
  double launch_time = 0;
  double flight_time = 0;
  Vec3 direction;    // A unit vector.
  double speed = 0;  // The weapon's own.
  Vec3 gravity;      // The model's, unless it was solved for.
  double speed_change = 0;

  double impact_time() const { return launch_time + flight_time; }
};

using ShotList = absl::InlinedVector<Shot, 4>;

// Whether the target is within the barrel's swing at `launch_time`, where no search can start.
inline bool IsPointBlank(const Problem& problem, double launch_time) {
  return Distance(problem.course.Position(launch_time), problem.launcher.Pivot(launch_time)) <=
         problem.shooter().barrel_length;
}

// The problem's model, under the shot's gravity.
FlightModel ModelOf(const Problem& problem, const Shot& shot);

inline State LaunchOf(const Problem& problem, const Shot& shot) {
  return problem.launcher.Launch(shot.launch_time, shot.direction, shot.speed);
}

// From the projectile to the target, at the shot's flight time.
double MissDistance(const Problem& problem, const Shot& shot);

// The flight time, up to `until`, at which the shot is closest to the target, and the distance
// then.
Sample ClosestApproach(const Problem& problem, const Shot& shot, double until);

// The first limit of the launcher or the engine that the shot breaks.
std::optional<Rejection> BrokenLimit(const Problem& problem, const Shot& shot);

// The first obstacle that the shot meets before the target.
std::optional<Contact> Blocker(const Problem& problem, const Shot& shot);

// The shot in full, or nothing if a number of it overflows. It means nothing once the budget is
// exhausted.
std::optional<Solution> Describe(const Problem& problem, const Shot& shot);

// The reverse of Describe.
inline Shot ShotOf(const Solution& solution) {
  return {solution.launch_time,  solution.flight_time, solution.aim_direction,
          solution.launch_speed, solution.gravity,     solution.speed_change};
}

}  // namespace deadeye
