// Each launch mode and launcher option against its closed form, and at its edges.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/aim/cases.h"

namespace deadeye::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr double kG = 10;

Case Aim(Launch launch, Vec3 position, Vec3 velocity = {}) {
  return {.world = {.gravity = Vec3{0, -kG, 0}},
          .query = {.projectile = {.launch = launch}, .target = {position, velocity}}};
}

Solution OnlyShot(const Case& c) {
  const AimResult result = c.Solve();
  EXPECT_EQ(result.solutions.size(), 1);
  return result.solutions.empty() ? Solution{} : result.solutions[0];
}

std::string ErrorOf(const Case& c) {
  return std::string(ComputeIntercept(*Scene::Create(c.world), c.query).status().message());
}

Obstacle Wall(double x, double bottom, double top) {
  return {"wall", Box{{x, (bottom + top) / 2, 0}, {0.05, (top - bottom) / 2, 50}}};
}

TEST(Lateral, SolvesGravityForAnApexOrAMidflightHeight) {
  const Vec3 target{30, 4, 40};
  EXPECT_NEAR(OnlyShot(Aim(LateralLaunch{25}, target)).launch_velocity.y, 4. / 2 + kG, 1e-12);
  EXPECT_NEAR(OnlyShot(Aim(LateralLaunch{25, 9}, target)).gravity.y,
              -2 * std::pow(3 + std::sqrt(5), 2) / 4, 1e-12);
  EXPECT_NEAR(OnlyShot(Aim(LateralLaunch{25, {}, 9}, target)).gravity.y, -14, 1e-12);
}

TEST(Lateral, ReachesTheEdgesOfItsHeightsUnderAnyModel) {
  for (const double damping : {0.0, 0.2}) {
    for (const double barrel : {0.0, 1.0}) {
      const auto with = [&](LateralLaunch mode, double height) {
        Case c = Aim(mode, {50, height, 0});
        c.query.projectile.linear_damping = damping;
        c.query.shooter.barrel_length = barrel;
        return c;
      };
      for (const Case& c :
           {with({25, 0}, 0), with({25, 0}, -3), with({25, 4}, 4), with({25, {}, 0}, 0)}) {
        ExpectSound(c, OnlyShot(c), 1e-9);
      }
      EXPECT_EQ(with({25, 2}, 4).Solve().outcome, Outcome::kOutOfReach);
      EXPECT_EQ(with({25, {}, 1}, 4).Solve().outcome, Outcome::kOutOfReach);
    }
  }
  EXPECT_EQ(OnlyShot(Aim(LateralLaunch{25, {}, 2}, {50, 4, 0})).gravity, Vec3{});
}

TEST(Lateral, CannotCatchAFasterTargetOrOneOverhead) {
  EXPECT_EQ(Aim(LateralLaunch{5}, {20, 0, 0}, {6, 0, 0}).Solve().outcome, Outcome::kOutOfReach);
  EXPECT_EQ(Aim(LateralLaunch{5}, {0, 20, 0}).Solve().outcome, Outcome::kOutOfReach);
}

TEST(Apex, MayLieAtEitherEndOfTheFlight) {
  EXPECT_NEAR(OnlyShot(Aim(FixedApex{5}, {20, 5, 0})).flight_time, 1, 1e-7);
  EXPECT_NEAR(OnlyShot(Aim(FixedApex{0}, {20, -5, 0})).flight_time, 1, 1e-7);
  EXPECT_NEAR(OnlyShot(Aim(FixedApex{5}, {0, 0, 1e-3})).flight_time, 2, 1e-12);
  const AimResult below = Aim(FixedApex{5}, {20, 6, 0}).Solve();
  EXPECT_EQ(below.outcome, Outcome::kOutOfReach);
  ASSERT_TRUE(below.nearest);
  EXPECT_NEAR(below.nearest->miss_distance, 1, 1e-9);
}

TEST(Apex, ShrinksWhenCloseAndCountsFromTheHigherEnd) {
  Case c = Aim(FixedApex{8}, {5, 3, 0});
  c.query.projectile.height_rule = {.full_height_distance = 20, .above_higher_end = true};
  EXPECT_NEAR(OnlyShot(c).apex_height, 3 + 2, 1e-9);
}

