#include <gtest/gtest.h>

#include <cmath>
#include <optional>

#include "tests/core/support/dice.h"
#include "tests/core/tactics/aiming.h"

namespace deadeye::testing {
namespace {

bool IsSound(const std::optional<Solution>& shot) {
  return !shot || (IsFinite(shot->launch_velocity + shot->impact_position) &&
                   std::isfinite(shot->launch_time + shot->miss_distance + shot->launch_speed) &&
                   shot->flight_time >= 0 && std::abs(Norm(shot->aim_direction) - 1) < 1e-9);
}

TEST(Tactics, ExtremeInputGivesFiniteNumbers) {
  Dice dice(7);
  const auto size = [&] { return std::pow(10, dice.Between(dice.OneIn(10) ? -320 : -6, 12)); };
  const auto maybe = [&] { return dice.OneIn(2) ? size() : 0; };
  const auto vector = [&] { return Vec3{maybe(), -maybe(), maybe()}; };
  for (int i = 0; i < 700; ++i) {
    InterceptQuery query{
        .projectile = {.launch = FixedSpeed{size()}, .linear_damping = i % 3 == 0 ? size() : 0},
        .shooter = {.velocity = vector(),
                    .velocity_inheritance = 1,
                    .launch_delay = maybe(),
                    .barrel_length = i % 5 == 0 ? size() : 0},
        .target = {.position = vector(),
                   .velocity = vector(),
                   .acceleration = vector(),
                   .max_speed = size(),
                   .turn_rate_degrees = i % 11 == 0 ? size() : 0},
        .method = static_cast<Method>(i % 7),
        .scatter = Scatter{.radius = maybe(), .plane = static_cast<ScatterPlane>(i % 2)},
        .advice = AdviceOptions{.dodge = Dodge{size(), size()}}};
    if (i % 4 == 0)
      query.target = {.position = vector(), .path = WaypointPath{{vector(), vector()}, size()}};
    Budget budget({.steps_per_shot = 20'000});
    const auto result = ComputeIntercept(*Scene::Create({.gravity = vector()}), query, &budget);
    ASSERT_TRUE(result.ok()) << i << ": " << result.status();
    for (const Solution& shot : result->solutions) EXPECT_TRUE(IsSound(shot)) << i;
    EXPECT_TRUE(IsSound(result->nearest) && IsSound(result->advice->goal_shot)) << i;
    const ScatteredShot& scattered = result->scattered_shots.at(0);
    EXPECT_TRUE(IsSound(scattered.solution) && IsFinite(scattered.aim_point)) << i;
    EXPECT_TRUE(std::isfinite(scattered.target_distance)) << i;
    for (const HoldReason& reason : result->advice->reasons) {
      EXPECT_TRUE(std::isfinite(reason.value + reason.threshold + reason.wait_time.value_or(0)))
          << i;
      EXPECT_TRUE(IsFinite(reason.point.value_or(Vec3{}))) << i;
    }
  }
}

}  // namespace
}  // namespace deadeye::testing
