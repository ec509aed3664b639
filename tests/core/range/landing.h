// Where a shot lands, by code that shares nothing with the solver. Up is +Y and forward +Z.
#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <stdexcept>

#include "deadeye/core/aim/range.h"
#include "tests/core/support/reference.h"

namespace deadeye::testing {

inline constexpr double kGravity = 9.81;
inline constexpr double kRadian = 180 / std::numbers::pi;

inline RangeResult Range(const World& world, const RangeQuery& query) {
  const absl::StatusOr<Scene> scene = Scene::Create(world);
  const auto result = scene.ok() ? ComputeRange(*scene, query) : scene.status();
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *result;
}

inline Vec3 Pointing(double yaw_degrees, double pitch_degrees) {
  const double yaw = yaw_degrees / kRadian;
  const double pitch = pitch_degrees / kRadian;
  return {std::sin(yaw) * std::cos(pitch), std::sin(pitch), std::cos(yaw) * std::cos(pitch)};
}

// The shot must start above the ground. `ground` gives its height under a point.
inline Vec3 ReferenceLanding(const World& world, const RangeQuery& query, Vec3 aim, double speed,
                             const std::function<double(Vec3)>& ground = nullptr,
                             double step = 0.5) {
  const Shooter& shooter = query.shooter;
  const ReferenceFlight flight(world, query.projectile, {0, -kGravity, 0});
  const State launch{
      shooter.position + shooter.velocity * shooter.launch_delay + aim * shooter.barrel_length,
      shooter.velocity * shooter.velocity_inheritance + aim * speed};
  const auto aloft = [&](double time) {
    const Vec3 point = flight.Position(launch, time);
    return point.y > (ground ? ground(point) : shooter.position.y - query.height);
  };
  double time = 0;
  while (aloft(time + step)) time += step;
  for (int i = 0; i < 32; ++i) {
    step /= 2;
    if (aloft(time + step)) time += step;
  }
  return flight.Position(launch, time);
}

}  // namespace deadeye::testing