TEST(Pitch, GivesTheMortarsSpeedAndNothingAboveItsLine) {
  EXPECT_NEAR(OnlyShot(Aim(FixedPitch{45}, {40, 0, 0})).launch_speed, 20, 1e-12);
  EXPECT_NEAR(OnlyShot(Aim(FixedPitch{0}, {1000, -5, 0})).launch_speed, 1000, 1e-9);
  EXPECT_EQ(Aim(FixedPitch{45}, {40, 40, 0}).Solve().outcome, Outcome::kOutOfReach);
  EXPECT_EQ(Aim(FixedPitch{45}, {40, 50, 0}).Solve().outcome, Outcome::kOutOfReach);
}

TEST(Pitch, TooStrongAShotNamesTheSpeedThatItNeeds) {
  Case c = Aim(FixedPitch{45}, {40, 0, 0});
  c.query.shooter.max_speed = 15;
  const AimResult result = c.Solve();
  EXPECT_EQ(result.outcome, Outcome::kOutOfLimits);
  ASSERT_EQ(result.rejected_shots.size(), 1);
  EXPECT_EQ(result.rejected_shots[0].reason, Rejection::kMaxSpeed);
  EXPECT_NEAR(result.required_speed.value_or(0), 20, 1e-9);
}

TEST(LeastSpeed, MatchesItsClosedForm) {
  for (const Vec3 target : {Vec3{30, 40, 0}, {30, -40, 0}, {0, 50, 0}, {1e-6, 0, 0}, {1e9, 0, 0}}) {
    const Solution shot = OnlyShot(Aim(LeastSpeed{}, target));
    EXPECT_NEAR(shot.launch_speed / std::sqrt(kG * (target.y + Norm(target))), 1, 1e-13);
    EXPECT_NEAR(shot.pitch_degrees, 45 + PitchOf(target) / 2, 1e-9);
  }
  EXPECT_NEAR(OnlyShot(Aim(LeastSpeed{}, {0, -5, 0})).launch_speed, 0, 1e-9);
}

TEST(LeastSpeed, IsFoundUnderARuleWhoseFallDoesNotQuicken) {
  // The launch is target / t - gravity, and the least is that line's distance from zero.
  Case c = Aim(LeastSpeed{}, {20, -1, 0});
  c.world.engine = Engine::kCustom;
  c.world.time_step = 0.1;
  c.world.step_rule = StepRule{1, 0, 0.1, 0.1};
  const double least = 20 * kG / std::hypot(20, 1);
  EXPECT_NEAR(OnlyShot(c).launch_speed, least, 1e-9);
  c.query.projectile.launch = FixedSpeed{5};
  EXPECT_NEAR(c.Solve().required_speed.value_or(0), least, 1e-7);
}

TEST(LeastSpeed, AsksForATimeLimitOnlyWhereThereIsNoLeast) {
  for (const double damping : {0.0, 0.3}) {
    Case c = Aim(LeastSpeed{}, {30, 0, 40});
    c.world.gravity = Vec3{};
    c.query.projectile.linear_damping = damping;
    EXPECT_THAT(ErrorOf(c), StartsWith("projectile.max_flight_time"));
    c.query.projectile.max_flight_time = 5;
    EXPECT_EQ(OnlyShot(c).flight_time, 5);
  }
  Case passing = Aim(LeastSpeed{}, {30, 0, 40}, {-10, 0, 0});
  passing.world.gravity = Vec3{};
  EXPECT_NEAR(OnlyShot(passing).launch_speed, 8, 1e-12);
}

TEST(SpeedRange, TakesTheSoonestOrTheSlowest) {
  const Vec3 target{40, 0, 0};
  EXPECT_EQ(OnlyShot(Aim(SpeedRange{10, 30}, target)).launch_speed, 30);
  EXPECT_NEAR(OnlyShot(Aim(SpeedRange{10, 30, Preference::kLeastSpeed}, target)).launch_speed, 20,
              1e-12);
  const Solution floor = OnlyShot(Aim(SpeedRange{25, 30, Preference::kLeastSpeed}, target));
  EXPECT_EQ(floor.launch_speed, 25);
  EXPECT_LT(floor.pitch_degrees, 45);
  EXPECT_EQ(OnlyShot(Aim(SpeedRange{25, 25}, target)).flight_time, floor.flight_time);
  EXPECT_NEAR(Aim(SpeedRange{5, 15}, target).Solve().required_speed.value_or(0), 20, 1e-9);
}

