// Levels, and obstacles that move or are ignored.
#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/src/scene/scene_data.h"
#include "deadeye/core/deadeye.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/core/geometry/shapes.h"
#include "tests/core/support/trials.h"

namespace deadeye {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

TrajectoryResult Fly(const World& world, State launch, const Projectile& projectile = {}) {
  return ComputeTrajectory(Scene::Create(world).value(), {.projectile = projectile,
                                                          .launch_position = launch.position,
                                                          .launch_velocity = launch.velocity})
      .value();
}

Obstacle Ball(const std::string& name, double x) { return {name, Sphere{{x, 0, 0}, 1}}; }

TEST(Moving, EveryShapeIsMetWhereItWillBe) {
  int hits = 0;
  for (int seed = 0; seed < Trials(700); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Obstacle obstacle = shapes::RandomObstacle(dice, seed % shapes::kKinds);
    const Vec3 start = dice.Direction() * 14;
    const Vec3 velocity = (dice.InCube(3) - start) * dice.Between(1, 3);
    const Projectile projectile{.radius = dice.Size(1), .max_flight_time = 3};
    // Seen from the obstacle, it stands still.
    const auto expected = Fly({.obstacles = {obstacle}}, {start, velocity}, projectile).contacts;
    obstacle.velocity = dice.InCube(30);
    const auto contacts =
        Fly({.obstacles = {obstacle}}, {start, velocity + obstacle.velocity}, projectile).contacts;
    ASSERT_EQ(contacts.size(), expected.size());
    if (contacts.empty()) continue;
    ++hits;
    EXPECT_NEAR(contacts[0].time, expected[0].time, 1e-9);
    EXPECT_NEAR(
        Distance(contacts[0].point, expected[0].point + obstacle.velocity * expected[0].time), 0,
        1e-6);
  }
  EXPECT_GT(hits, Trials(300));
}

TEST(Moving, ABallBouncesAndRollsOnALiftAsOnStillGround) {
  for (int seed = 0; seed < Trials(70); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Obstacle deck{"deck", Box{{0, -1, 0}, {40, 1, 40}}};
    if (seed % 2 == 1) deck.shape = Mesh{{-90, 0, -90, 90, 0, -90, 0, 0, 90}, {0, 1, 2}};
    const Projectile grenade{.radius = dice.Size(0.3), .bounce = Bounce{0.5, 0.5, 0.2, 6}};
    const State launch{{0, 2, 0}, dice.InCube(4)};
    const Vec3 still = Fly({.obstacles = {deck}}, launch, grenade).ending.value().position;
    deck.velocity = dice.InCube(3);
    const Ending carried =
        Fly({.obstacles = {deck}}, {launch.position, launch.velocity + deck.velocity}, grenade)
            .ending.value();
    EXPECT_EQ(carried.reason, EndReason::kFuse);
    EXPECT_NEAR(Distance(carried.position, still + deck.velocity * 6), 0, 1e-3);
  }
}

TEST(Moving, ObstaclesMoveOnUntilTheLaunch) {
  const Scene scene = Scene::Create({.gravity = Vec3{},
                                     .obstacles = {{.name = "ally",
                                                    .shape = Sphere{{10, 0, 15}, 1},
                                                    .velocity = {0, 0, -5}}}})
                          .value();
  const auto outcome = [&](double delay) {
    return ComputeFiringSolution(scene, {.projectile = {.launch = FixedSpeed{10}},
                                         .shooter = {.launch_delay = delay},
                                         .target_position = {20, 0, 0}})
        ->outcome;
  };
  EXPECT_EQ(outcome(0), Outcome::kHit);
  EXPECT_EQ(outcome(2), Outcome::kBlocked);
  const auto range =
      ComputeRange(scene, {.projectile = {.launch = FixedSpeed{10}, .max_flight_time = 5},
                           .pitch_degrees = 0,
                           .yaw_degrees = 90,
                           .shooter = {.launch_delay = 2}});
  EXPECT_LT(range.value().range, 10);
  // It walks into the blast, from 20 away.
  const auto blast =
      ComputeIntercept(scene, {.projectile = {.launch = FixedSpeed{4}},
                               .target = {.position = {8, 0, 0}},
                               .advice = AdviceOptions{.allies = {"ally"}, .blast_radius = 5}});
  EXPECT_EQ(blast.value().advice.value().reasons.at(0).obstacle_name, "ally");
}

TEST(Ignoring, EachRowPassesThroughItsOwnBodiesAndNamesItsBlocker) {
  const Level level = Level::Create({.obstacles = {Ball("door", 50), Ball("wall", 70)}}).value();
  const Scene scene = Scene::Create({.gravity = Vec3{},
                                     .obstacles = {Ball("a", 0), Ball("b", 20), Ball("ghost", 10)},
                                     .level = level,
                                     .ignore = {"door", "typo"}})
                          .value();
  const std::vector<double> targets{20, 0, 0, 20, 0, 0, 20, 0, 0, 60, 0, 0, 80, 0, 0, 20, 0, 0};
  const std::vector<int32_t> shooters{0, -1, 0, 0, 0, 5};
  const std::vector<int32_t> bodies{1, 1, -1, 1, 1, 1};
  const VolleyResult result = ComputeVolley(scene, {.projectile = {.launch = FixedSpeed{30}},
                                                    .shooter = {.ignore = {"ghost"}},
                                                    .target_positions = targets,
                                                    .outputs = {.obstacle_indices = true},
                                                    .shooter_obstacles = shooters,
                                                    .target_obstacles = bodies})
                                  .value();
  using enum Outcome;
  EXPECT_THAT(result.outcomes, ElementsAre(kHit, kBlocked, kBlocked, kHit, kBlocked, kInvalid));
  EXPECT_THAT(result.obstacle_indices, ElementsAre(-1, 0, 1, -1, 4, -1));
  EXPECT_THAT(result.row_errors, ElementsAre(StartsWith("shooter_obstacles[5]: is 5")));
  EXPECT_THAT(result.warnings, ElementsAre(StartsWith("world.ignore[1]: has no effect")));
}

TEST(Ignoring, ADoorTakesThePlaceOfTheLevelsOwn) {
  const Level level = Level::Create({.obstacles = {Ball("door", 10)}}).value();
  const World moved{
      .gravity = Vec3{}, .obstacles = {Ball("door", 15)}, .level = level, .ignore = {"door"}};
  const World stored{.gravity = Vec3{}, .level = Level::Create(moved).value()};
  for (const World& world : {moved, stored}) {
    const AimResult result =
        ComputeIntercept(Scene::Create(world).value(), {.projectile = {.launch = FixedSpeed{30}},
                                                        .target = {.position = {20, 0, 0}}})
            .value();
    EXPECT_GT(result.rejected_shots.at(0).contact.value().point.x, 12);
  }
}

TEST(Ignoring, TerrainThatIsGoneIsNoGround) {
  const Scene scene =
      Scene::Create({.obstacles = {{"hill", HeightField{{}, 1, 2, {0, 0, 0, 0}}}}}).value();
  const RangeQuery query{.projectile = {.launch = FixedSpeed{20}},
                         .shooter = {.position = {0, 10, 0}, .ignore = {"hill"}}};
  EXPECT_NEAR(ComputeRange(scene, query).value().range, 20 * 20 / 9.81, 1e-6);
}

TEST(Level, RefusesAWorldWithOtherAxes) {
  const Level level = Level::Create({.up = Vec3{0, 0, 1}, .obstacles = {Ball("", 5)}}).value();
  const auto problem = [&](World world) {
    world.level = level;
    return std::string(Scene::Create(world).status().message());
  };
  EXPECT_EQ(problem({.gravity = Vec3{0, 0, -800}}), "");
  EXPECT_EQ(problem({}), "world.up: is (0, 1, 0); must be the level's, which is (0, 0, 1)");
  EXPECT_THAT(problem({.gravity = Vec3{0, 0, -1}, .forward = Vec3{0, 1, 0}}),
              StartsWith("world.forward:"));
  EXPECT_THAT(problem({.view = View::kTopDown}), StartsWith("world.view:"));
}

TEST(Level, AddedToOneObstacleAtATimeKeepsItsNumbersAndFewLayers) {
  Level level;
  constexpr int kCount = 200;
  for (int i = 0; i < kCount; ++i) {
    const double x = 10.0 * i;
    Obstacle obstacle = Ball(std::to_string(i), x);
    if (i % 3 == 1) obstacle.shape = Mesh{{x - 1, 1, -1, x + 1, 1, -1, x, 1, 1}, {0, 1, 2}};
    if (i % 3 == 2) obstacle.shape = HeightField{{x - 1, 0, -1}, 2, 2, {1, 1, 1, 1}};
    World world{.obstacles = {obstacle}, .level = level};
    if (i == 50) world.ignore = {"7"};
    level = Level::Create(world).value();
  }
  EXPECT_LE(level.data()->obstacles().layers().size(), 8);
  for (int i = 0; i < kCount; ++i) {
    const auto contacts = Fly({.level = level}, {{10.0 * i, 5, 0}, {}}).contacts;
    ASSERT_EQ(contacts.size(), i == 7 ? 0 : 1);
    if (i == 7) continue;
    EXPECT_EQ(contacts[0].obstacle_name, std::to_string(i));
    EXPECT_EQ(contacts[0].obstacle_index, kCount - 1 - i);
    EXPECT_NEAR(contacts[0].point.y, 1, 1e-9);
  }
}

TEST(Level, PatchesGiveTheGroundOfTheirHeightsAndLeaveTheOldLevel) {
  for (const int columns : {2, 33, 34, 300}) {
    Dice dice(columns);
    constexpr int kRows = 270;
    HeightField field = shapes::Hills(dice, columns, kRows, 1, 3);
    const HeightField original = field;
    const Level first = Level::Create({.obstacles = {{"ground", field}}}).value();
    Level level = first;
    for (int i = 0; i < 40; ++i) {
      HeightPatch patch{"ground", dice.Below(kRows), dice.Below(columns)};
      patch.columns = 1 + dice.Below(std::min(40, columns - patch.column));
      for (int row = patch.row; row < std::min(kRows, patch.row + 1 + i); ++row) {
        for (int column = patch.column; column < patch.column + patch.columns; ++column) {
          patch.heights.push_back(field.heights[row * columns + column] = dice.Between(-20, 20));
        }
      }
      level = Level::Create({.level = level}, {&patch, 1}).value();
    }
    for (int i = 0; i < Trials(500); ++i) {
      const Vec3 above = dice.InBox((columns - 1) / 2.0, 0, (kRows - 1) / 2.0) + Vec3{0, 30, 0};
      EXPECT_NEAR(Fly({.level = level}, {above, {}}).contacts.at(0).point.y,
                  shapes::GroundHeight(field, above), 1e-8);
      EXPECT_NEAR(Fly({.level = first}, {above, {}}).contacts.at(0).point.y,
                  shapes::GroundHeight(original, above), 1e-8);
      // Across many tiles, it meets the surface and nothing before it.
      const TrajectoryResult shot =
          Fly({.level = level}, {above, dice.InBox(columns > 2 ? 40 : 0, 9, 40)});
      const double end = shot.contacts.empty() ? 5 : shot.contacts[0].time;
      const Vec3 velocity = shot.contacts.empty() ? Vec3{} : shot.contacts[0].velocity;
      for (int k = 0; k <= 100 && !shot.contacts.empty(); ++k) {
        const double before = end * k / 100;
        const Vec3 at = shot.contacts[0].position - velocity * before +
                        Vec3{0, -9.81 / 2, 0} * (before * before);
        ASSERT_GT(at.y, shapes::GroundHeight(field, at) - 1e-7);
      }
    }
  }
}

}  // namespace
}  // namespace deadeye
