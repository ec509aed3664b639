#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "deadeye/core/deadeye.h"
#include "gtest/gtest.h"
#include "tests/core/geometry/shapes.h"
#include "tests/core/support/arena.h"
#include "tests/core/support/trials.h"

namespace deadeye {
namespace {

Scene SceneOf(std::vector<Obstacle> obstacles, World world = {}) {
  world.obstacles = std::move(obstacles);
  return Scene::Create(std::move(world)).value();
}

void AddQuad(Mesh& mesh, Vec3 corner, Vec3 u, Vec3 v) {
  const auto first = static_cast<int32_t>(mesh.vertices.size() / 3);
  for (const Vec3 p : {corner, corner + u, corner + u + v, corner + v}) {
    mesh.vertices.insert(mesh.vertices.end(), {p.x, p.y, p.z});
  }
  for (const int index : {0, 1, 2, 3, 2, 0}) mesh.indices.push_back(first + index);
}

Mesh Floor() {
  Mesh floor;
  AddQuad(floor, {-50, 0, -50}, {100, 0, 0}, {0, 0, 100});
  return floor;
}

// What blocks the one shot that takes this long.
std::optional<Contact> Blocker(const Scene& scene, Vec3 from, Vec3 to, double time, double radius) {
  const AimResult result =
      ComputeFiringSolution(scene,
                            {.projectile = {.launch = FixedFlightTime{time}, .radius = radius},
                             .shooter = {.position = from},
                             .target_position = to})
          .value();
  EXPECT_EQ(result.solutions.size() + result.rejected_shots.size(), 1);
  return result.rejected_shots.empty() ? std::nullopt : result.rejected_shots[0].contact;
}

TEST(Mesh, NothingSlipsThroughASeamOrACorner) {
  for (int seed = 0; seed < Trials(300); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    // One large square beside two small ones, which meet it in a T-junction.
    Mesh wall;
    AddQuad(wall, {-2, -2, 0}, {2, 0, 0}, {0, 4, 0});
    AddQuad(wall, {0, -2, 0}, {2, 0, 0}, {0, 2, 0});
    AddQuad(wall, {0, 0, 0}, {2, 0, 0}, {0, 2, 0});
    const Vec3 axis = dice.InCube(1);
    const Obstacle obstacle{.shape = wall,
                            .position = dice.InCube(dice.Magnitude(1, 1e4)),
                            .rotation = {axis.x, axis.y, axis.z, dice.Between(-1, 1)}};
    const Scene scene = SceneOf({obstacle}, {.gravity = Vec3{}});
    const double along = dice.Between(0, 1);
    for (const Vec3 seam : {Vec3{}, {0, along, 0}, {along, 0, 0}, {along, along, 0}}) {
      const Vec3 point = obstacle.position + shapes::Turn(obstacle.rotation, seam);
      const Vec3 way = shapes::Turn(obstacle.rotation, dice.InBox(9, 9, 0) + Vec3{0, 0, 5});
      const auto contact = Blocker(scene, point - way, point + way, 2, 0);
      ASSERT_TRUE(contact);
      EXPECT_NEAR(contact->time, 1, 1e-8);
      EXPECT_NEAR(Distance(contact->normal, shapes::Turn(obstacle.rotation, {0, 0, -1})), 0, 1e-9);
    }
  }
}

TEST(Mesh, FeetOnAFloorAreNoCollisionButItsWallIs) {
  Mesh room = Floor();
  AddQuad(room, {20, -1, -50}, {0, 9, 0}, {0, 0, 100});
  const Scene scene = SceneOf({{"room", room}});
  const Scene weightless = SceneOf({{"room", room}}, {.gravity = Vec3{}});
  for (const double radius : {0.0, 0.3}) {
    for (const double height : {0.0, -1e-6, 1e-6, 0.1}) {
      SCOPED_TRACE(testing::Message() << radius << " " << height);
      const Vec3 feet{3, height, 3};
      for (const Scene& world : {scene, weightless}) {
        EXPECT_FALSE(Blocker(world, feet, {15, height, -4}, 1, radius));
        EXPECT_FALSE(Blocker(world, {3, 2, 3}, {15, height, 15}, 0.2, radius));
        const auto wall = Blocker(world, feet, {30, height, 3}, 1, radius);
        ASSERT_TRUE(wall);
        EXPECT_NEAR(wall->position.x, 20 - radius, 1e-9);
        // Down through the floor that it stands on, and up through the one under the target.
        EXPECT_LT(Blocker(world, feet, {9, -9, 3}, 0.2, radius).value().time, 1e-4 + height / 40);
        EXPECT_TRUE(Blocker(world, {9, -9, 3}, feet, 0.2, radius));
      }
    }
    // A mark on the wall, from either side, and a muzzle against it.
    EXPECT_FALSE(Blocker(scene, {3, 2, 3}, {20, 2, 0}, 0.2, radius));
    EXPECT_FALSE(Blocker(scene, {33, 2, 3}, {20, 2, 0}, 0.2, radius));
    EXPECT_FALSE(Blocker(scene, {20, 2, 0}, {3, 2, 3}, 0.2, radius));
    EXPECT_TRUE(Blocker(scene, {19.9999, 2, 0}, {45, 2, 3}, 0.2, radius));
    EXPECT_TRUE(Blocker(scene, {3, 2, 3}, {20.01, 2, 0}, 0.2, radius));
  }
}

TEST(Mesh, TheBuriedFacesOfBrushesBlockNoShotFromFeetToFeet) {
  const Arena arena = MakeArena(2);
  const Scene scene = SceneOf({{"arena", arena.mesh}});
  Mesh slope;
  AddBrush(slope, {-9, -1, -9}, {0, 0, 9});
  AddBrush(slope, {0, -1, -9}, {0.2, 0, 9}, 0.05);
  AddBrush(slope, {0.2, -1, -9}, {9, 0.05, 9}, 2.2);
  for (const double radius : {0.0, 0.1, 0.4}) {
    for (size_t from = 0; from < arena.places.size(); ++from) {
      const size_t to = from / 8 * 8 + (from + 1) % 8;  // In the same room.
      for (const double time : {0.05, 0.5}) {
        EXPECT_FALSE(Blocker(scene, arena.places[from], arena.places[to], time, radius)) << from;
        EXPECT_FALSE(Blocker(scene, arena.places[to], arena.places[from], time, radius)) << from;
      }
    }
    EXPECT_FALSE(Blocker(SceneOf({{"", slope}}), {-0.1, 0, 0}, {8, 3, 0}, 0.1, radius)) << radius;
    EXPECT_FALSE(Blocker(SceneOf({{"", slope}}), {8, 3, 0}, {-0.1, 0, 0}, 0.1, radius)) << radius;
  }
}

Mesh MeshOf(const HeightField& field) {
  Mesh mesh;
  for (int i = 0; i < std::ssize(field.heights); ++i) {
    const int row = i / field.columns;
    const int column = i % field.columns;
    const Vec3 p =
        field.origin + Vec3{column * field.cell_size, field.heights[i], row * field.cell_size};
    mesh.vertices.insert(mesh.vertices.end(), {p.x, p.y, p.z});
    if (row == 0 || column == 0) continue;
    const int before = i - field.columns - 1;
    mesh.indices.insert(mesh.indices.end(), {before, before + 1, i, before, i - 1, i});
  }
  return mesh;
}

TEST(Mesh, HillsForgiveTheSameShotsAsTheirHeightField) {
  Dice dice(3);
  const HeightField field = shapes::Hills(dice, 40, 40, 1, 1);
  const Scene solid = SceneOf({{"", field}});
  const Scene thin = SceneOf({{"", MeshOf(field)}});
  int blocked = 0;
  const int count = Trials(2000);
  for (int i = 0; i < count; ++i) {
    const auto on_ground = [&] {
      const Vec3 point = dice.InBox(18, 0);
      return Vec3{point.x, shapes::GroundHeight(field, point), point.z};
    };
    const Vec3 from = on_ground();
    const Vec3 to = on_ground();
    const double time = dice.Between(0.3, 2);
    const double radius = dice.Size(0.3);
    const bool expected = Blocker(solid, from, to, time, radius).has_value();
    EXPECT_EQ(Blocker(thin, from, to, time, radius).has_value(), expected) << i;
    blocked += expected ? 1 : 0;
  }
  EXPECT_GT(blocked, count / 10);
  EXPECT_LT(blocked, count * 9 / 10);
}

TEST(Mesh, IsScaledThenTurnedThenMoved) {
  const Convex cube{
      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}}};
  Mesh brush;
  AddBrush(brush, {}, {1, 1, 1});
  for (Obstacle obstacle : {Obstacle{.shape = cube}, Obstacle{.shape = brush}}) {
    // A quarter turn about Y takes its long side from +Z to +X.
    obstacle.scale = {-1, 2, 5};
    obstacle.rotation = {0, 1, 0, 1};
    obstacle.position = {10, 0, 0};
    const Scene scene = SceneOf({obstacle}, {.gravity = Vec3{}});
    EXPECT_NEAR(Blocker(scene, {30, 1.9, 0.5}, {0, 1.9, 0.5}, 1, 0).value().point.x, 15, 1e-9);
    EXPECT_FALSE(Blocker(scene, {30, 2.1, 0.5}, {0, 2.1, 0.5}, 1, 0));
  }
}