TEST(FreeModes, FindTheOnlyPitchThatTheLimitsLeave) {
  Case c = Aim(LeastSpeed{}, {40, 0, 0});
  c.query.shooter.min_pitch_degrees = c.query.shooter.max_pitch_degrees = 75;
  EXPECT_NEAR(OnlyShot(c).launch_speed, std::sqrt(800), 1e-8);
}

TEST(FreeModes, JustClearAWall) {
  for (const Launch mode : {Launch{LeastSpeed{}}, Launch{SpeedRange{0, 40}}}) {
    Case c = Aim(mode, {40, 0, 0});
    c.world.obstacles = {Wall(20, -5, 20)};
    const AimResult result = c.Solve();
    ASSERT_EQ(result.solutions.size(), 1);
    EXPECT_GT(result.solutions[0].apex_height, 20);
    EXPECT_LT(result.solutions[0].apex_height, 20.002);
    ASSERT_EQ(result.rejected_shots.size(), 1);
    EXPECT_EQ(result.rejected_shots[0].contact->obstacle_name, "wall");
  }
}

TEST(FreeModes, ThreadANarrowWindow) {
  Case c = Aim(SpeedRange{0, 60}, {40, 0, 0});
  c.world.obstacles = {Wall(20, -5, 7), Wall(20, 7.01, 900)};
  EXPECT_NEAR(OnlyShot(c).apex_height, 7.005, 0.005);
  c.world.obstacles = {Wall(20, -5, 900)};
  EXPECT_EQ(c.Solve().outcome, Outcome::kBlocked);
}

TEST(FixedSpeed, ATangentIsOneHit) {
  EXPECT_NEAR(OnlyShot(Aim(FixedSpeed{20}, {40, 0, 0})).pitch_degrees, 45, 1e-5);
  Case barrel = Aim(FixedSpeed{20}, {0, 22, 0});
  barrel.query.shooter.barrel_length = 2;
  EXPECT_NEAR(OnlyShot(barrel).flight_time, 2, 1e-6);
}

TEST(FixedSpeed, OutOfReachGivesTheBestTryWhereThereIsOne) {
  const AimResult overhead = Aim(FixedSpeed{20}, {0, 25, 0}).Solve();
  ASSERT_TRUE(overhead.nearest);
  EXPECT_NEAR(overhead.nearest->miss_distance, 5, 1e-12);
  EXPECT_NEAR(overhead.required_speed.value_or(0), std::sqrt(500), 1e-9);

  for (const Vec3 velocity : {Vec3{30, 0, 0}, {20, 0, 0}, {0, 0, 20}}) {
    Case fleeing = Aim(FixedSpeed{20}, {50, 0, 0}, velocity);
    fleeing.world.gravity = Vec3{};
    const AimResult result = fleeing.Solve();
    EXPECT_EQ(result.outcome, Outcome::kOutOfReach);
    EXPECT_FALSE(result.nearest);
    EXPECT_FALSE(result.required_speed);
  }
}

TEST(FixedSpeed, ADampedShotThatStopsShortStillHasABestTry) {
  Case c = Aim(FixedSpeed{10}, {30, 0, 0});
  c.world.gravity = Vec3{};
  c.query.projectile.linear_damping = 0.5;
  const AimResult result = c.Solve();
  ASSERT_TRUE(result.nearest);
  EXPECT_NEAR(result.nearest->miss_distance, 10, 1e-6);
}

TEST(Launcher, ATargetInsideTheBarrelsSwingIsPointBlank) {
  Case c = Aim(FixedSpeed{20}, {1, 0, 0});
  c.query.shooter.barrel_length = 2;
  EXPECT_EQ(c.Solve().outcome, Outcome::kPointBlank);
  EXPECT_EQ(Aim(LeastSpeed{}, {}).Solve().outcome, Outcome::kPointBlank);
}

