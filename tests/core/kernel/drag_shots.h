// Shots under quadratic drag, flown forward by code that the solvers do not share.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/core/kernel/scenes.h"

namespace deadeye {

// By the classic Runge-Kutta method, in steps far shorter than any change of the drag.
inline Vec3 FlyThroughAir(const FlightModel& model, Vec3 velocity, double time) {
  const auto acceleration = [&](Vec3 v) {
    const Vec3 airspeed = v - model.air.wind;
    return model.steady() - v * model.law.decay() -
           airspeed * (model.air.quadratic_drag * Norm(airspeed));
  };
  Vec3 position;
  for (double left = time; left > 0;) {
    const double rate =
        model.air.quadratic_drag * Distance(velocity, model.air.wind) + model.law.decay();
    const double h = std::min({left, time / 200, 0.04 / rate});
    const Vec3 a = acceleration(velocity);
    const Vec3 b = acceleration(velocity + a * (h / 2));
    const Vec3 c = acceleration(velocity + b * (h / 2));
    const Vec3 d = acceleration(velocity + c * h);
    position += (velocity + (a + b + c) * (h / 6)) * h;
    velocity += (a + 2 * (b + c) + d) * (h / 6);
    left -= h;
  }
  return position;
}

// A target placed so that a known launch hits it.
struct DragShot {
  FlightModel model;
  Chase chase;
  Vec3 launch;
  double time = 0;
};

inline DragShot ShotAtTarget(const FlightModel& model, Vec3 launch, double time,
                             Vec3 target_velocity) {
  const Vec3 position = FlyThroughAir(model, launch, time) - target_velocity * time;
  return {model, {position, target_velocity, {}, model.steady(), Norm(launch)}, launch, time};
}

// At 20 to 120 m/s, with a drag of 0.001 to 0.01 /m, against a target on the move that it meets
// on the way down. A low arc is launched at 5 to 30 degrees, and a high one at 55 to 80.
inline DragShot OrdinaryDragShot(Dice& dice, bool high, double wind = 0) {
  FlightModel model = EngineModel(Engine::kContinuous, 0);
  model.air = {.wind = dice.InBox(wind, 0, wind), .quadratic_drag = dice.Between(0.001, 0.01)};
  const double pitch = (high ? dice.Between(55, 80) : dice.Between(5, 30)) * std::numbers::pi / 180;
  const double yaw = dice.Between(0, 2 * std::numbers::pi);
  const Vec3 launch =
      Vec3{std::cos(pitch) * std::cos(yaw), std::sin(pitch), std::cos(pitch) * std::sin(yaw)} *
      dice.Between(20, 120);
  // Roughly the time back to the ground.
  const double terminal_speed = std::sqrt(-kEarth.y / model.air.quadratic_drag);
  const double time = 2.1 * terminal_speed / -kEarth.y * std::atan(launch.y / terminal_speed);
  return ShotAtTarget(model, launch, time * dice.Between(0.85, 1.05), dice.InBox(6, 0, 6));
}

}  // namespace deadeye