TEST(Mesh, HullsOfFlatThinAndManyPointsAreExact) {
  Dice dice(5);
  Convex ball;
  for (int i = 0; i < 3000; ++i) ball.points.push_back(dice.Direction() * (i % 2 == 0 ? 2 : 1.5));
  Convex lattice;
  for (int i = 0; i < 125; ++i) {
    const std::array place{i % 5, i / 5 % 5, i / 25};
    lattice.points.push_back({place[0] - 2.0, place[1] - 2.0, place[2] - 2.0});
  }
  const auto reach = [](const Convex& convex) {
    const Scene scene = SceneOf({{"", convex}}, {.gravity = Vec3{}});
    return Blocker(scene, {9, 0, 0}, {-9, 0, 0}, 1, 0.5).value().position.x - 0.5;
  };
  EXPECT_NEAR(reach(ball), 1.99, 0.01);
  EXPECT_NEAR(reach(lattice), 2, 1e-9);
  EXPECT_NEAR(reach({{{1, -1, -1}, {1, 3, -1}, {1, -1, 3}, {1, 0, 0}}}), 1, 1e-9);
  EXPECT_NEAR(reach({{{-1, 0, 0}, {3, 0, 0}, {1, 0, 0}}}), 3, 1e-9);
  EXPECT_NEAR(reach({{{1, 0, 0}, {1, 0, 0}}}), 1, 1e-9);
  EXPECT_EQ(Blocker(SceneOf({{"", lattice}}), {}, {9, 0, 0}, 1, 0).value().time, 0);
}