TEST(Launcher, ATurretNeverTurnsThroughAForbiddenSector) {
  Case c = Aim(FixedFlightTime{1}, {-10, 0, -10});
  c.query.shooter = {.facing = Vec3{0, 0, 1}, .turret = Turret{Vec3{1, 0, -1}, 90}};
  EXPECT_NEAR(OnlyShot(c).launch_time, 1, 1e-12);
  c.query.shooter.yaw_limits = {0, 170};
  EXPECT_NEAR(OnlyShot(c).launch_time, 3, 1e-12);
}

TEST(WholeTicks, ArriveOnATickAndSayWhatThatTook) {
  for (int seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    Case c = RandomCase(static_cast<Mode>(seed % kModeCount), dice);
    c.world.engine = Engine::kBox2D2;
    c.world.time_step = 0.02;
    c.query.projectile.max_flight_time = 12;
    c.query.shooter.turret.reset();
    const std::vector<Solution> free = EveryShot(c.Solve());
    c.query.projectile.whole_ticks = true;
    for (const Solution& shot : c.Solve().solutions) {
      EXPECT_NEAR(std::remainder(shot.flight_time, 0.02), 0, 1e-12);
      const Vec3 end =
          c.Flight(shot.gravity)
              .Position({shot.launch_position, shot.launch_velocity}, shot.flight_time);
      EXPECT_LT(Distance(end, c.TargetAt(shot.launch_time + shot.flight_time)), 1e-8);
      EXPECT_TRUE(std::ranges::any_of(free, [&](const Solution& was) {
        return std::abs(was.flight_time - shot.flight_time) <= 0.02 &&
               std::abs(was.launch_speed + shot.speed_change - shot.launch_speed) < 1e-9;
      }));
    }
  }
}

TEST(Budget, RunningOutIsNotConvergedAndNeverOutOfReach) {
  Case c = Aim(FixedSpeed{40}, {60, 0, 0});
  c.query.projectile.quadratic_drag = 0.005;
  c.query.shooter.barrel_length = 1;
  int given_up = 0;
  for (int64_t steps = 1; steps < 1'000'000; steps *= 2) {
    Budget budget({.steps_per_shot = steps});
    const auto result = ComputeIntercept(*Scene::Create(c.world), c.query, &budget);
    ASSERT_TRUE(result.ok());
    ASSERT_THAT(result->outcome, ::testing::AnyOf(Outcome::kHit, Outcome::kNotConverged)) << steps;
    given_up += result->outcome == Outcome::kNotConverged;
    for (const Solution& shot : result->solutions) ExpectSound(c, shot, 1e-6);
    if (result->solutions.size() == 1) {
      EXPECT_THAT(result->warnings, ::testing::Contains(HasSubstr("later shots")));
    }
  }
  EXPECT_GT(given_up, 3);
}

TEST(Drag, WithNoGravityEndsItsSearch) {
  for (const Engine engine : {Engine::kContinuous, Engine::kBox2D2}) {
    for (const double speed : {0.0, 4.0, -4.0, 40.0}) {
      Case c = Aim(FixedSpeed{30}, {40, 0, 10}, {speed, 0, 0});
      c.world = {.gravity = Vec3{}, .engine = engine, .time_step = 0.02};
      c.query.projectile.quadratic_drag = 0.01;
      const AimResult result = c.Solve();
      EXPECT_EQ(result.outcome, speed < 30 ? Outcome::kHit : Outcome::kOutOfReach);
      EXPECT_THAT(result.warnings, ::testing::Not(::testing::Contains(HasSubstr("budget"))));
      for (const Solution& shot : result.solutions) ExpectSound(c, shot, 1e-6);
    }
  }
}

