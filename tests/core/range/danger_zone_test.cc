#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "tests/core/range/landing.h"
#include "tests/core/support/dice.h"

namespace deadeye::testing {
namespace {

const Projectile kStone{.launch = FixedSpeed{20}};
constexpr double kLevelRange = 400 / kGravity;

using Grid = std::vector<std::vector<Vec3>>;

// Landings at aims spread evenly over the launcher's limits, for a shooter who faces +Z.
Grid LandingGrid(const World& world, const RangeQuery& query, double speed, int yaws, int pitches) {
  const YawLimits sector = query.shooter.yaw_limits.value_or(YawLimits{0, 180});
  Grid grid(yaws + 1);
  for (int i = 0; i <= yaws; ++i) {
    const double yaw = sector.center_degrees + sector.half_width_degrees * (2.0 * i / yaws - 1);
    for (int j = 0; j <= pitches; ++j) {
      const double pitch =
          std::lerp(query.shooter.min_pitch_degrees.value_or(-90),
                    query.shooter.max_pitch_degrees.value_or(90), 1.0 * j / pitches);
      grid[i].push_back(ReferenceLanding(world, query, Pointing(yaw, pitch), speed));
    }
  }
  return grid;
}

// Where the lines of a grid cross a bearing from the origin.
std::vector<double> Crossings(const Grid& grid, double bearing) {
  const Vec3 along = Pointing(bearing, 0);
  const Vec3 across = Pointing(bearing + 90, 0);
  std::vector<double> reaches;
  const auto cross = [&](Vec3 a, Vec3 b) {
    if ((Dot(a, across) < 0) == (Dot(b, across) < 0)) return;
    const double reach = Dot(Lerp(a, b, Dot(a, across) / Dot(a - b, across)), along);
    if (reach > 0) reaches.push_back(reach);
  };
  for (size_t i = 0; i < grid.size(); ++i) {
    for (size_t j = 0; j < grid[i].size(); ++j) {
      if (i > 0) cross(grid[i - 1][j], grid[i][j]);
      if (j > 0) cross(grid[i][j - 1], grid[i][j]);
    }
  }
  return reaches;
}

TEST(DangerZone, InCalmAirItIsADisc) {
  for (const int bearings : {1, 7, 12}) {
    const auto zone =
        Range({}, {.projectile = kStone, .danger_zone_bearings = bearings}).danger_zone;
    ASSERT_EQ(zone.size(), bearings);
    for (int i = 0; i < bearings; ++i) {
      EXPECT_DOUBLE_EQ(zone[i].bearing_degrees, 360.0 * i / bearings);
      EXPECT_EQ(zone[i].least_reach, 0);
      EXPECT_NEAR(zone[i].greatest_reach, kLevelRange, 1e-9);
      EXPECT_LT(Distance(zone[i].farthest_point, Pointing(360.0 * i / bearings, 0) * kLevelRange),
                1e-9);
    }
  }
}

TEST(DangerZone, AMortarCoversASectorOfARing) {
  const auto zone = Range({}, {.projectile = {.launch = SpeedRange{10, 20}},
                               .shooter = {.min_pitch_degrees = 50,
                                           .max_pitch_degrees = 80,
                                           .yaw_limits = YawLimits{90, 45}},
                               .danger_zone_bearings = 8})
                        .danger_zone;
  ASSERT_EQ(zone.size(), 3);
  for (size_t i = 0; i < zone.size(); ++i) {
    EXPECT_EQ(zone[i].bearing_degrees, 45 * (i + 1));
    EXPECT_NEAR(zone[i].least_reach, kLevelRange / 4 * std::sin(160 / kRadian), 1e-7);
    EXPECT_NEAR(zone[i].greatest_reach, kLevelRange * std::sin(100 / kRadian), 1e-7);
  }
}

TEST(DangerZone, AShotStraightUpDoesNotEndangerEveryBearing) {
  const RangeQuery query{
      .projectile = kStone, .shooter = {.yaw_limits = YawLimits{0, 0}}, .danger_zone_bearings = 8};
  const auto zone = Range({}, query).danger_zone;
  ASSERT_EQ(zone.size(), 1);
  EXPECT_NEAR(zone[0].greatest_reach, kLevelRange, 1e-9);
}

TEST(DangerZone, InheritedVelocityMatchesItsClosedForm) {
  const Vec3 velocity{9, 0, 6};
  const auto zone = Range({}, {.projectile = kStone,
                               .shooter = {.velocity = velocity, .velocity_inheritance = 1},
                               .danger_zone_bearings = 24})
                        .danger_zone;
  ASSERT_EQ(zone.size(), 24);
  for (const Reach& reach : zone) {
    // Cancelling the drift leaves a speed s in the plane; maximise (u + s cos) 2 s sin / g.
    const double u = Dot(velocity, Pointing(reach.bearing_degrees, 0));
    const double s = std::sqrt(400 - Dot(velocity, velocity) + u * u);
    const double cosine = (std::sqrt(u * u + 8 * s * s) - u) / (4 * s);
    EXPECT_NEAR(reach.greatest_reach,
                (u + s * cosine) * 2 * s * std::sqrt(1 - cosine * cosine) / kGravity, 1e-7);
    EXPECT_EQ(reach.least_reach, 0);
  }
}

TEST(DangerZone, AgreesWithAGridOfAimsInWindAndOnTheMove) {
  Dice dice(4);
  for (int i = 0; i < 12; ++i) {
    const World world{.wind = dice.InBox(12, 0)};
    // A third of the shooters outrun their own shots.
    RangeQuery query{.projectile = {.launch = FixedSpeed{20}, .linear_damping = 0.2},
                     .height = dice.Between(2, 15),
                     .shooter = {.velocity = dice.InBox(i % 3 == 0 ? 30 : 8, 0),
                                 .velocity_inheritance = 1,
                                 .barrel_length = 1,
                                 .min_pitch_degrees = dice.Between(-30, 40)},
                     .danger_zone_bearings = 18};
    query.shooter.max_pitch_degrees =
        i == 5 ? *query.shooter.min_pitch_degrees : dice.Between(45, 85);
    if (i % 2 == 0) query.shooter.yaw_limits = {dice.Between(-180, 180), dice.Between(10, 150)};
    const auto zone = Range(world, query).danger_zone;
    const Grid grid = LandingGrid(world, query, 20, 120, 60);
    for (int bearing = 0; bearing < 360; bearing += 20) {
      SCOPED_TRACE(::testing::Message() << "scene " << i << ", bearing " << bearing);
      const std::vector<double> reaches = Crossings(grid, bearing);
      const auto reach = std::ranges::find(zone, bearing, &Reach::bearing_degrees);
      ASSERT_EQ(reach != zone.end(), !reaches.empty());
      if (reaches.empty()) continue;
      EXPECT_NEAR(reach->greatest_reach, std::ranges::max(reaches), 0.1);
      // The grid has no line through the pivot itself.
      EXPECT_NEAR(reach->least_reach, std::ranges::min(reaches),
                  reach->least_reach == 0 ? 1.5 : 0.1);
      const Vec3 on_bearing = Pointing(bearing, 0) * reach->greatest_reach;
      EXPECT_LT(Distance(reach->farthest_point, on_bearing - Vec3{0, query.height, 0}), 1e-6);
    }
  }
}

TEST(DangerZone, AMiddlingSpeedCanDropAShotOnThePivot) {
  const auto zone = Range({}, {.projectile = {.launch = SpeedRange{2, 20}},
                               .shooter = {.velocity = {5, 0, 0},
                                           .velocity_inheritance = 1,
                                           .min_pitch_degrees = 45,
                                           .max_pitch_degrees = 45},
                               .danger_zone_bearings = 6})
                        .danger_zone;
  ASSERT_EQ(zone.size(), 6);
  for (const Reach& reach : zone) EXPECT_EQ(reach.least_reach, 0);
}

TEST(DangerZone, OnASlopeItMatchesTheClosedForm) {
  const HeightField ramp{
      .origin = {-100, 0, -100}, .cell_size = 200, .columns = 2, .heights = {-30, -30, 30, 30}};
  for (const Obstacle& ground : {Obstacle{"", ramp}, Obstacle{"", Plane{{}, {0, 1, -0.3}}}}) {
    const auto zone =
        Range({.obstacles = {ground}}, {.projectile = kStone, .danger_zone_bearings = 12})
            .danger_zone;
    ASSERT_EQ(zone.size(), 12);
    for (const Reach& reach : zone) {
      const double slope = std::atan(0.3 * std::cos(reach.bearing_degrees / kRadian));
      EXPECT_NEAR(reach.greatest_reach, kLevelRange * std::cos(slope) / (1 + std::sin(slope)),
                  1e-5);
      EXPECT_NEAR(reach.farthest_point.y, 0.3 * reach.farthest_point.z, 1e-5);
    }
  }
}

// Ridges that run along X, so that how a cell is cut into triangles makes no difference.
double RidgeHeight(int row) { return 6 * std::sin(0.9 * (row - 32)) - 2; }

World Ridges() {
  HeightField field{.origin = {-160, 0, -160}, .cell_size = 5, .columns = 65};
  for (int row = 0; row < 65; ++row)
    field.heights.insert(field.heights.end(), 65, RidgeHeight(row));
  return {.obstacles = {{"ridges", field}}};
}

double RidgeGround(Vec3 point) {
  const double row = (point.z + 160) / 5;
  const int below = static_cast<int>(row);
  return std::lerp(RidgeHeight(below), RidgeHeight(below + 1), row - below);
}

TEST(DangerZone, OverRidgesItAgreesWithASweepOfPitches) {
  const RangeQuery query{.projectile = {.launch = FixedSpeed{30}, .linear_damping = 0.1},
                         .shooter = {.min_pitch_degrees = 20, .max_pitch_degrees = 70},
                         .danger_zone_bearings = 10};
  const World world = Ridges();
  const auto zone = Range(world, query).danger_zone;
  ASSERT_EQ(zone.size(), 10);
  for (const Reach& reach : zone) {
    std::vector<double> reaches;
    for (int i = 0; i <= 250; ++i) {
      const Vec3 aim = Pointing(reach.bearing_degrees, 20 + 0.2 * i);
      const Vec3 landing = ReferenceLanding(world, query, aim, 30, RidgeGround, 0.02);
      reaches.push_back(std::hypot(landing.x, landing.z));
    }
    EXPECT_GT(reach.greatest_reach, std::ranges::max(reaches) - 1e-6) << reach.bearing_degrees;
    EXPECT_LT(reach.greatest_reach, std::ranges::max(reaches) + 0.2) << reach.bearing_degrees;
    EXPECT_NEAR(reach.least_reach, std::ranges::min(reaches), 0.2) << reach.bearing_degrees;
  }
}

TEST(DangerZone, EveryDegreeUnderDragOverTerrainFitsTheDefaultBudget) {
  World world = Ridges();
  world.wind = {6, 0, -3};
  const RangeQuery query{.projectile = {.launch = FixedSpeed{40}, .quadratic_drag = 0.005},
                         .danger_zone_bearings = 360};
  const auto zone = Range(world, query).danger_zone;
  ASSERT_EQ(zone.size(), 360);
  for (const Reach& reach : zone) {
    EXPECT_NEAR(reach.farthest_point.y, RidgeGround(reach.farthest_point), 1e-4);
    EXPECT_NEAR(Dot(reach.farthest_point, Pointing(reach.bearing_degrees + 90, 0)), 0, 1e-4);
  }
  EXPECT_GT(zone[90].greatest_reach, zone[270].greatest_reach + 10);
}

TEST(DangerZone, ASideViewHasTwoBearings) {
  const RangeResult result =
      Range({.view = View::kSide}, {.projectile = kStone,
                                    .shooter = {.min_pitch_degrees = 10, .max_pitch_degrees = 31},
                                    .danger_zone_bearings = 36});
  ASSERT_EQ(result.danger_zone.size(), 2);
  EXPECT_EQ(result.warnings.size(), 1);
  const Reach& back = result.danger_zone[1];
  EXPECT_NEAR(back.nearest_point.x, -kLevelRange * std::sin(20 / kRadian), 1e-7);
  EXPECT_NEAR(back.farthest_point.x, -kLevelRange * std::sin(62 / kRadian), 1e-7);
  EXPECT_EQ(back.farthest_point.z, 0);
}

TEST(DangerZone, SeenFromAboveAWallCastsAShadow) {
  const World world{.obstacles = {{"pillar", Sphere{{10, 0, 0}, 2}}}, .view = View::kTopDown};
  const auto zone = Range(world, {.projectile = {.launch = FixedSpeed{20}, .max_flight_time = 2},
                                  .danger_zone_bearings = 4})
                        .danger_zone;
  ASSERT_EQ(zone.size(), 4);
  EXPECT_NEAR(zone[0].greatest_reach, 8, 1e-6);
  EXPECT_NEAR(zone[1].greatest_reach, 40, 1e-9);
}

}  // namespace
}  // namespace deadeye::testing
