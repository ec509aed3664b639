#include "core/src/collision/bounce/bounce.h"
#include "core/src/scene/scene_data.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "deadeye/core/tactics/trajectory.h"
#include "tests/core/geometry/shapes.h"

namespace deadeye {
namespace {

constexpr double kG = 10;
constexpr double kRadius = 0.1;
constexpr Vec3 kOnFloor{0, kRadius, 0};
const Obstacle kFloor{"floor", Plane{{}, {0, 1, 0}}};

Projectile BallOf(Bounce bounce, Vec3 spin = {}) {
  return {.radius = kRadius, .spin = spin, .bounce = bounce};
}

// The spin of a ball that rolls along X.
Vec3 Rolling(double speed) { return {0, 0, -speed / kRadius}; }

TrajectoryResult Throw(std::vector<Obstacle> obstacles, const Projectile& projectile, State launch,
                       std::vector<double> times = {}, World world = {}) {
  world.obstacles = std::move(obstacles);
  if (world.view != View::kTopDown) world.gravity = {0, -kG, 0};
  return ComputeTrajectory(Scene::Create(std::move(world)).value(),
                           {projectile, launch.position, launch.velocity, {}, std::move(times)})
      .value();
}

Ending RestOf(const TrajectoryResult& result) {
  EXPECT_EQ(result.ending.value().reason, EndReason::kAtRest);
  return *result.ending;
}

// Level floors at height 0, from x = -5 to 35.
std::vector<std::vector<Obstacle>> Floors() {
  std::vector<Obstacle> tiles;
  tiles.reserve(40);
  for (int i = -5; i < 35; ++i) tiles.push_back({"tile", Box{{i + 0.5, -1, 0}, {0.5, 1, 5}}});
  return {{kFloor},
          {{"sheet", Box{{}, {50, 0, 50}}}},
          {{"field", HeightField{{-5, 0, -20}, 1, 41, std::vector<double>(size_t{41} * 41)}}},
          tiles};
}

TEST(Bounce, HeightsAndTimesFormAGeometricSeries) {
  for (const auto& floor : Floors()) {
    for (const double radius : {0.0, kRadius}) {
      for (const double e : {0.3, 0.9}) {
        SCOPED_TRACE(floor[0].name);
        // Dropped from 5, it lands after 1 and peaks again at 1 + e.
        const auto result = Throw(floor, {.radius = radius, .bounce = Bounce{e}},
                                  {{0, 5 + radius, 0}, {}}, {1 + e});
        EXPECT_NEAR(result.points.at(0).position.y, radius + 5 * e * e, 1e-9);
        for (int i = 0; i < 5; ++i) {
          EXPECT_NEAR(result.contacts.at(i).rebound_velocity.y, kG * std::pow(e, i + 1), 1e-8);
        }
        EXPECT_NEAR(RestOf(result).time, (1 + e) / (1 - e), 5e-4 / (1 - e));
        EXPECT_LT(Distance(RestOf(result).position, {0, radius, 0}), 1e-6);
      }
    }
  }
}

TEST(Bounce, FrictionTradesSpeedForSpin) {
  const auto rebound = [](Bounce bounce, Vec3 spin) {
    bounce.fuse_time = 1.1;
    return Throw({kFloor}, BallOf(bounce, spin), {{0, 5.1, 0}, {7, 0, 0}})
        .contacts.at(0)
        .rebound_velocity.x;
  };
  EXPECT_NEAR(rebound({0.5, 1}, {}), 5, 1e-12);
  EXPECT_NEAR(rebound({0.5, 0.1}, {}), 7 - 0.1 * 1.5 * 10, 1e-9);
  EXPECT_NEAR(rebound({0.5, 1}, Rolling(-21)), -1, 1e-12);
  EXPECT_NEAR(rebound({.restitution = 0.5, .friction = 1, .inertia_factor = 1}, {}), 3.5, 1e-12);
}

TEST(Rolling, ASlidingBallRollsOnAtFiveSeventhsAndStopsWhereItShould) {
  for (const auto& floor : Floors()) {
    SCOPED_TRACE(floor[0].name);
    const Ending free =
        Throw(floor, BallOf({0.5, 0.2, 0, 3}), {kOnFloor, {7, 0, 0}}).ending.value();
    EXPECT_EQ(free.reason, EndReason::kFuse);
    EXPECT_NEAR(free.velocity.x, 5, 1e-8);
    EXPECT_NEAR(free.position.x, 6 + 2 * 5, 1e-6);

    const auto slowed = Throw(floor, BallOf({0.5, 0.2, 0.1}), {kOnFloor, {7, 0, 0}});
    EXPECT_NEAR(RestOf(slowed).position.x, 6 + 25 / (2 * 0.1 * kG), 1e-6);
    EXPECT_NEAR(RestOf(slowed).time, 1 + 5, 1e-5);
    EXPECT_TRUE(slowed.contacts.empty());
  }
}

TEST(Rolling, APointSlidesToRest) {
  for (const auto& floor : Floors()) {
    SCOPED_TRACE(floor[0].name);
    const Ending rest = RestOf(Throw(floor, {.bounce = Bounce{0.5, 0.25}}, {{}, {8, 0, 0.6}}));
    EXPECT_LT(Distance(rest.position, Vec3{8, 0, 0.6} * (std::hypot(8, 0.6) / (2 * 0.25 * kG))),
              1e-6);
  }
}

TEST(Rolling, ABallThatStartsSunkInTheFloorIsLiftedOntoIt) {
  const Ending rest = RestOf(Throw({kFloor}, BallOf({0.5, 1, 0.1}, Rolling(4)), {{}, {4, 0, 0}}));
  EXPECT_LT(Distance(rest.position, {8, kRadius, 0}), 1e-6);
  EXPECT_EQ(Throw({kFloor}, BallOf({0.5}), {{0, -1, 0}, {4, 0, 0}}).ending.value().reason,
            EndReason::kObstacle);
}

TEST(Rolling, OnASlopeItRollsSlipsOrHolds) {
  const Vec3 normal{0.6, 0.8, 0};
  const auto speed = [&](double friction, double resistance) {
    return Norm(Throw({{"", Plane{{}, normal}}}, BallOf({0, friction, resistance, 2}),
                      {normal * kRadius, {}})
                    .ending.value()
                    .velocity);
  };
  EXPECT_NEAR(speed(1, 0), 2 * 6 * 5 / 7.0, 1e-9);
  EXPECT_NEAR(speed(1, 0.1), 2 * (6 * 5 / 7.0 - 0.8), 1e-9);
  EXPECT_NEAR(speed(0.1, 0), 2 * (6 - 0.8), 1e-9);
  EXPECT_EQ(speed(1, 0.6), 0);
}

TEST(Rolling, DragAloneStopsItUnderEveryLaw) {
  for (const Engine engine : {Engine::kContinuous, Engine::kGodot3In3D, Engine::kExplicitEuler}) {
    const Projectile puck{.linear_damping = 0.5, .radius = kRadius, .bounce = Bounce{}};
    EXPECT_NEAR(
        RestOf(Throw({kFloor}, puck, {kOnFloor, {4, 0, 0}}, {}, {.engine = engine})).position.x, 8,
        engine == Engine::kContinuous ? 2e-3 : 0.05);
  }
  const Projectile light{.quadratic_drag = 0.1, .bounce = Bounce{0, 0.2}};
  EXPECT_NEAR(RestOf(Throw({kFloor}, light, {{}, {10, 0, 0}})).position.x,
              std::log(1 + 10 / 2.0) / 0.2, 2e-3);
}

TEST(Rolling, FliesOffAnEdge) {
  for (const double radius : {0.0, kRadius}) {
    const auto result = Throw({kFloor, {"table", Box{{0, 2.5, 0}, {3, 2.5, 3}}}},
                              {.radius = radius, .bounce = Bounce{.fuse_time = 3}},
                              {{0, 5 + radius, 0}, {2, 0, 0}});
    ASSERT_EQ(result.contacts.size(), 1);
    EXPECT_NEAR(result.contacts[0].position.x, 5, 1e-3);
  }
}

TEST(Rolling, LeavesADomeWhereTheTextbookSays) {
  // It leaves at cos = 2/3 if it slides, and then keeps its speed over the ground.
  const auto result =
      Throw({kFloor, {"dome", Sphere{{0, 5, 0}, 1.9}}}, BallOf({}), {{0, 7, 0}, {0.001, 0, 0}});
  ASSERT_EQ(result.contacts.size(), 1);
  EXPECT_NEAR(result.contacts[0].velocity.x, std::sqrt(kG * 2 * 2 / 3) * 2 / 3, 1e-4);
}

TEST(Rolling, FallsIntoAPitBetweenLevelGround) {
  std::vector<double> profile(200);
  profile[150] = profile[151] = profile[152] = -3;
  const Ending rest = RestOf(Throw({{"", HeightField{{-1, 0, 0}, 1, 1, profile}}},
                                   BallOf({0, 1, 0.001}, Rolling(2)), {kOnFloor, {2, 0, 0}}, {},
                                   {.view = View::kSide}));
  EXPECT_NEAR(rest.position.x, 150, 1);
  EXPECT_NEAR(rest.position.y, kRadius - 3, 1e-6);
}

TEST(Rolling, SettlesInACorner) {
  const std::vector<Obstacle> funnel{
      {"", Plane{{}, {1, 2, 0}}}, {"", Plane{{}, {-1, 2, 1}}}, {"", Plane{{}, {-1, 2, -1}}}};
  for (const double radius : {0.0, kRadius}) {
    for (const double friction : {0.0, 0.1}) {
      SCOPED_TRACE(testing::Message() << radius << " " << friction);
      const Ending rest = RestOf(Throw(funnel, {.radius = radius, .bounce = Bounce{0.5, friction}},
                                       {{1, 5, 2}, {3, 0, 1}}));
      for (const Obstacle& side : funnel)
        EXPECT_NEAR(shapes::DistanceTo(side, rest.position), radius, 1e-6);
    }
  }
}

TEST(Bounce, BanksOffWallsSeenFromAboveUntilDragStopsIt) {
  const Projectile puck{.linear_damping = 1, .radius = 1, .bounce = Bounce{1}};
  const auto result = Throw({{"", Plane{{5, 0, 0}, {-1, 0, 0}}}}, puck, {{}, {10, 3, 0}}, {},
                            {.view = View::kTopDown});
  EXPECT_LT(Distance(RestOf(result).position, {-2, 3, 0}), 1e-5);
}

TEST(Bounce, AFuseOutlastsRest) {
  const auto result = Throw({kFloor}, BallOf({.fuse_time = 9}), {{0, 1, 0}, {}}, {5, 20});
  EXPECT_EQ(result.ending.value().reason, EndReason::kFuse);
  EXPECT_EQ(result.ending->time, 9);
  EXPECT_EQ(result.points.at(0).position, result.points.at(1).position);
}

TEST(Bounce, AlwaysEnds) {
  const auto lossless = Throw({kFloor}, BallOf({1}), {{0, 5.1, 0}, {}});
  EXPECT_EQ(lossless.ending.value().reason, EndReason::kNotConverged);
  EXPECT_NEAR(lossless.contacts.back().rebound_velocity.y, kG, 1e-6);
  EXPECT_FALSE(Throw({kFloor}, BallOf({0.5, 0.5}), {{0, 5, 0}, {1, 0, 0}}).ending);
  EXPECT_FALSE(
      Throw({{"", Plane{{}, {1, 3, 1}}}}, BallOf({0.5, 0.5}), {{0, 5, 0}, {1, 0, 0}}).ending);
  // Explicit Euler gains speed in each hop, more than this ball would lose.
  RestOf(Throw({kFloor}, BallOf({0.95}), {{0, 5, 0}, {}}, {}, {.engine = Engine::kExplicitEuler}));
}

// The same triangles as terrain and as a mesh, on which every hop is flown.
template <typename Height>
std::pair<Scene, Scene> TerrainAndMesh(const Height& height) {
  constexpr int kSide = 161;
  HeightField field{{-80, 0, -80}, 1, kSide, {}};
  Mesh mesh;
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const double x = column - 80;
      const double z = row - 80;
      field.heights.push_back(height(x, z));
      mesh.vertices.insert(mesh.vertices.end(), {x, height(x, z), z});
      if (row == 0 || column == 0) continue;
      const int last = row * kSide + column;
      const int first = last - kSide - 1;
      mesh.indices.insert(mesh.indices.end(), {first, first + 1, last, first, last - 1, last});
    }
  }
  return {Scene::Create({.obstacles = {{"hills", field}}}).value(),
          Scene::Create({.obstacles = {{"hills", mesh}}}).value()};
}

