#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "deadeye/core/deadeye.h"
#include "tests/core/support/arena.h"
#include "tests/core/support/trials.h"
#include "tests/core/throws/grenade.h"

namespace deadeye {
namespace {

using ::testing::StartsWith;

const Obstacle kFloor{"floor", Plane{{}, {0, 1, 0}}};
const Projectile kRocket{.launch = FixedSpeed{25}, .gravity_scale = 0};
const Shooter kShooter{.position = {0, 1.6, 0}};
const Part kTrunk{"trunk", Capsule{{0, 0.35, 0}, {0, 1.15, 0}, 0.35}};
const Part kHead{"head", Sphere{{0, 1.65, 0}, 0.15}, 2};

BestShotResult Best(const World& world, const BestShotQuery& query) {
  return ComputeBestShot(Scene::Create(world).value(), query).value();
}

Body Ball(Vec3 position) { return {.target = {.position = position, .radius = 0.5}}; }

TEST(BestShot, ACertainTargetGetsTheExactSolversShot) {
  Dice dice(31);
  for (int i = 0; i < Trials(200); ++i) {
    const std::array<Launch, 5> launches{FixedSpeed{30}, FixedApex{8}, FixedFlightTime{1.5},
                                         LeastSpeed{}, LateralLaunch{20, 6}};
    World world{.engine = i % 3 == 0 ? Engine::kUnity3D : Engine::kContinuous};
    if (i % 4 == 0)
      world.obstacles = {kFloor, {"wall", Box{{10, 0, 0}, {0.2, dice.Between(1, 5), 30}}}};
    const InterceptQuery query{
        .projectile = {.launch = launches[i % 5], .quadratic_drag = dice.Size(0.004)},
        .shooter = {.position = {0, 1.6, 0},
                    .launch_delay = dice.Size(0.3),
                    .barrel_length = dice.Size(1)},
        .target = {.position = Vec3{25, 2, 0} + dice.InBox(8, 2),
                   .velocity = dice.InBox(4, 0),
                   .radius = dice.Size(1)}};
    const AimResult exact = ComputeIntercept(Scene::Create(world).value(), query).value();
    if (exact.outcome != Outcome::kHit) continue;
    const BestShotResult best =
        Best(world, {query.projectile, query.shooter, {{.target = query.target}}});
    ASSERT_EQ(best.outcome, Outcome::kHit) << i;
    EXPECT_EQ(best.hit_chance, 1) << i;
    EXPECT_LT(Distance(best.solution->launch_velocity, exact.solutions.at(0).launch_velocity), 1e-6)
        << i;
  }
}

TEST(BestShot, AnEnemyWithAnyPartInViewGetsAShotThatStrikes) {
  const Arena arena = MakeArena(3, 32);
  const game::Triangles level(arena.mesh);
  const World world{.gravity = Vec3{}, .obstacles = {{"level", arena.mesh}}};
  const Scene scene = Scene::Create(world).value();
  Dice dice(33);
  const auto place = [&] {
    return arena.places[dice.Below(static_cast<int>(arena.places.size()))] + dice.InBox(0.3, 0);
  };
  const auto is_in_body = [](Vec3 point) {
    return shapes::ToSegment(point, {0, 0.35, 0}, {0, 1.15, 0}) < 0.351 ||
           Distance(point, {0, 1.65, 0}) < 0.151;
  };
  const int enemies = Trials(200);
  int struck = 0;
  for (int tried = 0; tried < enemies;) {
    const Vec3 eye = place() + Vec3{0, 1.6, 0};
    const Vec3 feet = place();
    const auto sees = [&](Vec3 point) { return !level.Cast(eye, feet + point - eye, 0); };
    const Vec3 point = Vec3{0, 0.9, 0} + dice.InBox(0.35, 0.9);
    // Those whose middle is in view are easy.
    if (!is_in_body(point) || !sees(point) || sees({0, 0.75, 0})) continue;
    ++tried;
    const BestShotResult best =
        ComputeBestShot(scene, {kRocket, {eye}, {{.target = {feet}, .parts = {kTrunk, kHead}}}})
            .value();
    if (best.outcome != Outcome::kHit) continue;
    const Vec3 way = UnitOr(best.solution->launch_velocity, {}) * (Distance(eye, feet) + 2);
    const double end = level.Cast(eye, way, 0).value_or(game::Triangles::Hit{}).share;
    bool strikes = false;
    for (int i = 0; i * 1e-4 < end && !strikes; ++i)
      strikes = is_in_body(eye + way * (i * 1e-4) - feet);
    struck += strikes ? 1 : 0;
  }
  EXPECT_GE(struck, enemies * 97 / 100);
}

TEST(BestShot, AShakyAimMovesFromTheHeadToTheMiddle) {
  BestShotQuery query{kRocket, kShooter, {{.target = {{30, 0, 0}}, .parts = {kTrunk, kHead}}}};
  EXPECT_EQ(Best({}, query).enemies.at(0).part, "head");
  query.aim_error_degrees = 1;
  const BestShotResult shaky = Best({}, query);
  EXPECT_EQ(shaky.enemies.at(0).part, "trunk");
  EXPECT_NEAR(shaky.aim_point.value().y, 1, 0.35);
  EXPECT_LT(shaky.hit_chance, 0.6);
}

TEST(BestShot, AWallStopsARunnerThatCollides) {
  const World world{.obstacles = {kFloor, {"wall", Box{{25, 2, 3.5}, {10, 2, 0.5}}}}};
  const Body runner{.target = {.position = {25, 0.5, 0}, .velocity = {0, 0, 8}, .radius = 0.5},
                    .collides = true};
  const BestShotResult best = Best(world, {kRocket, kShooter, {runner}});
  EXPECT_EQ(best.hit_chance, 1);
  EXPECT_LT(Distance(best.aim_point.value(), {25, 0.5, 2.5}), 1e-3);
}

TEST(BestShot, ARunnerSlidesAlongAWallAndIsStoppedByALowOne) {
  const World world{.obstacles = {kFloor, {"wall", Box{{26, 0.4, 0}, {0.5, 0.4, 90}}}}};
  const auto place = [&](Vec3 velocity) {
    const Body runner{.target = {{25, 0, 0}, velocity}, .parts = {kTrunk, kHead}, .collides = true};
    const BestShotResult best = Best(world, {kRocket, kShooter, {runner}});
    return State{best.enemies.at(0).likely_positions.at(0),
                 velocity * best.solution.value().flight_time};
  };
  EXPECT_LT(Distance(place({6, 0, 0}).position, {25.15, 0, 0}), 1e-3);
  const auto [slid, unhindered] = place({0.5, 0, 6});
  EXPECT_LT(Distance(slid, {25.15, 0, unhindered.z}), 1e-3);
}

TEST(BestShot, NeitherARailNorItsOwnObstacleShieldsABodyFromABlast) {
  const auto ally_damage = [](const Obstacle& obstacle) {
    Body ally = Ball({20, 1.6, 2});
    ally.name = "ally";
    // The launcher leaves one shot.
    const Shooter fixed{.position = kShooter.position,
                        .min_pitch_degrees = 0,
                        .max_pitch_degrees = 0,
                        .yaw_limits = YawLimits{0, 0}};
    return Best({.obstacles = {obstacle}},
                {kRocket, fixed, {Ball({20, 1.6, 0})}, {ally}, Blast{5, 100}})
        .ally_damage;
  };
  const double in_the_open = 100 * (1 - (std::hypot(0.5, 2) - 0.5) / 5);
  EXPECT_NEAR(ally_damage({"ally", Sphere{{20, 1.6, 2}, 0.5}}), in_the_open, 0.01);
  EXPECT_NEAR(ally_damage({"rail", Capsule{{10, 1.6, 1}, {30, 1.6, 1}, 0.02}}), in_the_open, 0.01);
  EXPECT_EQ(ally_damage({"wall", Box{{20, 0, 1}, {10, 10, 0.02}}}), 0);
}

TEST(BestShot, AMiddleThatCannotBeAimedAtIsStillHarmed) {
  const World world{.obstacles = {kFloor}};
  const Projectile shell{.launch = FixedSpeed{30}};
  const Blast blast{5, 100};
  // The farthest shot lands at 93.3 m, and the highest rocket at 18.3 m.
  EXPECT_GT(Best(world, {shell, kShooter, {Ball({95, 1, 0})}, {}, blast}).expected_damage, 65);
  const Shooter low{.position = kShooter.position, .max_pitch_degrees = -5};
  EXPECT_GT(Best(world, {kRocket, low, {Ball({20, 1, 0})}, {}, blast}).expected_damage, 65);
  const Body giant{.target = {{94, 0, 0}}, .parts = {{"all", Sphere{{}, 5}}}};
  EXPECT_EQ(Best({}, {shell, {}, {giant}}).hit_chance, 1);
  EXPECT_EQ(Best(world, {shell, kShooter, {Ball({105, 1, 0})}, {}, blast}).outcome,
            Outcome::kOutOfReach);
}

TEST(BestShot, WhatIsGivenChangesTheVelocityThatIsLearnt) {
  const Body runner{.target = {.radius = 0.5, .braking = 25},
                    .observations = {{-1, {20, 0, -4}}, {0, {20, 0, 1}}}};
  EXPECT_NEAR(Best({}, {kRocket, {}, {runner}}).aim_point.value().z, 1 + 5 * 5 / 50.0, 1e-3);
}

TEST(BestShot, StaleSnapshotsGetAWarning) {
  const Body ghost{.target = {.radius = 0.5},
                   .observations = {{-30.1, {20, 0, -0.5}}, {-30, {20, 0, 0}}}};
  EXPECT_THAT(Best({}, {kRocket, {}, {ghost}}).warnings,
              ::testing::ElementsAre(StartsWith("enemies[0].observations")));
}

TEST(BestShot, ABlastGoesToTheFeetOfADodgerAndBetweenTwoEnemies) {
  const World world{.obstacles = {kFloor}};
  const Blast blast{.radius = 4, .damage = 3};
  const Body dodger{.target = {{20, 0, 0}}, .parts = {kTrunk}, .strafe = Strafe{8, 0.2, 0.8}};
  EXPECT_NEAR(Best(world, {kRocket, kShooter, {dodger}, {}, blast}).aim_point.value().y, 0, 0.15);

  const BestShotResult both = Best(world, {kRocket,
                                           kShooter,
                                           {Ball({20, 0.5, -3.5}), Ball({20, 0.5, 3.5})},
                                           {},
                                           Blast{.radius = 4, .damage = 3, .edge_damage = 3}});
  EXPECT_NEAR(both.expected_damage, 6, 1e-9);
  EXPECT_EQ(both.hit_chance, 0);
}

TEST(BestShot, ABlastReachesAnEnemyInCoverFromTheWallBehind) {
  const World world{.obstacles = {kFloor,
                                  {"cover", Box{{18, 1, 0}, {0.2, 1, 30}}},
                                  {"back", Plane{{21.5, 0, 0}, {-1, 0, 0}}}}};
  const BestShotResult best =
      Best(world, {kRocket, kShooter, {Ball({20, 0.5, 0})}, {}, Blast{4, 1}});
  ASSERT_EQ(best.outcome, Outcome::kHit);
  const Vec3 way = best.solution->launch_velocity;
  EXPECT_GT(1.6 + way.y * 17.8 / way.x, 2);
  const Vec3 burst = kShooter.position + way * (21.5 / way.x);
  EXPECT_NEAR(best.expected_damage, 1 - (Distance(burst, {20, 0.5, 0}) - 0.5) / 4, 0.01);
}

TEST(BestShot, InACrowdItFindsTheOneInViewAndTheThickestKnot) {
  BestShotQuery query{kRocket, kShooter};
  for (int i = 0; i < 40; ++i) query.enemies.push_back(Ball({20, 0.5, 10.0 * (i - 20)}));
  query.enemies.push_back(Ball({-20, 0.5, 0}));
  const World walled{.obstacles = {kFloor, {"wall", Plane{{10, 0, 0}, {-1, 0, 0}}}}};
  EXPECT_EQ(Best(walled, query).enemies.back().hit_chance, 1);

  query.enemies.push_back(Ball({-20, 0.5, 2}));
  query.blast = Blast{.radius = 3, .damage = 5, .edge_damage = 5};
  EXPECT_GE(Best({.obstacles = {kFloor}}, query).expected_damage, 10);
}

TEST(BestShot, ItSaysWhyNoShotDoesAnyGood) {
  const Body enemy = Ball({20, 1.6, 0});
  EXPECT_EQ(Best({}, {{.launch = FixedSpeed{5}}, kShooter, {enemy}}).outcome, Outcome::kOutOfReach);
  EXPECT_EQ(Best({}, {kRocket, {.min_pitch_degrees = 30}, {enemy}}).outcome, Outcome::kOutOfLimits);
  const Body worthless{.target = {{20, 1.6, 0}}, .parts = {{"shield", Sphere{{}, 0.5}, 0}}};
  EXPECT_EQ(Best({}, {kRocket, kShooter, {worthless}}).outcome, Outcome::kMiss);
  const World walled{.obstacles = {{"wall", Box{{10, 0, 0}, {1, 50, 50}}}}};
  EXPECT_EQ(Best(walled, {kRocket, kShooter, {enemy}}).outcome, Outcome::kBlocked);

  const BestShotResult close = Best({}, {kRocket,
                                         kShooter,
                                         {Ball({1.5, 1.6, 0})},
                                         {Ball(kShooter.position), Ball({1, 1.6, 1.2})},
                                         Blast{6, 10}});
  EXPECT_EQ(close.outcome, Outcome::kUnsafe);
  EXPECT_GT(close.allies.at(0).expected_damage, 5);
  EXPECT_GT(close.ally_damage, close.expected_damage);
}

TEST(BestShot, AnAllyInTheWayIsShotOver) {
  const BestShotResult best = Best({}, {{.launch = FixedSpeed{25}},
                                        kShooter,
                                        {Ball({20, 1.6, 0})},
                                        {{.target = {.position = {10, 2, 0}, .radius = 1.5}}}});
  EXPECT_EQ(best.hit_chance, 1);
  EXPECT_EQ(best.ally_damage, 0);
  EXPECT_GT(best.solution.value().pitch_degrees, 45);
}

TEST(BestShot, SnapshotsGiveThePresentMotionInA2DView) {
  Body runner{.target = {.radius = 8}};
  for (int tick = -30; tick <= -2; ++tick)
    runner.observations.push_back({1.0 * tick, {300, 50.0 + 2 * tick, 0}});
  const BestShotResult best =
      Best({.view = View::kTopDown}, {{.launch = FixedSpeed{10}}, {}, {runner}});
  EXPECT_LT(Distance(best.enemies.at(0).position, {300, 50, 0}), 1e-6);
  EXPECT_LT(Distance(best.enemies[0].velocity, {0, 2, 0}), 1e-6);
  EXPECT_EQ(best.hit_chance, 1);
}

TEST(BestShot, BadBodiesAreRefusedByName) {
  const auto refusal = [](const Body& body) {
    return std::string(
        ComputeBestShot({}, {kRocket, {}, {Ball({9, 0, 0}), body}}).status().message());
  };
  EXPECT_THAT(refusal({.observations = {{-1}, {-2}}}),
              StartsWith("enemies[1].observations[1].time"));
  EXPECT_THAT(refusal({.observations = {{1}}}), StartsWith("enemies[1].observations[0].time"));
  EXPECT_THAT(refusal({.futures = {{1}, {0}}}), StartsWith("enemies[1].futures[1].weight"));
  EXPECT_THAT(refusal({.parts = {{"bare"}}}), StartsWith("enemies[1].parts[0].shape"));
  EXPECT_THAT(refusal({.strafe = Strafe{5, 2, 1}}), StartsWith("enemies[1].strafe.min_turn_time"));
  EXPECT_THAT(std::string(ComputeBestShot({}, {kRocket}).status().message()),
              StartsWith("enemies"));
}

}  // namespace
}  // namespace deadeye
