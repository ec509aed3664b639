#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/support/dice.h"
#include "tests/core/support/reference.h"
#include "tests/core/tactics/aiming.h"

namespace deadeye::testing {
namespace {

constexpr Method kClassics[] = {Method::kStaticIteration, Method::kCosinesGround,
                                Method::kCosines3D,       Method::kCosinesGravity,
                                Method::kCosinesIterated, Method::kSimulation};

InterceptQuery Runner(Method method, Iteration iteration = {}) {
  return {.projectile = {.launch = FixedSpeed{30}},
          .target = {.position = {40, 2, 10}, .velocity = {3, 0, 5}},
          .method = method,
          .iteration = iteration};
}

TEST(Classic, EachReportsTheMissOfAnIndependentFlight) {
  Dice dice(5);
  int judged = 0;
  for (int i = 0; i < 96; ++i) {
    World world;
    InterceptQuery query{.projectile = {.launch = FixedSpeed{35},
                                        .linear_damping = dice.OneIn(2) ? 0.1 : 0,
                                        .radius = 0.1},
                         .target = {.position = Vec3{0, 0, 30} + dice.InBox(15, 4),
                                    .velocity = dice.InBox(4, 0),
                                    .radius = 0.4},
                         .method = kClassics[i % 6]};
    if (dice.OneIn(4)) query.projectile.quadratic_drag = 0.003;
    if (dice.OneIn(3)) world = {.engine = Engine::kBullet, .time_step = 1.0 / 60};
    if (dice.OneIn(2)) {
      query.shooter = {.velocity = dice.InBox(3, 0),
                       .velocity_inheritance = 1,
                       .launch_delay = 0.2,
                       .barrel_length = 1.5};
    }
    if (dice.OneIn(4)) query.shooter.turret = Turret{Vec3{1, 0, 0}, 120, 60};
    if (dice.OneIn(3)) query.target.turn_rate_degrees = 30;
    world.gravity = kEarth;
    const AimResult result = Intercept(query, world);
    const Solution* shot = result.Meant();
    if (shot == nullptr) continue;
    ++judged;
    const ReferenceFlight flight(world, query.projectile, kEarth);
    const auto miss = [&](double time) {
      return Distance(flight.Position({shot->launch_position, shot->launch_velocity}, time),
                      ReferencePosition(query.target, shot->launch_time + time));
    };
    EXPECT_NEAR(shot->miss_distance, miss(shot->flight_time), 1e-5) << i;
    for (const double share : {0.5, 0.9, 0.999, 1.001, 1.1, 2.0}) {
      EXPECT_GT(miss(shot->flight_time * share), shot->miss_distance - 1e-4) << i;
    }
    EXPECT_EQ(result.outcome, shot->miss_distance > 0.5 ? Outcome::kMiss : Outcome::kHit) << i;
    EXPECT_EQ(result.solutions.size(), result.outcome == Outcome::kHit) << i;
    EXPECT_GE(shot->iterations, 1);
    const Vec3 own = shot->launch_velocity - query.shooter.velocity;
    EXPECT_NEAR(shot->launch_speed, Norm(own), 1e-9);
  }
  EXPECT_EQ(judged, 96);
}

TEST(Classic, WithNoGravityTheLawOfCosinesIsExact) {
  for (const Vec3 velocity : {Vec3{3, 1, 5}, Vec3{-30, 0, 0}, Vec3{-50, 0, 0}}) {
    InterceptQuery query = Runner(Method::kCosines3D);
    query.target.velocity = velocity;
    query.shooter.barrel_length = 2;
    const AimResult classic = Intercept(query, {.gravity = Vec3{}});
    query.method = Method::kExact;
    const AimResult exact = Intercept(query, {.gravity = Vec3{}});
    ASSERT_EQ(classic.solutions.size(), 1);
    EXPECT_LT(Distance(classic.solutions[0].launch_velocity, exact.solutions.at(0).launch_velocity),
              1e-9);
  }
}

TEST(Classic, TheGroundLeadFiresLevelAndFallsShort) {
  const AimResult result = Intercept(Runner(Method::kCosinesGround));
  ASSERT_EQ(result.outcome, Outcome::kMiss);
  EXPECT_EQ(result.nearest->pitch_degrees, 0);
  EXPECT_EQ(result.nearest->launch_speed, 30);
}

TEST(Classic, AddingAClimbHitsButLaunchesTooFast) {
  InterceptQuery query = Runner(Method::kCosinesGravity);
  query.shooter.barrel_length = 3;
  const Solution shot = Intercept(query).solutions.at(0);
  EXPECT_NEAR(std::hypot(shot.launch_velocity.x, shot.launch_velocity.z), 30, 1e-12);
  EXPECT_GT(shot.launch_speed, 31);
  query.shooter.max_speed = 30;
  const AimResult limited = Intercept(query);
  EXPECT_EQ(limited.outcome, Outcome::kOutOfLimits);
  EXPECT_EQ(limited.rejected_shots.at(0).reason, Rejection::kMaxSpeed);
}

TEST(Classic, TheIteratedLeadHitsJustUnderTheWeaponsSpeed) {
  for (const Vec3 position : {Vec3{40, 2, 10}, Vec3{5, 30, 0}}) {
    InterceptQuery query = Runner(Method::kCosinesIterated, {.tolerance = 0.01});
    query.target.position = position;
    const Solution shot = Intercept(query).solutions.at(0);
    EXPECT_LE(shot.launch_speed, 30);
    EXPECT_GE(shot.launch_speed, 29.99);
  }
}

TEST(Classic, IteratingOnConvergesToTheExactShot) {
  const Solution exact = Intercept(Runner(Method::kExact)).solutions.at(0);
  for (const Method method :
       {Method::kStaticIteration, Method::kCosinesIterated, Method::kSimulation}) {
    InterceptQuery query = Runner(method, {.max_iterations = 200, .tolerance = 1e-7});
    query.target.radius = 1e-6;
    const Solution shot = Intercept(query).solutions.at(0);
    EXPECT_LT(Distance(shot.launch_velocity, exact.launch_velocity), 1e-5);
    EXPECT_LT(shot.iterations, 200);
  }
}

TEST(Classic, ACapOfOneLeadsByTheFlightTimeToWhereTheTargetIsNow) {
  const InterceptQuery query = Runner(Method::kStaticIteration, {.max_iterations = 1});
  InterceptQuery still{.projectile = query.projectile, .target = {query.target.position}};
  still.target.position += query.target.velocity * Intercept(still).solutions.at(0).flight_time;
  const AimResult result = Intercept(query);
  ASSERT_EQ(result.outcome, Outcome::kMiss);
  EXPECT_EQ(result.nearest->iterations, 1);
  EXPECT_LT(
      Distance(result.nearest->launch_velocity, Intercept(still).solutions.at(0).launch_velocity),
      1e-12);
}

TEST(Classic, AStillTargetIsHitInOneRoundEvenUnderDrag) {
  InterceptQuery query = Runner(Method::kStaticIteration);
  query.target.velocity = {};
  query.projectile.quadratic_drag = 0.004;
  EXPECT_EQ(Intercept(query).solutions.at(0).iterations, 1);
}

TEST(Classic, GivingUpClaimsNothingWhereAShotExists) {
  InterceptQuery query = Runner(Method::kStaticIteration);
  query.target = {.position = {100, 0, 0}, .velocity = {-10, 0, 0}};
  const AimResult coming = Intercept(query);
  EXPECT_EQ(coming.outcome, Outcome::kNotConverged);
  EXPECT_TRUE(coming.solutions.empty());
  query.target.velocity.x = 10;
  EXPECT_EQ(Intercept(query).outcome, Outcome::kOutOfReach);
}

TEST(Classic, AWallBlocksAndTheMuzzleIsPointBlank) {
  const World world{.obstacles = {{"wall", Box{{20, 0, 0}, {1, 50, 50}}}}};
  const AimResult blocked = Intercept(Runner(Method::kCosinesGravity), world);
  EXPECT_EQ(blocked.outcome, Outcome::kBlocked);
  EXPECT_EQ(blocked.rejected_shots.at(0).contact->obstacle_name, "wall");
  for (const Method method : kClassics) {
    InterceptQuery query = Runner(method);
    query.target.position = {};
    EXPECT_EQ(Intercept(query).outcome, Outcome::kPointBlank);
  }
}

TEST(Classic, NoneHitsAfterTheGreatestFlightTime) {
  for (const Method method : kClassics) {
    InterceptQuery query = Runner(method);
    query.projectile.max_flight_time = 1;
    query.target.radius = 1;
    EXPECT_NE(Intercept(query).outcome, Outcome::kHit);
  }
}

TEST(Classic, WhatHasNoMeaningIsRefusedAndWhatHasNoEffectIsNamed) {
  InterceptQuery query = Runner(Method::kSimulation);
  query.projectile.launch = FixedFlightTime{2};
  EXPECT_EQ(RefusedField(query), "method");
  EXPECT_EQ(RefusedField(Runner(Method::kSimulation, {.max_iterations = 0})),
            "iteration.max_iterations");
  EXPECT_EQ(RefusedField(Runner(Method::kSimulation, {.tolerance = -1})), "iteration.tolerance");
  EXPECT_TRUE(WarnsOf(Intercept(Runner(Method::kExact, {.tolerance = 1})), "iteration.tolerance"));
  EXPECT_TRUE(WarnsOf(Intercept(Runner(Method::kCosines3D, {.max_iterations = 2})),
                      "iteration.max_iterations"));
  EXPECT_TRUE(Intercept(Runner(Method::kSimulation, {2, 1})).warnings.empty());
}

}  // namespace
}  // namespace deadeye::testing
