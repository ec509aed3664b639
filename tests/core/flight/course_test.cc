#include "core/src/motion/course.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/geometry/shapes.h"

namespace deadeye {
namespace {

Vec3 Yawed(Vec3 v, double angle) {
  return {v.x * std::cos(angle) + v.z * std::sin(angle), v.y,
          v.z * std::cos(angle) - v.x * std::sin(angle)};
}

// Moves a target as a game would, in tiny steps.
Vec3 Walk(const Target& target, double time) {
  constexpr int kSteps = 20000;
  const double h = time / kSteps;
  Vec3 position = target.position;
  Vec3 velocity = target.velocity;
  const Vec3 jump = target.floor_height ? Vec3{0, 1, 0} : Vec3{};
  const auto paced = [&](Vec3 v) { return v - jump * Dot(v, jump); };
  bool at_top_speed = false;
  for (int step = 0; step < kSteps; ++step) {
    const Vec3 before = velocity;
    Vec3 pace = paced(velocity);
    if (!at_top_speed) pace += paced(target.acceleration) * h;
    at_top_speed = at_top_speed || Norm(pace) >= target.max_speed.value_or(HUGE_VAL);
    pace = UnitOr(pace, {}) * std::max(0.0, Norm(pace) - target.braking * h);
    velocity = pace + jump * Dot(velocity + target.acceleration * h, jump);
    position += Yawed((before + velocity) / 2,
                      target.turn_rate_degrees * kRadiansPerDegree * (step + 0.5) * h) *
                h;
    position.y = std::max(position.y, target.floor_height.value_or(-HUGE_VAL));
  }
  return position;
}

TEST(Course, MatchesTinyStepsForEveryMixOfMotions) {
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    Target target{
        .position = dice.InCube(9), .velocity = dice.InCube(3), .turn_rate_degrees = dice.Size(90)};
    if (seed % 3 == 0) {
      target.braking = dice.Between(0.5, 4);
    } else {
      target.acceleration = dice.InCube(3);
      if (seed % 3 == 1) target.max_speed = dice.Between(5.5, 9);
    }
    if (seed % 2 == 0) {
      target.floor_height = target.position.y - dice.Size(5);
      target.acceleration.y = -10;
    }
    const double time = dice.Between(0, 5);
    EXPECT_LT(Distance(Course(target, {}).Position(time), Walk(target, time)), 4e-3) << seed;
  }
}

TEST(Course, WalksAPathAndRestsAtItsGoal) {
  const Course course({.path = WaypointPath{{{}, {4, 0, 0}, {4, 0, 0}, {4, 0, 6}}, 2}}, {});
  EXPECT_EQ(course.Position(1), (Vec3{2, 0, 0}));
  EXPECT_EQ(course.Position(3), (Vec3{4, 0, 2}));
  EXPECT_EQ(course.Position(99), (Vec3{4, 0, 6}));
  EXPECT_EQ(course.RestTime(), 5);
}

TEST(Course, JoinsSamplesAndKeepsTheLastVelocity) {
  const Course course({.position = {1, 0, 0}, .samples = {{1, {3, 0, 0}}, {3, {3, 4, 0}}}}, {});
  EXPECT_EQ(course.Position(0.5), (Vec3{2, 0, 0}));
  EXPECT_EQ(course.Position(5), (Vec3{3, 8, 0}));
  EXPECT_FALSE(course.RestTime());
}

}  // namespace
}  // namespace deadeye
