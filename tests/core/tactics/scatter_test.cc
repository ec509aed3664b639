#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "tests/core/support/dice.h"
#include "tests/core/support/reference.h"
#include "tests/core/tactics/aiming.h"

namespace deadeye::testing {
namespace {

const Target kRunner{.position = {30, 0, 20}, .velocity = {2, 0, -4}};

InterceptQuery Scattered(Scatter scatter, const Target& target = kRunner,
                         Launch launch = FixedSpeed{30}) {
  return {.projectile = {.launch = launch}, .target = target, .scatter = scatter};
}

// The values come from a second implementation, in Python's exact fractions.
TEST(Scatter, ASeedGivesTheseVeryPointsOnEveryCompiler) {
  struct Pin {
    Distribution distribution;
    uint64_t seed;
    int index;
    Vec3 point;
  };
  for (const auto& [distribution, seed, index, point] : std::vector<Pin>{
           {Distribution::kDisc, 0, 0, {0.1096752816811204, 0, 0.7808525888249278}},
           {Distribution::kDisc, 42, 1, {-0.38299363758414984, 0, 0.8542143339291215}},
           {Distribution::kDisc, UINT64_MAX, 2, {-0.9953944282606244, 0, 0.0677977791056037}},
           {Distribution::kGaussian, 0, 0, {0.1355975073842655, 0, 0.9654104649310195}},
           {Distribution::kGaussian, 42, 1, {-0.21018575454164326, 0, 0.46879025314808526}},
           {Distribution::kGaussian,
            UINT64_MAX,
            2,
            {-0.09573625621843641, 0, 0.006520737274807778}},
       }) {
    InterceptQuery query =
        Scattered({.count = 3, .radius = 1, .distribution = distribution, .seed = seed}, {});
    query.shooter.position = {0, 0, -20};
    EXPECT_EQ(Intercept(query).scattered_shots.at(index).aim_point, point);
  }
}

TEST(Scatter, AConeSpreadsTheAimByAnAngleAtTheSameSpeed) {
  const AimResult result = Intercept(Scattered({.count = 1024, .cone_degrees = 4}));
  const Vec3 aimed = result.solutions.at(0).launch_velocity;
  double inner = 0;
  for (const ScatteredShot& shot : result.scattered_shots) {
    const Vec3 fired = shot.solution.value().launch_velocity;
    const double degrees = std::asin(Norm(Cross(aimed, fired)) / 900) / kRadiansPerDegree;
    ASSERT_NEAR(Norm(fired), 30, 1e-9);
    ASSERT_LE(degrees, 4 + 1e-9);
    inner += degrees < 2 ? 1.0 / 1024 : 0;
  }
  EXPECT_NEAR(inner, 0.25, 0.05);
}

TEST(Scatter, PointsHaveTheAskedSpread) {
  for (const Distribution distribution : {Distribution::kDisc, Distribution::kGaussian}) {
    const bool disc = distribution == Distribution::kDisc;
    Vec3 mean;
    double inside = 0;
    double square = 0;
    constexpr double kCount = 8 * 1024;
    for (uint64_t seed = 0; seed < 8; ++seed) {
      const AimResult result = Intercept(
          Scattered({.count = 1024, .radius = 2, .distribution = distribution, .seed = seed}));
      for (const ScatteredShot& shot : result.scattered_shots) {
        const Vec3 offset = shot.aim_point - result.solutions.at(0).impact_position;
        ASSERT_NEAR(offset.y, 0, 1e-12);
        ASSERT_LE(Norm(offset), disc ? 2 : 14);
        mean += offset / kCount;
        inside += (Norm(offset) < 1) / kCount;
        square += offset.x * offset.x / kCount;
      }
    }
    // Each bound is about four standard errors.
    EXPECT_LT(Norm(mean), disc ? 0.05 : 0.1);
    EXPECT_NEAR(inside, disc ? 0.25 : 1 - std::exp(-0.125), 0.02);
    EXPECT_NEAR(square, disc ? 1 : 4, disc ? 0.05 : 0.25);
  }
}

TEST(Scatter, EachShotLandsOnItsPointAndKnowsItsDistance) {
  for (const Launch& launch :
       std::vector<Launch>{FixedSpeed{30}, LateralLaunch{20, 4}, FixedFlightTime{2}, FixedPitch{50},
                           FixedApex{8}, LeastSpeed{}, SpeedRange{5, 35}}) {
    InterceptQuery query = Scattered({.count = 8, .radius = 3, .seed = 1}, kRunner, launch);
    query.projectile.linear_damping = 0.05;
    query.shooter = {.launch_delay = 0.3, .barrel_length = 1};
    const AimResult result = Intercept(query);
    ASSERT_EQ(result.scattered_shots.size(), 8);
    for (const auto& [outcome, shot, aim_point, target_distance] : result.scattered_shots) {
      ASSERT_EQ(outcome, Outcome::kHit) << launch.index();
      const Vec3 impact =
          ReferenceFlight({}, query.projectile, shot->gravity)
              .Position({shot->launch_position, shot->launch_velocity}, shot->flight_time);
      EXPECT_LT(Distance(impact, aim_point), 1e-8);
      EXPECT_NEAR(target_distance,
                  Distance(impact, ReferencePosition(kRunner, 0.3 + shot->flight_time)), 1e-8);
    }
    query.scatter = Scatter{};
    EXPECT_LT(Intercept(query).scattered_shots.at(0).target_distance, 1e-8) << launch.index();
  }
}

TEST(Scatter, TheLeadShareSlidesFromNowToTheImpact) {
  for (const double share : {0.0, 0.25, 1.0}) {
    const AimResult result = Intercept(Scattered({.lead_share = share}));
    const Vec3 lead = kRunner.velocity * result.solutions.at(0).flight_time;
    EXPECT_LT(Distance(result.scattered_shots.at(0).aim_point, kRunner.position + lead * share),
              1e-12);
  }
}

TEST(Scatter, AcrossTheLineOfFireAndInsideA2DView) {
  for (const View view : {View::k3D, View::kSide, View::kTopDown}) {
    for (const ScatterPlane plane : {ScatterPlane::kGround, ScatterPlane::kAcross}) {
      const Vec3 position{30, 10, view == View::k3D ? 5.0 : 0.0};
      const Vec3 up = view == View::kTopDown ? Vec3{0, 0, 1} : Vec3{0, 1, 0};
      double widest = 0;
      const AimResult result = Intercept(
          Scattered({.count = 64, .radius = 2, .plane = plane}, {position}), {.view = view});
      for (const ScatteredShot& shot : result.scattered_shots) {
        const Vec3 offset = shot.aim_point - position;
        EXPECT_NEAR(Dot(offset, plane == ScatterPlane::kGround ? up : position), 0, 1e-12);
        EXPECT_TRUE(view == View::k3D || shot.solution->launch_velocity.z == 0);
        widest = std::max(widest, Norm(offset));
      }
      EXPECT_NEAR(widest, 1.9, 0.1);
    }
  }
}

TEST(Scatter, APointOutOfReachGetsTheNearestShot) {
  int short_shots = 0;
  const AimResult result = Intercept(Scattered({.count = 32, .radius = 5}, {{0, 0, 91}}));
  for (const auto& [outcome, shot, aim_point, target_distance] : result.scattered_shots) {
    const double beyond = Norm(aim_point) - 900 / 9.81;
    EXPECT_EQ(outcome, beyond > 0 ? Outcome::kOutOfReach : Outcome::kHit);
    ASSERT_TRUE(shot);
    // The edge of reach slopes at 45 degrees there.
    EXPECT_NEAR(shot->miss_distance, std::max(0.0, beyond) / std::sqrt(2), 0.03);
    short_shots += beyond > 0;
  }
  EXPECT_GT(short_shots, 5);
}

TEST(Scatter, ALobOverAWallStaysALob) {
  const World world{.obstacles = {{"wall", Box{{0, 0, 20}, {0.5, 8, 0.5}}}}};
  const AimResult result = Intercept(Scattered({.count = 16, .radius = 5}, {{0, 0, 40}}), world);
  for (const ScatteredShot& shot : result.scattered_shots)
    EXPECT_GT(shot.solution->pitch_degrees, 45);
}

TEST(Scatter, AVolleyRowIsTheSingleCallsShotOfThatNumber) {
  Dice dice(6);
  const Scatter scatter{
      .radius = 3, .distribution = Distribution::kGaussian, .seed = 9, .lead_share = 0.7};
  std::vector<double> positions;
  std::vector<double> velocities;
  std::vector<uint64_t> ids;
  for (int row = 0; row < 30; ++row) {
    positions.insert(positions.end(), {dice.Between(10, 100), dice.Between(-3, 3), 0});
    velocities.insert(velocities.end(), {dice.Between(-4, 4), 0, dice.Between(-4, 4)});
    ids.push_back(dice.Below(8));
  }
  VolleyQuery query{.projectile = {.launch = FixedSpeed{28}},
                    .target_positions = positions,
                    .target_velocities = velocities,
                    .row_ids = ids,
                    .scatter = scatter,
                    .outputs = {.impact_positions = true}};
  const auto volley = ComputeVolley({}, query);
  ASSERT_TRUE(volley.ok());
  const auto at = [](const std::vector<double>& column, size_t row) {
    return Vec3{column[3 * row], column[3 * row + 1], column[3 * row + 2]};
  };
  for (size_t row = 0; row < ids.size(); ++row) {
    InterceptQuery single =
        Scattered(scatter, {at(positions, row), at(velocities, row)}, FixedSpeed{28});
    single.scatter->count = 8;
    const ScatteredShot shot = Intercept(single).scattered_shots.at(ids[row]);
    EXPECT_EQ(volley->outcomes[row], shot.outcome);
    ASSERT_TRUE(shot.solution);
    EXPECT_EQ(at(volley->launch_velocities, row), shot.solution->launch_velocity);
    EXPECT_EQ(at(volley->impact_positions, row), shot.solution->impact_position);
    EXPECT_EQ(volley->target_distances[row], shot.target_distance);
  }

  query.arc = Arc::kLatest;
  const auto lobs = ComputeVolley({}, query);
  for (size_t row = 0; row < ids.size(); ++row) {
    if (positions[3 * row] < 50) {
      EXPECT_GT(lobs->flight_times[row], volley->flight_times[row] + 1);
    }
  }
  query.scatter->count = 2;
  EXPECT_EQ(ComputeVolley({}, query).status().message().substr(0, 14), "scatter.count:");
}

TEST(Scatter, BadOptionsNameTheirField) {
  EXPECT_EQ(RefusedField(Scattered({.count = 1025})), "scatter.count");
  EXPECT_EQ(RefusedField(Scattered({.count = -1})), "scatter.count");
  EXPECT_EQ(RefusedField(Scattered({.radius = -1})), "scatter.radius");
  EXPECT_EQ(RefusedField(Scattered({.lead_share = 1.5})), "scatter.lead_share");
  EXPECT_TRUE(
      WarnsOf(Intercept(Scattered({.lead_share = 0.5}, {{9, 0, 0}})), "scatter.lead_share"));
  EXPECT_TRUE(WarnsOf(Intercept(Scattered({.seed = 3})), "scatter.seed"));
}

}  // namespace
}  // namespace deadeye::testing
