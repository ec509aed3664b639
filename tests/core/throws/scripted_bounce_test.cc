// Bounces that games script, each beside a loop written as the game has it.
#include <gtest/gtest.h>

#include <cmath>

#include "deadeye/core/deadeye.h"
#include "tests/core/support/arena.h"
#include "tests/core/support/trials.h"
#include "tests/core/throws/grenade.h"

namespace deadeye {
namespace {

TrajectoryResult Follow(const Scene& scene, const Projectile& projectile, State launch) {
  return ComputeTrajectory(scene, {.projectile = projectile,
                                   .launch_position = launch.position,
                                   .launch_velocity = launch.velocity})
      .value();
}

// A few bounces off edges make rounding grow, so a share may differ.
TEST(ScriptedBounce, TicksGoOnThroughALevel) {
  const Arena arena = MakeArena(2, 3);
  const game::Triangles triangles(arena.mesh);
  Dice dice(4);
  for (const double radius : {0.0, 0.1}) {
    const game::GrenadeRule rule{.radius = radius};
    const Scene scene = Scene::Create(rule.On(arena.mesh)).value();
    const int throws = Trials(200);
    int same = 0;
    for (int i = 0; i < throws; ++i) {
      const State launch{arena.places[i % arena.places.size()] + Vec3{0, 1.5, 0},
                         dice.Direction() * 15};
      const Ending ending = Follow(scene, rule.At({}), launch).ending.value();
      same += Distance(ending.position, Burst(triangles, rule, launch)) < 1e-3;
    }
    EXPECT_GE(same, 0.98 * throws) << "radius " << radius;
  }
}

// The missile keeps to an exact parabola, which a frame traces as a chord. A contact starts a new
// parabola at the frame's end.
TEST(ScriptedBounce, Quake3LosesTheRestOfTheFrameAndLifts) {
  constexpr double kFrame = 0.05;
  const Vec3 gravity{0, -800, 0};
  const Scene scene = Scene::Create({.gravity = gravity,
                                     .engine = Engine::kQuake3,
                                     .time_step = kFrame,
                                     .obstacles = {{"floor", Plane{{}, {0, 1, 0}}},
                                                   {"wall", Plane{{600, 0, 0}, {-1, 0, 0}}}}})
                          .value();
  Dice dice(5);
  for (int i = 0; i < 40; ++i) {
    const State launch{{0, 26, 0}, UnitOr(Vec3{1, 0.3, 0} + dice.InCube(0.6), {}) * 700};
    auto [position, velocity] = launch;
    for (int frame = 0; frame < 50; ++frame) {
      const Vec3 move = (velocity + gravity * (kFrame / 2)) * kFrame;
      const double to_floor = move.y < 0 ? -position.y / move.y : 2;
      const double to_wall = move.x > 0 ? (600 - position.x) / move.x : 2;
      const double share = std::min({1.0, to_floor, to_wall});
      position += move * share;
      velocity += gravity * (kFrame * share);
      if (share == 1) continue;
      const Vec3 normal = share == to_floor ? Vec3{0, 1, 0} : Vec3{-1, 0, 0};
      velocity = (velocity - normal * (2 * Dot(velocity, normal))) * 0.65;
      if (normal.y > 0.2 && Norm(velocity) < 40) break;
      position += normal;
    }
    const Projectile grenade{.bounce = Bounce{.fuse_time = 2.5, .rule = BounceRule::kQuake3}};
    EXPECT_LT(Distance(Follow(scene, grenade, launch).ending.value().position, position), 0.01)
        << i;
  }
}

TEST(ScriptedBounce, APresetFillsInWhatIsUnset) {
  const Scene scene =
      Scene::Create({.gravity = Vec3{}, .obstacles = {{"floor", Plane{{}, {0, 1, 0}}}}}).value();
  const auto rebound = [&](Bounce bounce) {
    bounce.fuse_time = 2;
    return Follow(scene, {.bounce = bounce}, {{0, 1000, 0}, {3000, -1000, 0}})
        .contacts.at(0)
        .rebound_velocity;
  };
  EXPECT_LT(Distance(rebound({.rule = BounceRule::kUnreal}), {2400, 600, 0}), 1e-6);
  EXPECT_LT(Distance(rebound({.rule = BounceRule::kSource}), {1350, 450, 0}), 1e-6);
  EXPECT_LT(Distance(rebound({.restitution = 0.3, .rule = BounceRule::kUnreal}), {2400, 300, 0}),
            1e-6);
}

TEST(ScriptedBounce, ItRestsOnlyOnWhatIsLevelEnough) {
  const Scene scene =
      Scene::Create({.obstacles = {{"ramp", Plane{{}, {0.5, std::sqrt(0.75), 0}}}}}).value();
  const auto reason = [&](double floor_slope_degrees) {
    const Bounce bounce{.restitution = 0.3,
                        .tangent_retention = 1,
                        .stop_speed = 5,
                        .floor_slope_degrees = floor_slope_degrees};
    return Follow(scene, {.max_flight_time = 3, .bounce = bounce}, {{0, 1, 0}, {}})
        .ending.value()
        .reason;
  };
  EXPECT_EQ(reason(31), EndReason::kAtRest);
  EXPECT_EQ(reason(29), EndReason::kTimeLimit);
}

}  // namespace
}  // namespace deadeye