TEST(Mesh, InA2DViewEdgesAreWalls) {
  const Convex wedge{{{10, -5, 0}, {20, -5, 0}, {20, 5, 0}}};
  const Mesh triangle{{10, -5, 0, 20, -5, 0, 20, 5, 0}, {0, 1, 2}};
  for (const View view : {View::kSide, View::kTopDown}) {
    for (const Obstacle& obstacle : {Obstacle{.shape = wedge}, Obstacle{.shape = triangle}}) {
      const Scene scene = SceneOf({obstacle}, {.gravity = Vec3{}, .view = view});
      const Contact contact = Blocker(scene, {}, {30, 0, 0}, 1, 1).value();
      EXPECT_NEAR(contact.position.x, 15 - std::sqrt(2), 1e-9);
      EXPECT_NEAR(contact.normal.y, std::sqrt(0.5), 1e-9);
      EXPECT_EQ(contact.normal.z, 0);
      EXPECT_FALSE(Blocker(scene, {}, {15, 0, 0}, 1, 1));
    }
  }
}

TEST(Mesh, ARangeComesDownToALowerFloor) {
  const Scene scene =
      SceneOf({{.shape = Floor(), .position = {0, -5, 0}}}, {.gravity = Vec3{0, -10, 0}});
  const RangeResult result =
      ComputeRange(scene, {.projectile = {.launch = FixedSpeed{10}}, .pitch_degrees = 0}).value();
  EXPECT_NEAR(result.range, 10, 1e-9);
}

