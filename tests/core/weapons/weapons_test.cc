// Fuses, barrels, mounts, triggers and phases, each against a known answer and at its edges.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "deadeye/core/deadeye.h"
#include "tests/core/support/game.h"

namespace deadeye {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::StartsWith;

const World kEarth{.gravity = Vec3{0, -10, 0}};
const World kSpace{.gravity = Vec3{}};

AimResult Solve(const World& world, const InterceptQuery& query) {
  return ComputeIntercept(Scene::Create(world).value(), query).value();
}

std::string ErrorOf(const World& world, const InterceptQuery& query) {
  const absl::StatusOr<Scene> scene = Scene::Create(world);
  return std::string(
      (scene.ok() ? ComputeIntercept(*scene, query).status() : scene.status()).message());
}

TEST(Fuse, BoundsTheFlightInEveryCall) {
  const Projectile grenade{.launch = FixedSpeed{20}, .bounce = Bounce{.fuse_time = 1}};
  const Scene scene = Scene::Create(kEarth).value();
  EXPECT_EQ(Solve(kEarth, {.projectile = grenade, .target = {{35, 0, 0}}}).outcome,
            Outcome::kOutOfReach);
  EXPECT_EQ(Solve(kEarth, {.projectile = grenade, .target = {{15, 0, 0}}}).solutions.size(), 1);
  const std::vector<double> targets{35, 0, 0, 15, 0, 0};
  EXPECT_THAT(ComputeVolley(scene, {.projectile = grenade, .target_positions = targets})->outcomes,
              ::testing::ElementsAre(Outcome::kOutOfReach, Outcome::kHit));
  EXPECT_NEAR(ComputeRange(scene, {.projectile = grenade})->range, std::sqrt(400 - 25), 1e-6);
  const AimResult classic =
      Solve(kEarth, {.projectile = grenade, .target = {{35, 0, 0}}, .method = Method::kSimulation});
  EXPECT_NE(classic.outcome, Outcome::kHit);
}

TEST(Barrel, IsBlockedByAWallButNotByItsOwnHull) {
  const Obstacle hull{"hull", Box{{}, {2, 1, 1}}};
  const Obstacle wall{"wall", Box{{3, 0, 0}, {0.1, 50, 50}}};
  const InterceptQuery query{.projectile = {.launch = FixedSpeed{600}},
                             .shooter = {.barrel_length = 4},
                             .target = {{300, 0, 0}}};
  const auto among = [&](std::vector<Obstacle> obstacles) {
    return Solve({.gravity = Vec3{}, .obstacles = std::move(obstacles)}, query);
  };
  EXPECT_EQ(among({hull}).outcome, Outcome::kHit);
  for (const AimResult& result : {among({wall}), among({hull, wall})}) {
    ASSERT_EQ(result.outcome, Outcome::kBlocked);
    EXPECT_EQ(result.rejected_shots[0].contact->obstacle_name, "wall");
    EXPECT_EQ(result.rejected_shots[0].contact->time, 0);
  }
}

TEST(Pitch, WithNoGravityTakesTheTopSpeedOrAUnitOfTime) {
  InterceptQuery query{.projectile = {.launch = FixedPitch{45}}, .target = {{30, 50, 40}}};
  EXPECT_EQ(Solve(kSpace, query).solutions.at(0).flight_time, 1);
  query.shooter.max_speed = 20;
  EXPECT_EQ(Solve(kSpace, query).solutions.at(0).launch_speed, 20);
  query.target.position.y = 51;
  EXPECT_EQ(Solve(kSpace, query).outcome, Outcome::kOutOfReach);
  query.target.velocity = {0, -0.1, 0};
  EXPECT_NEAR(Solve(kSpace, query).solutions.at(0).flight_time, 10, 1e-9);
}

TEST(Nearest, IsNoLobForATargetBehindTheYawLimits) {
  for (const double drag : {0.0, 0.004}) {
    const AimResult result =
        Solve(kEarth, {.projectile = {.launch = FixedSpeed{30}, .quadratic_drag = drag},
                       .shooter = {.facing = Vec3{0, 0, 1}, .yaw_limits = YawLimits{0, 45}},
                       .target = {{5, 3, -20}}});
    EXPECT_EQ(result.outcome, Outcome::kOutOfLimits);
    EXPECT_FALSE(result.nearest);
  }
}

TEST(Advice, WithNoShotStillGivesItsOtherReasons) {
  const AimResult result = Solve(
      kEarth, {.projectile = {.launch = FixedSpeed{14}},
               .target = {.position = {60, 0, 0}, .velocity = {0, 0, 5}, .turn_rate_degrees = 40},
               .advice = AdviceOptions{.dodge = Dodge{.speed = 5}}});
  for (const Reason reason : {Reason::kNoShot, Reason::kTurning, Reason::kCanDodge}) {
    EXPECT_THAT(result.advice->reasons, Contains(Field(&HoldReason::reason, reason)));
  }
}

TEST(Mount, ARangeKeepsTheLimitsOfATiltedHull) {
  const Scene scene = Scene::Create(kEarth).value();
  const RangeQuery query{.projectile = {.launch = FixedSpeed{20}},
                         .shooter = {.min_pitch_degrees = 15,
                                     .max_pitch_degrees = 25,
                                     .orientation = game::Rotation({10 * game::kDegree, 0, 0})},
                         .danger_zone_bearings = 2};
  const auto reach = [](double pitch) { return 40 * std::sin(2 * pitch * game::kDegree); };
  const RangeResult result = ComputeRange(scene, query).value();
  EXPECT_NEAR(result.range, reach(15), 1e-6);
  ASSERT_EQ(result.danger_zone.size(), 2);
  EXPECT_NEAR(result.danger_zone[0].least_reach, reach(5), 1e-6);
  EXPECT_NEAR(result.danger_zone[1].greatest_reach, reach(35), 1e-6);
}

TEST(Trigger, AWallCutsAWindowAndANearMissIsNamed) {
  InterceptQuery query{.projectile = {.launch = FixedSpeed{100}},
                       .shooter = {.velocity = {10, 0, 0}},
                       .target = {.position = {50, 0, 100}, .radius = 10},
                       .trigger = Trigger{Vec3{0, 0, 1}, 20}};
  World world = kSpace;
  world.obstacles = {{"post", Box{{53, 0, 50}, {2, 9, 1}}}};
  const std::vector<FiringWindow> windows = Solve(world, query).firing_windows;
  ASSERT_EQ(windows.size(), 2);
  EXPECT_NEAR(windows[0].opens, 4, 1e-9);
  EXPECT_NEAR(windows[0].closes, 5.1, 1e-3);
  EXPECT_NEAR(windows[0].best.launch_time, 5, 1e-6);
  EXPECT_NEAR(windows[1].opens, 5.5, 1e-3);
  EXPECT_NEAR(windows[1].closes, 6, 1e-9);

  query.target.position.y = 12;
  const AimResult above = Solve(kSpace, query);
  EXPECT_EQ(above.outcome, Outcome::kOutOfReach);
  EXPECT_NEAR(above.nearest.value().miss_distance, 12, 1e-6);
}

TEST(Trigger, ASpinningGunOpensOnceATurn) {
  const AimResult result = Solve(kSpace, {.projectile = {.launch = FixedSpeed{100}},
                                          .shooter = {.angular_velocity = {0, 1, 0}},
                                          .target = {.position = {100, 0, 0}, .radius = 1},
                                          .advice = AdviceOptions{},
                                          .trigger = Trigger{Vec3{0, 0, 1}, 30}});
  ASSERT_EQ(result.firing_windows.size(), 5);
  for (size_t i = 0; i < 5; ++i) {
    const double middle = std::numbers::pi * (0.5 + 2 * static_cast<double>(i));
    EXPECT_NEAR(result.firing_windows[i].opens, middle - std::asin(0.01), 1e-8);
    EXPECT_NEAR(result.solutions.at(i).launch_time, middle, 1e-6);
  }
  EXPECT_EQ(result.advice->wait_time, result.firing_windows[0].opens);
}

TEST(Phases, ABrakeAlongTheVelocityStopsAndOneAlongTheAimComesBack) {
  for (const Engine engine : {Engine::kContinuous, Engine::kVelocityVerlet}) {
    World world = kSpace;
    world.engine = engine;
    InterceptQuery query{.projectile = {.launch = FixedSpeed{20}, .phases = {{.thrust = -10}}},
                         .target = {{15, 0, 0}}};
    const AimResult boomerang = Solve(world, query);
    ASSERT_GE(boomerang.solutions.size(), 2);
    EXPECT_NEAR(boomerang.solutions[0].flight_time, 1, 1e-4);
    EXPECT_NEAR(boomerang.solutions[1].flight_time, 3, 1e-4);
    query.projectile.phases[0].along_velocity = true;
    EXPECT_EQ(Solve(world, query).solutions.size(), 1);
    query.target.position.x = 21;
    const AimResult short_of_it = Solve(world, query);
    EXPECT_EQ(short_of_it.outcome, Outcome::kOutOfReach);
    EXPECT_NEAR(short_of_it.nearest.value().miss_distance, 1, 1e-3);
  }
}

TEST(TopSpeed, IsFlownInATrajectoryAndARangeAndCanBeOutrun) {
  const Scene scene = Scene::Create(kEarth).value();
  const TrajectoryResult fall =
      ComputeTrajectory(scene, {.projectile = {.top_speed = 20}, .times = {5}}).value();
  EXPECT_NEAR(fall.points.at(0).position.y, -80, 1e-5);
  EXPECT_NEAR(
      ComputeRange(scene, {.projectile = {.launch = FixedSpeed{50}, .top_speed = 20}})->range, 40,
      1e-5);
  const Projectile rocket{.launch = FixedSpeed{20}, .phases = {{.thrust = 50}}, .top_speed = 200};
  EXPECT_EQ(Solve(kSpace, {.projectile = rocket, .target = {{0, 0, 500}, {0, 0, 210}}}).outcome,
            Outcome::kOutOfReach);
}

TEST(BadInput, NamesItsField) {
  const InterceptQuery good{.projectile = {.launch = FixedSpeed{30}}, .target = {{40, 0, 0}}};
  const auto error = [&](auto change) {
    World world;
    InterceptQuery query = good;
    change(world, query);
    return ErrorOf(world, query);
  };
  EXPECT_THAT(error([](World&, auto& q) { q.shooter.orientation = Quaternion{0, 0, 0, 0}; }),
              StartsWith("shooter.orientation: is zero"));
  EXPECT_THAT(error([](World& w, auto&) { w.air_layers = {{5, 1}, {5, 2}}; }),
              StartsWith("world.air_layers[1].height:"));
  EXPECT_THAT(error([](World&, auto& q) { q.projectile.phases.resize(2); }),
              StartsWith("projectile.phases[0].duration:"));
  EXPECT_THAT(error([](World&, auto& q) { q.trigger.emplace(); }),
              StartsWith("trigger.aim_direction:"));
  EXPECT_THAT(error([](World&, auto& q) { q.projectile.launch = FixedSpeed{0}; }),
              StartsWith("projectile.speed:"));
  EXPECT_THAT(error([](World& w, auto& q) { w.view = View::kSide, q.target.position.z = 0.01; }),
              StartsWith("target.position.z:"));
}

TEST(View, RoundingNoiseOutOfThePlaneIsDropped) {
  const auto shot = [](double z) {
    return Solve({.gravity = Vec3{0, -10, z}, .view = View::kSide},
                 {.projectile = {.launch = FixedSpeed{30}},
                  .shooter = {.position = {0, 0, z}, .orientation = Quaternion{z, 0, 0.1, 1}},
                  .target = {{40, 0, -z}, {1, 0, z}}})
        .solutions.at(0);
  };
  EXPECT_EQ(shot(1e-14).launch_velocity, shot(0).launch_velocity);
  EXPECT_EQ(shot(1e-14).impact_position.z, 0);
}

}  // namespace
}  // namespace deadeye
