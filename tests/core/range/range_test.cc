#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "tests/core/range/landing.h"
#include "tests/core/support/dice.h"

namespace deadeye::testing {
namespace {

const Projectile kStone{.launch = FixedSpeed{20}};

double VacuumRange(double speed, double height, double pitch_degrees) {
  const double climb = speed * std::sin(pitch_degrees / kRadian);
  return speed * std::cos(pitch_degrees / kRadian) *
         (climb + std::sqrt(climb * climb + 2 * kGravity * height)) / kGravity;
}

TEST(Range, FromAHeightTheBestPitchIsBelow45) {
  const RangeResult result = Range({}, {.projectile = kStone, .height = 50});
  EXPECT_EQ(result.outcome, Outcome::kHit);
  EXPECT_NEAR(result.range, 75.76311590647, 1e-10);
  EXPECT_NEAR(result.pitch_degrees, 28.28855751975, 1e-10);
  EXPECT_NEAR(Distance(result.landing_position, {0, -50, result.range}), 0, 1e-12);
  EXPECT_NEAR(result.flight_time * 20 * std::cos(result.pitch_degrees / kRadian), result.range,
              1e-12);
  EXPECT_TRUE(result.warnings.empty());
}

TEST(Range, TheSearchFindsTheClosedFormAtEveryScale) {
  Dice dice(1);
  for (int i = 0; i < 100; ++i) {
    const double speed = std::pow(10, dice.Between(-3, 5));
    const double height = speed * speed / kGravity * dice.Between(-0.499, 3);
    const RangeQuery query{.projectile = {.launch = FixedSpeed{speed}}, .height = height};
    const RangeResult closed = Range({}, query);
    // A cap that is never reached rules out the closed form.
    const RangeResult searched = Range({.speed_cap = 1e12}, query);
    EXPECT_NEAR(searched.range, closed.range, 1e-12 * closed.range) << speed << " " << height;
    EXPECT_NEAR(searched.pitch_degrees, closed.pitch_degrees, 1e-5);
  }
}

TEST(Range, AtAGivenPitchItFollowsTheParabola) {
  for (const auto& [height, pitch] : {std::pair{0, 30}, {10, -20}, {10, 0}, {-5, 70}, {3, 90}}) {
    const RangeResult result =
        Range({}, {.projectile = kStone, .height = 1.0 * height, .pitch_degrees = pitch});
    EXPECT_EQ(result.outcome, Outcome::kHit);
    EXPECT_EQ(result.pitch_degrees, pitch);
    EXPECT_NEAR(result.range, VacuumRange(20, height, pitch), 1e-12);
  }
}

TEST(Range, APlaneTooHighIsOutOfReach) {
  EXPECT_EQ(Range({}, {.projectile = kStone, .height = -20.4}).outcome, Outcome::kOutOfReach);
  EXPECT_EQ(Range({}, {.projectile = kStone, .height = -20.38}).outcome, Outcome::kHit);
  EXPECT_EQ(Range({}, {.projectile = kStone, .height = -10, .pitch_degrees = 30}).outcome,
            Outcome::kOutOfReach);
}

TEST(Range, PitchLimitsMoveTheBestPitch) {
  const RangeResult result =
      Range({}, {.projectile = kStone, .shooter = {.max_pitch_degrees = 20}});
  EXPECT_NEAR(result.pitch_degrees, 20, 1e-9);
  EXPECT_NEAR(result.range, VacuumRange(20, 0, 20), 1e-9);
}

TEST(Range, AShotThatBreaksALimitIsOutOfLimits) {
  const std::vector<RangeQuery> queries{
      {.projectile = kStone, .shooter = {.max_speed = 19}},
      {.projectile = kStone, .pitch_degrees = 10, .shooter = {.min_pitch_degrees = 45}},
      {.projectile = kStone, .height = -10, .shooter = {.max_pitch_degrees = 30}},
      {.projectile = kStone,
       .yaw_degrees = 90,
       .shooter = {.facing = Vec3{0, 0, 1}, .yaw_limits = YawLimits{0, 30}}},
      {.projectile = {.launch = SpeedRange{5, 30}}, .height = -10, .shooter = {.max_speed = 10}},
  };
  for (const RangeQuery& query : queries) {
    EXPECT_EQ(Range({}, query).outcome, Outcome::kOutOfLimits) << &query - queries.data();
  }
  EXPECT_EQ(Range({.speed_cap = 25}, {.projectile = kStone, .height = 50}).outcome,
            Outcome::kOutOfLimits);
}

TEST(Range, ASpeedRangeFiresAsHardAsItMay) {
  const Projectile bow{.launch = SpeedRange{5, 30}};
  EXPECT_NEAR(Range({}, {.projectile = bow}).range, 900 / kGravity, 1e-12);
  EXPECT_NEAR(Range({}, {.projectile = bow, .shooter = {.max_speed = 20}}).range, 400 / kGravity,
              1e-12);
  // It lands at the cap, so it leaves at sqrt(25^2 - 2 g h).
  EXPECT_NEAR(Range({.speed_cap = 25}, {.projectile = bow, .height = 10}).range,
              std::sqrt(625 - 20 * kGravity) * 25 / kGravity, 1e-8);
}

TEST(Range, OnlyShotsThatLandInTimeCount) {
  // Uphill, the pitches that get there and come down in time span a tenth of a degree.
  for (const auto& [height, time] : {std::pair{0.0, 2.0}, {-10.0, 1.48}}) {
    const RangeResult result = Range(
        {}, {.projectile = {.launch = FixedSpeed{20}, .max_flight_time = time}, .height = height});
    const double climb = kGravity * time / 2 - height / time;
    EXPECT_NEAR(result.range, std::sqrt(400 - climb * climb) * time, 1e-8);
  }
}

TEST(Range, WithNoGravityItIsWhatTheTimeAllows) {
  const Projectile bullet{.launch = FixedSpeed{20}, .max_flight_time = 3};
  const RangeResult space = Range({.gravity = Vec3{}}, {.projectile = bullet});
  EXPECT_EQ(space.range, 60);
  EXPECT_EQ(space.pitch_degrees, 0);
  const RangeResult above =
      Range({.view = View::kTopDown}, {.projectile = bullet, .yaw_degrees = 90});
  EXPECT_EQ(above.range, 60);
  EXPECT_EQ(above.landing_position, (Vec3{0, 60, 0}));
}

TEST(Range, ASideViewWithYDownStaysInItsPlane) {
  const RangeResult result = Range({.gravity = Vec3{0, 500, 0}, .view = View::kSide},
                                   {.projectile = {.launch = FixedSpeed{300}}, .yaw_degrees = 180});
  EXPECT_NEAR(Distance(result.landing_position, {-180, 0, 0}), 0, 1e-12);
  EXPECT_EQ(result.landing_position.z, 0);
}

TEST(Range, NoPitchFliesFartherUnderAnyFlightAndLauncher) {
  Dice dice(2);
  for (int i = 0; i < 16; ++i) {
    World world{.gravity = Vec3{0, -kGravity, 0}, .wind = dice.InBox(6, 0)};
    RangeQuery query{
        .projectile = {.launch = FixedSpeed{25}, .linear_damping = dice.Between(0, 0.4)},
        .height = dice.Between(2, 20),
        .yaw_degrees = dice.Between(-180, 180),
        .shooter = {.position = dice.InBox(50, 50),
                    .velocity = dice.InBox(5, 1),
                    .velocity_inheritance = 0.7,
                    .launch_delay = 0.3,
                    .barrel_length = dice.Between(0, 1.5)}};
    if (i & 1) query.projectile.quadratic_drag = dice.Between(0.001, 0.02);
    if (i & 2) {
      world.engine = i & 4 ? Engine::kBullet : Engine::kExplicitEuler;
      world.time_step = 1.0 / 30;
    }
    if (i & 8) {
      query.projectile.spin = dice.InBox(10, 10);
      query.projectile.magnus = 0.01;
    }
    const RangeResult result = Range(world, query);
    const auto landing = [&](double pitch) {
      return ReferenceLanding(world, query, Pointing(query.yaw_degrees, pitch), 25);
    };
    const auto reach = [&](double pitch) {
      return Dot(landing(pitch) - query.shooter.position, Pointing(query.yaw_degrees, 0));
    };
    EXPECT_LT(Distance(result.landing_position, landing(result.pitch_degrees)), 1e-4) << i;
    EXPECT_NEAR(result.range, reach(result.pitch_degrees), 1e-4) << i;
    for (const double off : {-20.0, -5.0, -0.3, 0.3, 5.0, 20.0}) {
      EXPECT_LT(reach(result.pitch_degrees + off), result.range + 1e-4) << i;
    }
  }
}

TEST(Range, TheFarthestShotJustClearsAWall) {
  // Its near top edge is 5 away and 8 up: tan(pitch) = (s^2 - sqrt(s^4 - g (g x^2 + 2 y s^2))) / g
  // x.
  const World world{.obstacles = {{"wall", Box{{0, 4, 5.5}, {50, 4, 0.5}}}}};
  const double root = std::sqrt(160'000 - kGravity * (25 * kGravity + 6400));
  const double pitch = std::atan((400 - root) / (5 * kGravity)) * kRadian;
  const RangeResult result = Range(world, {.projectile = kStone});
  EXPECT_NEAR(result.pitch_degrees, pitch, 1e-5);
  EXPECT_NEAR(result.range, VacuumRange(20, 0, pitch), 1e-4);
  EXPECT_NEAR(Range(world, {.projectile = kStone, .pitch_degrees = 45}).range, 5, 1e-6);
}

TEST(Range, WithNoHeightShotsFallToTheWorldsOwnGround) {
  const HeightField flat{
      .origin = {-200, -50, -200}, .cell_size = 400, .columns = 2, .heights = {0, 0, 0, 0}};
  for (const Obstacle& ground : {Obstacle{"", flat}, Obstacle{"", Plane{{0, -50, 0}, {0, 2, 0}}}}) {
    const World world{.obstacles = {ground}};
    EXPECT_NEAR(Range(world, {.projectile = kStone}).range, 75.76311590647, 1e-6);
    EXPECT_NEAR(Range(world, {.projectile = kStone, .height = 10}).landing_position.y, -10, 1e-9);
  }
}

TEST(Range, AnExhaustedBudgetClaimsNothing) {
  const RangeQuery query{.projectile = {.launch = FixedSpeed{20}, .quadratic_drag = 0.01},
                         .danger_zone_bearings = 8};
  Budget small_share({.steps_per_shot = 500});
  const auto result = ComputeRange({}, query, &small_share);
  ASSERT_TRUE(result.ok());
  EXPECT_EQ(result->outcome, Outcome::kNotConverged);
  EXPECT_TRUE(result->danger_zone.empty());
  Budget small_call({.steps_per_call = 500});
  EXPECT_EQ(ComputeRange({}, query, &small_call).status().code(),
            absl::StatusCode::kResourceExhausted);
}

TEST(Range, BadInputNamesItsField) {
  struct Case {
    std::string path;
    RangeQuery query;
    World world;
  };
  for (const auto& [path, query, world] : std::vector<Case>{
           {"projectile.launch", {}},
           {"projectile.speed", {.projectile = {.launch = FixedSpeed{0}}}},
           {"projectile.lateral", {.projectile = {.launch = LateralLaunch{5}}}},
           {"projectile.least_speed", {.projectile = {.launch = LeastSpeed{}}}},
           {"projectile.max_flight_time", {.projectile = kStone}, {.gravity = Vec3{}}},
           {"height", {.projectile = kStone, .height = NAN}},
           {"height", {.projectile = kStone, .height = 1}, {.view = View::kTopDown}},
           {"pitch_degrees", {.projectile = kStone, .pitch_degrees = 91}},
           {"yaw_degrees", {.projectile = kStone, .yaw_degrees = 90}, {.view = View::kSide}},
           {"danger_zone_bearings", {.projectile = kStone, .danger_zone_bearings = 361}},
       }) {
    const absl::Status status = ComputeRange(*Scene::Create(world), query).status();
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << path;
    EXPECT_EQ(status.message().substr(0, path.size() + 1), path + ":");
  }
}

TEST(Range, AFieldWithNoEffectEarnsAWarning) {
  const RangeResult result =
      Range({}, {.projectile = {.launch = FixedSpeed{20}, .bounce = Bounce{}}});
  ASSERT_EQ(result.warnings.size(), 1);
  EXPECT_TRUE(result.warnings[0].starts_with("projectile.bounce:"));
}

TEST(Range, ExtremeInputGivesFiniteNumbers) {
  Dice dice(3);
  const auto size = [&] { return std::pow(10, dice.Between(dice.OneIn(8) ? -300 : -12, 12)); };
  const auto maybe = [&] { return dice.OneIn(2) ? size() : 0; };
  for (int i = 0; i < 200; ++i) {
    const World world{.gravity = Vec3{0, -size(), 0}, .wind = {maybe(), 0, 0}};
    const RangeQuery query{.projectile = {.launch = FixedSpeed{size()}, .linear_damping = maybe()},
                           .height = i % 2 ? maybe() : -maybe(),
                           .shooter = {.velocity = {0, 0, maybe()},
                                       .velocity_inheritance = 1,
                                       .barrel_length = maybe()},
                           .danger_zone_bearings = 3};
    const RangeResult result = Range(world, query);
    EXPECT_TRUE(std::isfinite(result.range + result.flight_time + result.pitch_degrees)) << i;
    EXPECT_TRUE(IsFinite(result.landing_position)) << i;
    for (const Reach& reach : result.danger_zone) {
      EXPECT_TRUE(reach.least_reach <= reach.greatest_reach) << i;
      EXPECT_TRUE(IsFinite(reach.nearest_point + reach.farthest_point)) << i;
    }
  }
}

}  // namespace
}  // namespace deadeye::testing