// How far apart the same balls come to rest on the two, in order.
std::vector<double> RestsApart(const std::pair<Scene, Scene>& scenes) {
  Dice dice(1);
  std::vector<double> distances;
  for (int i = 0; i < 41; ++i) {
    const TrajectoryQuery query{BallOf({0.4, 0.5, 0.2}), Vec3{0, 4, 0} + dice.InBox(10, 0),
                                dice.InBox(10, 3)};
    distances.push_back(Distance(RestOf(ComputeTrajectory(scenes.first, query).value()).position,
                                 RestOf(ComputeTrajectory(scenes.second, query).value()).position));
  }
  std::ranges::sort(distances);
  return distances;
}

TEST(Bounce, AnEvenSlopeOfTerrainLosesNoPrecision) {
  const auto slope = TerrainAndMesh([](double x, double z) { return x / 16 - z / 32; });
  EXPECT_LT(RestsApart(slope).back(), 2e-3);
}

// With rolling resistance in the hops that it does not fly, a ball stops over half a metre short.
TEST(Bounce, OnHillsTheHopsThatAreSkippedStillCount) {
  const auto hills = TerrainAndMesh(
      [](double x, double z) { return 2 * std::sin(0.11 * z) * std::cos(0.07 * x); });
  EXPECT_LT(RestsApart(hills)[20], 0.1);
}

