#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "deadeye/core/deadeye.h"
#include "tests/core/support/arena.h"
#include "tests/core/support/trials.h"
#include "tests/core/throws/grenade.h"

namespace deadeye {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

const Obstacle kFloor{"floor", Plane{{}, {0, 1, 0}}};

ThrowResult Aim(const World& world, const ThrowQuery& query) {
  return ComputeThrow(Scene::Create(world).value(), query).value();
}

TrajectoryResult Replay(const World& world, const ThrowQuery& query, const Solution& solution) {
  return ComputeTrajectory(Scene::Create(world).value(),
                           {.projectile = query.projectile,
                            .launch_position = solution.launch_position,
                            .launch_velocity = solution.launch_velocity,
                            .times = {solution.flight_time}})
      .value();
}

struct Level {
  Arena arena = MakeArena(2, 11);
  game::GrenadeRule rule;
  game::Triangles triangles{arena.mesh};
  Scene scene = Scene::Create(rule.On(arena.mesh)).value();
  Dice dice{12};

  static constexpr double kSpeed = 14;
  static constexpr double kRadius = 0.5;

  game::Goal NextGoal() { return HiddenGoal(triangles, arena.places, rule, kSpeed, kRadius, dice); }
  ThrowQuery To(const game::Goal& goal, double aim_error_degrees) const {
    return {.projectile = rule.At(FixedSpeed{kSpeed}),
            .shooter = {.position = goal.hand},
            .target = {.position = goal.place},
            .arrival = Arrival::kAtFuse,
            .radius = kRadius,
            .aim_error_degrees = aim_error_degrees};
  }
  bool Arrives(const game::Goal& goal, Vec3 velocity) const {
    return Distance(Burst(triangles, rule, {goal.hand, velocity}), goal.place) <= kRadius;
  }
};

TEST(Throw, ReachesGoalsOutOfSightInAGamesOwnSimulation) {
  Level level;
  const int goals = Trials(100);
  int landed = 0;
  for (int i = 0; i < goals; ++i) {
    const game::Goal goal = level.NextGoal();
    const ThrowResult result = ComputeThrow(level.scene, level.To(goal, 0)).value();
    landed +=
        !result.throws.empty() && level.Arrives(goal, result.throws[0].solution.launch_velocity);
  }
  EXPECT_GE(landed, 0.95 * goals);
}

TEST(Throw, TheSurestComesFirstAndItsShareIsTheGames) {
  constexpr int kSamples = 600;
  Level level;
  int checked = 0;
  for (int i = 0; i < Trials(12); ++i) {
    const game::Goal goal = level.NextGoal();
    const double error = i % 2 == 0 ? 0.5 : 2;
    const ThrowResult result = ComputeThrow(level.scene, level.To(goal, error)).value();
    EXPECT_TRUE(std::ranges::is_sorted(result.throws, std::greater(), &Throw::success_share));
    if (result.throws.empty()) continue;
    double share = 0;
    for (int k = 0; k < kSamples; ++k) {
      const Vec3 aimed = result.throws[0].solution.launch_velocity;
      share += level.Arrives(goal, game::Shake(aimed, error, level.dice)) ? 1.0 / kSamples : 0;
    }
    EXPECT_NEAR(result.throws[0].success_share, share, 0.1) << "goal " << i;
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

TEST(Throw, TheSameRequestGivesTheSameAnswer) {
  Level level;
  const ThrowQuery query = level.To(level.NextGoal(), 1);
  const Throw first = ComputeThrow(level.scene, query).value().throws.at(0);
  const Throw second = ComputeThrow(level.scene, query).value().throws.at(0);
  EXPECT_EQ(first.solution.launch_velocity, second.solution.launch_velocity);
  EXPECT_EQ(first.success_share, second.success_share);
}

TEST(Throw, AnAirBurstIsTheFlightOfThatTime) {
  const Vec3 velocity{9, 12, 0};
  const Vec3 burst = velocity * 1.5 + Vec3{0, -9.81 * 1.5 * 1.5 / 2, 0};
  const ThrowResult result =
      Aim({.obstacles = {kFloor}},
          {.projectile = {.launch = SpeedRange{0, 30}, .bounce = Bounce{.fuse_time = 1.5}},
           .target = {.position = burst},
           .arrival = Arrival::kAtFuse,
           .radius = 0.01});
  EXPECT_LT(Distance(result.throws.at(0).solution.launch_velocity, velocity), 0.01 / 1.5);
  EXPECT_TRUE(result.throws[0].contacts.empty());
}

// Each wall's mirror image of the target gives one bank shot.
TEST(Throw, BankShotsAreDistinctRoutesAndTheSoonerIsFirst) {
  const World corridor{.obstacles = {{"block", Box{{50, 0, 0}, {5, 10, 0}}},
                                     {"near", Plane{{0, 30, 0}, {0, -1, 0}}},
                                     {"far", Plane{{0, -50, 0}, {0, 1, 0}}}},
                       .view = View::kTopDown};
  const ThrowResult result =
      Aim(corridor, {.projectile = {.launch = FixedSpeed{100}, .bounce = Bounce{.restitution = 1}},
                     .target = {.position = {100, 0, 0}},
                     .radius = 0.01,
                     .max_bounces = 1});
  ASSERT_EQ(result.throws.size(), 2);
  for (const auto& [index, wall, image] : {std::tuple{0, "near", 60.0}, {1, "far", -100.0}}) {
    const Throw& route = result.throws[index];
    ASSERT_EQ(route.contacts.size(), 1);
    EXPECT_EQ(route.contacts[0].obstacle_name, wall);
    EXPECT_NEAR(route.solution.flight_time, std::hypot(100, image) / 100, 1e-3);
    EXPECT_NEAR(route.solution.launch_velocity.y, 100 * image / std::hypot(100, image), 0.01);
  }
}

TEST(Throw, APuttBreaksOnASlopeAndAPassMeetsARunner) {
  const Projectile ball{.launch = SpeedRange{0, 20},
                        .radius = 0.1,
                        .bounce = Bounce{.friction = 0.5, .rolling_resistance = 0.1}};
  const Shooter foot{.position = {0, 0.1, 0}, .min_pitch_degrees = 0, .max_pitch_degrees = 0};
  const Vec3 normal = UnitOr({0, 1, 0.03}, {});
  const World green{.obstacles = {{"green", Plane{foot.position - normal * 0.1, normal}}}};
  const ThrowQuery putt{.projectile = ball,
                        .shooter = foot,
                        .target = {.position = {8, 0.1, 0}},
                        .arrival = Arrival::kAtRest,
                        .radius = 0.05};
  const Solution stroke = Aim(green, putt).throws.at(0).solution;
  EXPECT_LT(stroke.launch_velocity.z, -0.1);
  const Ending rest = Replay(green, putt, stroke).ending.value();
  EXPECT_EQ(rest.reason, EndReason::kAtRest);
  EXPECT_LE(Distance(rest.position, putt.target.position), 0.05);

  const World pitch{.obstacles = {kFloor}};
  const ThrowQuery pass{.projectile = ball,
                        .shooter = foot,
                        .target = {.position = {15, 0.1, 5}, .velocity = {3, 0, -4}},
                        .radius = 0.2};
  const Solution kick = Aim(pitch, pass).throws.at(0).solution;
  EXPECT_LE(Distance(Replay(pitch, pass, kick).points.at(0).position,
                     pass.target.position + pass.target.velocity * kick.flight_time),
            0.2);
}

TEST(Throw, ATouchMayTakeItsTime) {
  const auto time_of = [](const World& world, const ThrowQuery& query) {
    return Aim(world, query).throws.at(0).solution.flight_time;
  };
  EXPECT_NEAR(time_of({.view = View::kTopDown}, {.projectile = {.launch = FixedSpeed{10}},
                                                 .target = {{10, 0, 0}, {8, 0, 0}},
                                                 .radius = 0.02}),
              10.0 / (10 - 8), 0.02);

  const World lane{.obstacles = {kFloor}};
  ThrowQuery bowl{
      .projectile = {.launch = FixedSpeed{2}, .radius = 0.1, .bounce = Bounce{.friction = 0.2}},
      .shooter = {.position = {0, 0.1, 0}, .min_pitch_degrees = 0, .max_pitch_degrees = 0},
      .target = {.position = {18, 0.1, 0}},
      .radius = 0.1};
  EXPECT_NEAR(time_of(lane, bowl), 18 / (2 * 5.0 / 7), 0.2);

  // The ball stops within 2 m, and he walks onto it.
  bowl.projectile.bounce->rolling_resistance = 0.1;
  bowl.target.velocity = {-1, 0, 0};
  EXPECT_NEAR(time_of(lane, bowl), 17, 1);
}

TEST(Throw, TheSoonestCountsTheTurretsTurn) {
  const ThrowResult result = Aim(
      {}, {.projectile = {.launch = FixedSpeed{15}},
           .shooter = {.turret = Turret{.aim_direction = Vec3{1, 3, 0}, .pitch_rate_degrees = 5}},
           .target = {.position = {14, 0, 0}},
           .radius = 0.5,
           .max_throws = 1});
  EXPECT_GT(result.throws.at(0).solution.pitch_degrees, 45);
}

TEST(Throw, ABallThatNeverRestsHasNoNearest) {
  const ThrowQuery query{
      .projectile = {.launch = FixedSpeed{15},
                     .bounce =
                         Bounce{.restitution = 0.4, .tangent_retention = 0.5, .stop_speed = 0.5}},
      .shooter = {.position = {0, 1.6, 0}},
      .target = {.position = {10, 0, 0}},
      .arrival = Arrival::kAtRest,
      .radius = 0.5};
  const ThrowResult floating = Aim({.gravity = Vec3{}, .obstacles = {kFloor}}, query);
  EXPECT_FALSE(floating.nearest);
  EXPECT_THAT(floating.warnings, ::testing::ElementsAre(StartsWith("arrival")));

  Obstacle belt = kFloor;
  belt.velocity = {1, 0, 0};
  const Scene moving = Scene::Create({.obstacles = {belt}}).value();
  EXPECT_THAT(std::string(ComputeThrow(moving, query).status().message()), StartsWith("arrival"));
}

// Places that some launch reaches, under each flight model and on each kind of obstacle.
TEST(Throw, FindsAWayWithEveryFlightModelAndObstacle) {
  Dice dice(21);
  const int cases = Trials(70);
  int found = 0;
  for (int i = 0; i < cases; ++i) {
    World world{.wind = dice.InBox(4, 0),
                .engine = i % 3 == 0 ? Engine::kUnity3D : Engine::kContinuous,
                .obstacles = {{"floor", Plane{{0, -6, 0}, {0, 1, 0}}},
                              shapes::RandomObstacle(dice, i % shapes::kKinds)}};
    if (auto* plane = std::get_if<Plane>(&world.obstacles[1].shape)) plane->normal = {-1, 1, 0};
    ThrowQuery query{
        .projectile = {.launch = FixedSpeed{12},
                       .radius = 0.1,
                       .bounce = Bounce{.restitution = 0.5, .friction = 0.3, .fuse_time = 2.5}},
        .shooter = {.position = {-12, 6, 0}},
        .arrival = i % 2 == 0 ? Arrival::kAtFuse : Arrival::kTouch,
        .radius = 0.5};
    Projectile& projectile = query.projectile;
    if (i % 5 == 1) projectile.linear_damping = 0.3;
    if (i % 5 >= 2) projectile.quadratic_drag = 0.01;
    if (i % 5 == 3) projectile.phases = {{.duration = 0.5, .thrust = 4}};
    if (i % 5 == 4)
      std::tie(projectile.spin, projectile.magnus) = std::tuple(dice.InCube(20), 0.005);
    const Vec3 velocity = UnitOr(Vec3{1, 0, 0} + dice.InCube(0.3), {}) * 12;
    query.target.position =
        Replay(world, query,
               {.launch_position = query.shooter.position, .launch_velocity = velocity})
            .ending.value()
            .position;
    const ThrowResult result = Aim(world, query);
    found += result.outcome == Outcome::kHit;
    for (const Throw& route : result.throws) {
      EXPECT_LE(Distance(Replay(world, query, route.solution).points.at(0).position,
                         query.target.position),
                0.5)
          << i;
    }
  }
  EXPECT_GE(found, 0.95 * cases);
}

TEST(Throw, AWormsGrenadeRidesTheWindOverAHill) {
  const World world{.gravity = Vec3{0, 0.2, 0},
                    .engine = Engine::kSemiImplicitEuler,
                    .time_step = 1,
                    .obstacles = {{"ground", Plane{{0, 400, 0}, {0, -1, 0}}},
                                  {"hill", Sphere{{300, 420, 0}, 120}}},
                    .view = View::kSide};
  const ThrowQuery query{.projectile = {.launch = SpeedRange{1, 14},
                                        .radius = 3,
                                        .acceleration = {-0.02, 0, 0},
                                        .bounce = Bounce{.restitution = 0.3,
                                                         .fuse_time = 150,
                                                         .tangent_retention = 0.7,
                                                         .stop_speed = 0.3}},
                         .shooter = {.position = {100, 385, 0}},
                         .target = {.position = {520, 397, 0}},
                         .arrival = Arrival::kAtFuse,
                         .radius = 5,
                         .aim_error_degrees = 1};
  const Solution lob = Aim(world, query).throws.at(0).solution;
  EXPECT_LE(Distance(Replay(world, query, lob).ending.value().position, query.target.position), 5);
}

TEST(Throw, ASteepLobDropsRightBehindAWall) {
  const World yard{.obstacles = {kFloor, {"wall", Box{{4.5, 0, 0}, {0.5, 2.5, 30}}}}};
  for (int i = 0; i < 20; ++i) {
    const ThrowQuery query{
        .projectile = {.launch = SpeedRange{0, 12.0 + i % 4},
                       .radius = 0.1,
                       .bounce = Bounce{.restitution = 0.5, .friction = 0.4, .fuse_time = 2.5}},
        .shooter = {.position = {0, 1.5, 0}},
        .target = {.position = {5.5 + i / 10.0, 0.1, 0}},
        .arrival = Arrival::kAtFuse,
        .radius = 0.5};
    EXPECT_EQ(Aim(yard, query).outcome, Outcome::kHit) << i;
  }
}

TEST(Throw, AFreeSpeedIsAsSureAsTheBestFixedOne) {
  const World yard{.obstacles = {kFloor, {"wall", Box{{8, 0, 0}, {0.2, 3, 30}}}}};
  for (const double x : {12, 13, 14, 17}) {
    ThrowQuery query{
        .projectile = {.bounce =
                           Bounce{.restitution = 0.4, .tangent_retention = 0.5, .stop_speed = 0.5}},
        .shooter = {.position = {0, 1.6, 0}},
        .target = {.position = {x, 0, 0}},
        .arrival = Arrival::kAtRest,
        .radius = 0.7,
        .aim_error_degrees = 1};
    double surest = 0;
    for (int speed = 10; speed <= 18; ++speed) {
      query.projectile.launch = FixedSpeed{1.0 * speed};
      for (const Throw& found : Aim(yard, query).throws)
        surest = std::max(surest, found.success_share);
    }
    query.projectile.launch = SpeedRange{5, 18};
    EXPECT_GT(surest, 0.5) << x;
    EXPECT_GT(Aim(yard, query).throws.at(0).success_share, surest - 0.1) << x;
  }
}

TEST(Throw, KeepsTheLaunchersLimitsAndTheCountOfBounces) {
  const ThrowQuery query{.projectile = {.launch = SpeedRange{0, 40},
                                        .bounce = Bounce{.restitution = 0.7, .fuse_time = 6}},
                         .shooter = {.position = {0, 1.5, 0},
                                     .barrel_length = 0.5,
                                     .min_pitch_degrees = 10,
                                     .max_pitch_degrees = 30,
                                     .max_speed = 11},
                         .target = {.position = {20, 0.3, 4}},
                         .radius = 0.2,
                         .min_bounces = 2,
                         .max_bounces = 3};
  const ThrowResult result = Aim({.obstacles = {kFloor}}, query);
  ASSERT_EQ(result.outcome, Outcome::kHit);
  for (const auto& [solution, contacts, distance, share] : result.throws) {
    EXPECT_LE(solution.launch_speed, 11 + 1e-9);
    EXPECT_NEAR(solution.pitch_degrees, 20, 10 + 1e-9);
    EXPECT_NEAR(contacts.size(), 2.5, 0.5);
    EXPECT_LE(distance, 0.2);
  }
}

TEST(Throw, TheLeastSpeedIsTheTextbooksInTheOpen) {
  const ThrowResult result = Aim(
      {},
      {.projectile = {.launch = LeastSpeed{}}, .target = {.position = {20, 0, 0}}, .radius = 0.05});
  EXPECT_NEAR(result.throws.at(0).solution.launch_speed, std::sqrt(9.81 * 20), 0.15);
}

TEST(Throw, WithNoWayItGivesTheNearest) {
  const ThrowResult result = Aim(
      {.obstacles = {kFloor}},
      {.projectile = {.launch = FixedSpeed{10}}, .target = {.position = {30, 0, 0}}, .radius = 1});
  EXPECT_EQ(result.outcome, Outcome::kMiss);
  EXPECT_TRUE(result.throws.empty());
  EXPECT_NEAR(result.nearest.value().distance, 30 - 100 / 9.81, 0.3);
}

TEST(Throw, WhatCannotHappenIsRefusedByName) {
  const Scene scene = Scene::Create({.obstacles = {kFloor}}).value();
  const auto refusal = [&](const auto& change) {
    ThrowQuery query{.projectile = {.launch = FixedSpeed{10}, .bounce = Bounce{.restitution = 1}},
                     .target = {.position = {5, 0, 0}},
                     .radius = 1};
    change(query);
    return std::string(ComputeThrow(scene, query).status().message());
  };
  EXPECT_THAT(refusal([](auto& query) { query.arrival = Arrival::kAtFuse; }),
              HasSubstr("fuse_time"));
  EXPECT_THAT(refusal([](auto& query) { query.arrival = Arrival::kAtRest; }),
              StartsWith("arrival"));
  EXPECT_THAT(refusal([](auto& query) { query.radius = 0; }), StartsWith("radius"));
  EXPECT_THAT(refusal([](auto& query) { query.max_bounces = -1; }), StartsWith("max_bounces"));
  EXPECT_THAT(refusal([](auto& query) { query.aim_error_degrees = -1; }),
              StartsWith("aim_error_degrees"));
  EXPECT_THAT(refusal([](auto& query) { query.projectile.launch = FixedApex{3}; }),
              StartsWith("projectile.apex_height"));
}

}  // namespace
}  // namespace deadeye