TEST(FreeModes, NoLobIsHighEnoughToPassThroughARoof) {
  for (const Launch mode :
       {Launch{LeastSpeed{}}, {SpeedRange{0, 300}}, {SpeedRange{0, 1e9}}, {FixedSpeed{800}}}) {
    for (const double drag : {0.0, 0.002}) {
      // No budget is enough to simulate every speed up to 1e9.
      const auto* range = std::get_if<SpeedRange>(&mode);
      if (drag > 0 && range != nullptr && range->max_speed == 1e9) continue;
      Case c = Aim(mode, {30, 2.95, 0});
      c.query.shooter.position = {0, 4, 0};
      c.query.projectile.quadratic_drag = drag;
      for (const Obstacle& roof : {Obstacle{"slab", Box{{30, 3, 0}, {500, 0.02, 500}}},
                                   {"floor", Plane{{0, 3, 0}, {0, 1, 0}}}}) {
        c.world.obstacles = {roof};
        const AimResult result = c.Solve();
        EXPECT_EQ(result.outcome, Outcome::kBlocked) << mode.index() << roof.name << drag;
        EXPECT_FALSE(result.required_speed);
      }
    }
  }
}

TEST(Spin, WithNoDragEveryModeFindsAnEasyThrowCheaply) {
  for (const Vec3 spin : {Vec3{10, 10, 5}, {0, 20, 5}, {0, 20, 0}, {0, 0, 20}}) {
    for (const Launch mode : {Launch{LeastSpeed{}},
                              {LateralLaunch{20}},
                              {FixedApex{3}},
                              {FixedPitch{30}},
                              {FixedSpeed{25}}}) {
      Case c = Aim(mode, {20, 0, 10});
      c.query.projectile.spin = spin;
      c.query.projectile.magnus = 0.005;
      Budget budget({.steps_per_shot = 400'000});
      const auto result = ComputeIntercept(*Scene::Create(c.world), c.query, &budget);
      ASSERT_EQ(result->outcome, Outcome::kHit) << mode.index();
      EXPECT_THAT(result->warnings, ::testing::IsEmpty()) << mode.index();
      ExpectSound(c, result->solutions[0], 1e-6);
    }
  }
}

TEST(Drag, AShotPastItsLimitsInAWindIsNamedSo) {
  Case c = Aim(LateralLaunch{23.4, {}, 5.5}, {-6.4, 1.4, 1.4});
  c.world = {.wind = {4.5, 0, -1.3}, .engine = Engine::kJolt, .time_step = 0.02};
  c.query.projectile.quadratic_drag = 0.005;
  c.query.shooter.max_speed = 28;
  EXPECT_EQ(c.Solve().outcome, Outcome::kOutOfLimits);
}

TEST(Launcher, TheSpeedRequiredOfATurretHits) {
  Case c = Aim(FixedSpeed{10}, {0, 0, 30}, {0, 0, 2});
  c.query.shooter.turret = {Vec3{1, 0, 0}, 90, 45};
  const double required = c.Solve().required_speed.value_or(1);
  c.query.projectile.launch = FixedSpeed{required};
  EXPECT_EQ(c.Solve().outcome, Outcome::kHit);
  c.query.projectile.launch = FixedSpeed{required * (1 - 1e-5)};
  EXPECT_EQ(c.Solve().outcome, Outcome::kOutOfReach);
}

TEST(Launcher, NoLobIsHighEnoughToReachBehindItsYawLimits) {
  for (const Launch launch : {Launch{LeastSpeed{}},
                              {SpeedRange{1, 1e12}},
                              {FixedSpeed{30}},
                              {FixedSpeed{1e9}},
                              {FixedFlightTime{1e8}}}) {
    for (const Vec3 velocity : {Vec3{}, Vec3{0, 1, 0}}) {
      Case c = Aim(launch, {5, 0, -20}, velocity);
      c.query.shooter.facing = Vec3{0, 0, 1};
      c.query.shooter.yaw_limits = YawLimits{.half_width_degrees = 45};
      const AimResult behind = c.Solve();
      EXPECT_EQ(behind.outcome, Outcome::kOutOfLimits);
      EXPECT_EQ(behind.required_speed, std::nullopt);
      c.query.target.position = {0, 20, 0};  // Overhead, any yaw will do.
      EXPECT_EQ(c.Solve().outcome, Outcome::kHit);
    }
  }
}

TEST(Launcher, AtPointBlankTheAdviceIsToShoot) {
  Case c = Aim(FixedSpeed{30}, {0.1, 0, 0});
  c.query.shooter.barrel_length = 1;
  c.query.advice.emplace();
  EXPECT_EQ(c.Solve().advice->verdict, Verdict::kShoot);
}

}  // namespace
}  // namespace deadeye::testing