std::vector<Obstacle> Yard(Dice& dice) {
  std::vector<Obstacle> yard{{"floor", Plane{{0, -4, 0}, {0, 1, 0}}}};
  for (const Vec3 inward : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}}) {
    yard.push_back({"wall", Plane{inward * -9, inward}});
  }
  for (const int kind : {shapes::kBox, shapes::kSphere, shapes::kCapsule, shapes::kTerrain,
                         shapes::kMesh, shapes::kConvex}) {
    if (dice.Below(3) > 0) yard.push_back(shapes::RandomObstacle(dice, kind));
  }
  return yard;
}

TEST(Bounce, NeverGainsEnergyOrEntersASolid) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const std::vector<Obstacle> yard = Yard(dice);
    // Without friction, no energy hides in spin.
    const Projectile projectile{.radius = dice.Size(0.6),
                                .bounce = Bounce{dice.Size(0.9), dice.Size(1), dice.Size(0.2), 12}};
    const State launch{dice.InCube(2) + Vec3{0, 14, 0}, dice.InCube(4)};
    std::vector<double> times;
    for (int i = 0; i <= 120; ++i) times.push_back(0.1 * i);
    const auto result = Throw(yard, projectile, launch, times);
    ASSERT_EQ(result.ending.value().reason, EndReason::kFuse);
    double most = Dot(launch.velocity, launch.velocity) / 2 + kG * launch.position.y;
    for (const auto& [time, position, velocity] : result.points) {
      const double energy = Dot(velocity, velocity) / 2 + kG * position.y;
      ASSERT_LE(energy, most + 1e-4) << time;
      if (projectile.bounce->friction == 0) most = std::min(most, energy);
      for (const Obstacle& obstacle : yard) {
        ASSERT_GT(shapes::DistanceTo(obstacle, position + Vec3{0, 1e-5, 0}),
                  projectile.radius - 2e-5)
            << time;
      }
    }
  }
}