Ending Roll(const Scene& scene, double radius, State launch) {
  return ComputeTrajectory(scene,
                           {.projectile = {.radius = radius, .bounce = Bounce{0.4, 0.5, 0.1}},
                            .launch_position = launch.position,
                            .launch_velocity = launch.velocity})
      .value()
      .ending.value();
}

TEST(Mesh, APointThatStartsOnAFloorDoesNotSinkThrough) {
  const Scene tiles = SceneOf({{"", MeshOf({{-40, 0, -40}, 1, 81, std::vector<double>(6561)})}});
  for (const double height : {0.0, 1e-7, 1e-5}) {
    for (const double climb : {-1.0, 0.01}) {
      EXPECT_NEAR(Roll(tiles, 0, {{0, height, 0}, {5, climb, 2}}).position.y, 0, 1e-6);
    }
  }
}

TEST(Mesh, ABallRollsOverTrianglesAsOverAPlane) {
  // The least hop follows the scene's size, so a buried slab makes the two alike in that.
  const Scene plane = SceneOf({{"", Plane{{}, {0, 1, 0}}}, {"", Box{{0, -2, 0}, {40, 1, 40}}}});
  const Scene tiles = SceneOf({{"", MeshOf({{-40, 0, -40}, 1, 81, std::vector<double>(6561)})}});
  for (int seed = 0; seed < Trials(60); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const double radius = dice.Size(0.3);
    // Some start on the floor, and some go along a seam.
    const State launch{{0, dice.Size(2), 0},
                       {dice.Between(1, 6), dice.Between(-2, 2), dice.Size(3)}};
    const Ending ending = Roll(tiles, radius, launch);
    EXPECT_EQ(ending.reason, EndReason::kAtRest);
    EXPECT_NEAR(Distance(ending.position, Roll(plane, radius, launch).position), 0, 1e-3);
  }
}

TEST(Mesh, ARollingBallFallsIntoAGap) {
  Mesh floor;
  AddQuad(floor, {-1, 0, -9}, {4, 0, 0}, {0, 0, 18});
  AddQuad(floor, {4, 0, -9}, {40, 0, 0}, {0, 0, 18});
  AddQuad(floor, {-50, -3, -9}, {100, 0, 0}, {0, 0, 18});
  EXPECT_NEAR(Roll(SceneOf({{"", floor}}), 0.05, {{0, 0.05, 0}, {5, 0, 0}}).position.y, -2.95,
              1e-5);
}

TEST(Mesh, AGrenadeComesToRestInsideAClosedLevel) {
  Arena arena = MakeArena(2);
  AddBrush(arena.mesh, {0, -2, 0}, {24, 7, 24});
  const Scene scene = SceneOf({{"arena", arena.mesh}});
  for (int seed = 0; seed < Trials(200); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const double radius = dice.Size(0.15);
    const Vec3 hand = arena.places[seed % arena.places.size()] + Vec3{0, 1.5, 0};
    const Ending ending = Roll(scene, radius, {hand, dice.InCube(15)});
    EXPECT_EQ(ending.reason, EndReason::kAtRest);
    EXPECT_GT(ending.position.y, radius - 1e-5);
    EXPECT_NEAR(shapes::ToMesh(arena.mesh, ending.position), radius, 1e-5);
  }
}

}  // namespace
}  // namespace deadeye
