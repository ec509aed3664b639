#pragma once

#include <array>
#include <type_traits>

#include "core/src/flight/flight_model.h"
#include "core/src/motion/course.h"
#include "core/src/scene/scene_data.h"
#include "core/src/solve/launcher.h"
#include "core/src/solve/shot.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

class Constraint;

// An aiming problem: valid input, by reference.
struct Problem {
  const SceneData& scene;
  const Projectile& projectile;
  const Constraint& constraint;  // It stands for the projectile's launch mode.
  const FlightModel& model;      // scene.ModelOf(projectile).
  const Launcher& launcher;
  const Course& course;
  double target_radius;
  Budget& budget;
  std::array<int, 2> bodies{-1, -1};  // Obstacles that a volley's row passes through.
  Accuracy accuracy = Accuracy::kExact;

  const Frame& frame() const { return scene.frame(); }
  const Shooter& shooter() const { return launcher.shooter(); }
  Ignored ignored() const { return {shooter().ignore, bodies}; }
  double delay() const { return shooter().launch_delay; }
  double max_flight_time() const { return MaxFlightTime(projectile).value_or(kMaxMagnitude); }

  // The same problem, with one part in place of its like.
  template <class Part>
  Problem With(const Part& part) const {
    return {scene,
            Pick(projectile, part),
            Pick(constraint, part),
            Pick(model, part),
            Pick(launcher, part),
            Pick(course, part),
            target_radius,
            budget,
            bodies,
            Pick(accuracy, part)};
  }

  // From the pivot at `launch_time` to the target at `time`.
  Vec3 Gap(double launch_time, double time) const {
    return course.Position(time) - launcher.Pivot(launch_time);
  }

  // Whether the target is within the barrel's swing at `launch_time`, where no search can start.
  bool IsPointBlank(double launch_time) const {
    return Norm(Gap(launch_time, launch_time)) <= shooter().barrel_length;
  }

  // The model, with the shot's aim and gravity.
  FlightModel ModelOf(const Shot& shot) const {
    FlightModel own = model;
    if (shot.gravity != model.gravity) own.gravity = own.unscaled_gravity = shot.gravity;
    own.aim = shot.direction;
    return own;
  }

 private:
  template <class Own, class Part>
  static const Own& Pick(const Own& own, const Part& part) {
    if constexpr (std::is_same_v<Own, Part>) {
      return part;  // NOLINT(bugprone-return-const-ref-from-parameter)
    } else {
      return own;  // NOLINT(bugprone-return-const-ref-from-parameter)
    }
  }
};

}  // namespace deadeye