TEST(Bounce, AGrenadeComesToRestOnSomethingUnderEveryModel) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const World world{
        .wind = dice.InCube(dice.Size(2)),
        .engine = std::array{Engine::kContinuous, Engine::kJolt, Engine::kExplicitEuler}[seed % 3],
        .obstacles = Yard(dice)};
    const Projectile grenade{
        .linear_damping = dice.Size(0.3),
        .quadratic_drag = dice.Size(0.02),
        .radius = dice.Size(0.5),
        .spin = dice.InCube(20),
        .magnus = dice.Size(0.002),
        .bounce = Bounce{dice.Size(0.7), dice.Between(0.2, 1), dice.Between(0.1, 0.3)}};
    const Scene scene = Scene::Create(world).value();
    Budget budget;
    const Ending ending = FollowBounces(scene.data().obstacles(), scene.frame().up, grenade,
                                        scene.data().ModelOf(grenade),
                                        {dice.InCube(2) + Vec3{0, 14, 0}, dice.InCube(4)}, budget);
    EXPECT_EQ(ending.reason, EndReason::kAtRest);
    double gap = HUGE_VAL;
    for (const Obstacle& obstacle : world.obstacles)
      gap = std::min(gap, shapes::DistanceTo(obstacle, ending.position));
    EXPECT_NEAR(gap, grenade.radius, 1e-5);
  }
}

TEST(Bounce, ABallThatRollsForEverSaysSoAndIsDrawnToItsLastContact) {
  const Scene scene = *Scene::Create({.obstacles = {{"floor", Plane{{}, {0, 1, 0}}}}});
  const auto result =
      ComputeTrajectory(scene, {.projectile = {.radius = 0.1, .bounce = Bounce{0.5, 0.5}},
                                .launch_position = {0, 2, 0},
                                .launch_velocity = {3, 0, 0},
                                .interval = 0.5});
  ASSERT_TRUE(result.ok());
  EXPECT_EQ(result->points.size(), 5);
  EXPECT_EQ(result->points.back().time, result->contacts.back().time);
  EXPECT_TRUE(result->warnings.at(0).starts_with("projectile.bounce: never comes to rest"));
}

TEST(Bounce, ALongUnitOfTimeChangesNothing) {
  const auto contacts = [](double unit) {
    const Scene scene = *Scene::Create(
        {.gravity = Vec3{0, -10 * unit * unit, 0}, .obstacles = {{"floor", Plane{{}, {0, 1, 0}}}}});
    return ComputeTrajectory(scene,
                             {.projectile = {.bounce = Bounce{0.5}}, .launch_position = {0, 2, 0}})
        ->contacts.size();
  };
  EXPECT_GT(contacts(1), 10);
  EXPECT_EQ(contacts(1e4), contacts(1));
}

}  // namespace
}  // namespace deadeye
