#include <gtest/gtest.h>

#include <cmath>
#include <optional>
#include <vector>

#include "core/src/collision/obstacle_set.h"
#include "core/src/flight/engine_presets.h"
#include "tests/core/geometry/shapes.h"

namespace deadeye {
namespace {

using shapes::DistanceTo;

constexpr Vec3 kGravity{0, -10, 0};
const FlightModel kVacuum{.gravity = kGravity};
const FlightModel kStraight{};
const Obstacle kGround{"ground", Plane{{}, {0, 1, 0}}};

// Vacuum, linear drag, damped ticks, an odd first tick, and drag with spin, smooth and in ticks.
std::vector<FlightModel> Models() {
  const auto ticks = [](Engine engine) {
    Physics physics = PresetOf(engine).Defaults(0.05);
    physics.linear_damping = 0.4;
    return FlightLaw(0.05, PresetOf(engine).Rule(physics), PresetOf(engine).FirstRule(physics));
  };
  const Air air{{2, 0, 1}, 0.02, 0.01, {10, 30, 5}};
  return {kVacuum,
          {.law = FlightLaw(0.7), .gravity = kGravity, .push = {3, 0, 0}},
          {.law = ticks(Engine::kPhysX), .gravity = kGravity},
          {.law = ticks(Engine::kGodot3In3D), .gravity = kGravity},
          {.gravity = kGravity, .air = air},
          {.law = ticks(Engine::kChipmunk), .gravity = kGravity, .air = air}};
}

std::optional<Contact> Shoot(const ObstacleSet& set, const FlightModel& model, State launch,
                             Sweep sweep) {
  Budget budget;
  Flight flight(model, launch, budget);
  std::optional<Contact> contact = set.FirstContact(flight, sweep, budget);
  EXPECT_FALSE(budget.exhausted());
  return contact;
}

ObstacleSet SetOf(std::vector<Obstacle> obstacles) { return {std::move(obstacles), {}, false}; }

// In a vacuum, from one point to another in a given time.
std::optional<Contact> Lob(const ObstacleSet& set, Vec3 from, Vec3 to, double time, double radius) {
  return Shoot(set, kVacuum, {from, (to - from) / time - kGravity * (time / 2)},
               {time, radius, true});
}

// Walks the flight in steps too short to cross the gap that is left, so it skips no wall.
std::optional<double> BruteForce(std::span<const Obstacle> obstacles, Flight& flight, Sweep sweep) {
  const double top_speed = 1.2 * flight.TopSpeed(sweep.until) + 1;
  for (double time = 0; time <= sweep.until;) {
    double gap = HUGE_VAL;
    for (const Obstacle& obstacle : obstacles) {
      gap = std::min(gap, DistanceTo(obstacle, flight.At(time).position) - sweep.radius);
    }
    if (gap < 1e-10) return time;
    time += gap / top_speed;
  }
  return std::nullopt;
}

// Returns how many of the shots hit.
int CompareWithBruteForce(const std::vector<Obstacle>& obstacles, Dice& dice) {
  const ObstacleSet set = SetOf(obstacles);
  int hits = 0;
  for (const FlightModel& model : Models()) {
    const Vec3 start = dice.Direction() * dice.Between(6, 16);
    const State launch{start, (dice.InCube(4) - start) * dice.Between(0.5, 3) + Vec3{0, 5, 0}};
    const Sweep sweep{dice.Between(0.5, 3), dice.Size(1.5)};
    if (std::ranges::any_of(obstacles,
                            [&](auto& o) { return DistanceTo(o, start) < sweep.radius + 0.01; })) {
      continue;
    }
    Budget budget;
    Flight flight(model, launch, budget);
    const std::optional<double> expected = BruteForce(obstacles, flight, sweep);
    const std::optional<Contact> contact = Shoot(set, model, launch, sweep);
    EXPECT_EQ(contact.has_value(), expected.has_value());
    if (!contact || !expected) continue;
    ++hits;
    const Obstacle& obstacle = obstacles[contact->obstacle_index];
    EXPECT_NEAR(contact->time, *expected, 1e-8);
    EXPECT_EQ(contact->obstacle_name, obstacle.name);
    EXPECT_NEAR(DistanceTo(obstacle, contact->point), 0, 1e-9);
    EXPECT_NEAR(Distance(contact->point, contact->position), sweep.radius, 1e-9);
    EXPECT_NEAR(DistanceTo(obstacle, contact->point + contact->normal * 1e-6), 1e-6, 1e-9);
  }
  return hits;
}

TEST(Sweep, AgreesWithBruteForceForEveryShapeAndModel) {
  for (int kind = 0; kind < shapes::kKinds; ++kind) {
    int hits = 0;
    for (int seed = 0; seed < (kind == shapes::kTerrain ? 60 : 200); ++seed) {
      SCOPED_TRACE(testing::Message() << "kind " << kind << ", seed " << seed);
      Dice dice(seed);
      hits += CompareWithBruteForce({shapes::RandomObstacle(dice, kind)}, dice);
    }
    EXPECT_GT(hits, 100);
  }
}

TEST(Sweep, FindsTheFirstOfManyObstacles) {
  int hits = 0;
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    std::vector<Obstacle> obstacles;
    for (int i = 0; i < 40; ++i) {
      const Vec3 center = dice.InCube(10);
      obstacles.push_back({"ball", Sphere{center, dice.Size(1.5)}});
      obstacles.push_back({"rod", Capsule{-center, dice.InCube(3) - center, dice.Size(0.5)}});
    }
    hits += CompareWithBruteForce(obstacles, dice);
  }
  EXPECT_GT(hits, 60);
}

TEST(Sweep, TellsAGrazeFromANearMiss) {
  // Each shape's lowest point is at (20, 5, 0), just where a lob in a vacuum peaks.
  const double half_root = std::sqrt(0.5);
  const std::vector<Obstacle> ceilings{
      {"sphere", Sphere{{20, 7, 0}, 2}},
      {"capsule", Capsule{{20, 6, -3}, {20, 6, 3}, 1}},
      {"plane", Plane{{0, 5, 0}, {0, -1, 0}}},
      {"face", Box{{20, 6, 0}, {3, 1, 3}}},
      {"edge",
       Box{{20, 6, 0}, {half_root, half_root, 3}, {0, 0, SinDegrees(22.5), CosDegrees(22.5)}}}};
  for (const Obstacle& ceiling : ceilings) {
    for (const double radius : {0.0, 0.25}) {
      for (const double overlap : {1e-9, -1e-9}) {
        const auto contact =
            Shoot(SetOf({ceiling}), kVacuum, {{0, overlap - radius, 0}, {20, 10, 0}}, {2, radius});
        ASSERT_EQ(contact.has_value(), overlap > 0) << ceiling.name << " " << radius;
        EXPECT_NEAR(contact ? contact->time : 1, 1, 1e-4);
      }
    }
  }
  const ObstacleSet ridge = SetOf({{"ridge", HeightField{{18, 0, -1}, 2, 3, {0, 5, 0, 0, 5, 0}}}});
  for (const double radius : {0.0, 0.25}) {
    EXPECT_TRUE(Shoot(ridge, kVacuum, {{0, radius - 1e-9, 0}, {20, 10, 0}}, {2, radius}));
    EXPECT_FALSE(Shoot(ridge, kVacuum, {{0, radius + 1e-9, 0}, {20, 10, 0}}, {2, radius}));
  }
}

TEST(Sweep, StopsTheFastestPointAtAWallWithNoThickness) {
  const ObstacleSet wall = SetOf({{"wall", Box{{100, 0, 0}, {0, 1000, 50}}}});
  for (const FlightModel& model : {kVacuum, Models()[1], Models()[2], Models()[3]}) {
    for (const double speed : {1e3, 1e6, 1e12}) {
      const auto contact = Shoot(wall, model, {{}, {speed, 0, 1}}, {kMaxMagnitude});
      ASSERT_TRUE(contact);
      EXPECT_NEAR(contact->point.x, 100, 1e-9);
      EXPECT_NEAR(contact->position.x, 100, 1e-9);
      EXPECT_EQ(contact->normal, (Vec3{-1, 0, 0}));
    }
  }
}

TEST(Sweep, LetsNothingFallBetweenTriangles) {
  Dice dice(1);
  const HeightField field = shapes::Hills(dice, 9, 9, 0.1, 0.2);
  const ObstacleSet set = SetOf({{"terrain", field}});
  for (int i = 1; i < 16; ++i) {
    for (int j = 1; j < 16; ++j) {
      const Vec3 above = field.origin + Vec3{0.05 * i, 1, 0.05 * j};
      const Vec3 on{above.x, shapes::GroundHeight(field, above), above.z};
      const auto dropped = Shoot(set, kVacuum, {above, {}}, {10});
      ASSERT_TRUE(dropped);
      EXPECT_NEAR(dropped->point.y, on.y, 1e-11);
      EXPECT_TRUE(Shoot(set, kVacuum, {on - Vec3{0, 1e-7, 0}, {0, -1, 0}}, {0.1}));
    }
  }
}

TEST(Sweep, GivesTheSameContactAtAnyScaleAndInAnyAxes) {
  int hits = 0;
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const HeightField field = shapes::Hills(dice, 12, 9, 2, 2);
    const Capsule rod{dice.InCube(6), dice.InCube(6), 1};
    const State launch{dice.InCube(5) + Vec3{0, 14, 0}, dice.InCube(5)};
    const double radius = dice.Size(1);
    const auto plain = Shoot(SetOf({{"", field}, {"", rod}}), kVacuum, launch, {9, radius});

    const double scale = std::pow(10, dice.Between(-9, 9));
    const Vec3 axis = dice.InCube(1);
    const Quaternion turn{axis.x, axis.y, axis.z, 0.3};
    const auto map = [&](Vec3 v) { return shapes::Turn(turn, v) * scale; };
    const Frame frame{map({0, 1, 0}) / scale, map({0, 0, 1}) / scale, map({1, 0, 0}) / scale};
    HeightField moved{map(field.origin), field.cell_size * scale, field.columns, field.heights};
    for (double& height : moved.heights) height *= scale;
    const ObstacleSet set({{"", moved}, {"", Capsule{map(rod.start), map(rod.end), scale}}}, frame,
                          false);
    const auto mapped = Shoot(set, {.gravity = map(kGravity)},
                              {map(launch.position), map(launch.velocity)}, {9, radius * scale});

    ASSERT_EQ(mapped.has_value(), plain.has_value());
    if (!plain) continue;
    ++hits;
    EXPECT_NEAR(mapped->time, plain->time, 1e-9);
    EXPECT_LT(Distance(mapped->normal * scale, map(plain->normal)), 1e-8 * scale);
  }
  EXPECT_GT(hits, 150);
}

TEST(Sweep, KeepsContactsInThePlaneOfA2DView) {
  const Frame side = Frame{}.Facing({1, 0, 0});
  const State launch{{0, 4, 0}, {8, 0, 0}};
  for (const Obstacle& obstacle :
       std::vector<Obstacle>{{"line", Capsule{{0, -4, 0}, {12, 8, 0}, 0}},
                             {"rectangle", Box{{4, -4, 0},
                                               {8, 4 * std::sqrt(0.5), 0},
                                               {0, 0, SinDegrees(22.5), CosDegrees(22.5)}}},
                             {"profile", HeightField{{}, 3, 0, {-4, -1, 2, 5}}}}) {
    const auto contact = Shoot(ObstacleSet({obstacle}, side, true), kVacuum, launch, {5});
    ASSERT_TRUE(contact) << obstacle.name;
    // The lines y = x - 4 and, for the rectangle's top, the same.
    EXPECT_NEAR(contact->time, (std::sqrt(224) - 8) / 10, 1e-11) << obstacle.name;
    EXPECT_NEAR(contact->normal.x, -std::sqrt(0.5), 1e-12) << obstacle.name;
    EXPECT_EQ(contact->normal.z, 0);
  }
  const ObstacleSet room({{"block", Box{{}, {2, 2, 0}}}}, {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}, true);
  EXPECT_EQ(Shoot(room, kStraight, {{1, 0, 0}, {1, 0, 0}}, {5})->normal, (Vec3{1, 0, 0}));
}

TEST(Sweep, EndsOnAFlightThatGoesOnForEver) {
  Dice dice(1);
  const ObstacleSet set = SetOf(
      {{"hills", shapes::Hills(dice, 20, 20, 1, 2)}, {"wall", Plane{{-50, 0, 0}, {1, 0, 0}}}});
  for (FlightModel model : Models()) {
    model.air.magnus = 0;
    EXPECT_FALSE(Shoot(set, model, {{12, 5, 0}, {5, 5, 0}}, {kMaxMagnitude, 0.1}));
  }
  EXPECT_FALSE(Shoot(set, kVacuum, {{-49, 5, 0}, {}}, {kMaxMagnitude}));
  EXPECT_NEAR(Shoot(set, kStraight, {{0, 9, 0}, {-1e-9, 0, 0}}, {kMaxMagnitude})->time, 5e10, 1);
}

TEST(Sweep, StopsWhenTheBudgetDoes) {
  Dice dice(1);
  const ObstacleSet set = SetOf({{"hills", shapes::Hills(dice, 200, 200, 1, 1)}});
  Budget budget({.steps_per_shot = 100});
  Flight flight(kStraight, {{-99, 41.2, 0}, {1, -1e-3, 0}}, budget);
  set.FirstContact(flight, {500, 40}, budget);
  EXPECT_TRUE(budget.exhausted());
  EXPECT_LT(budget.spent(), 200);
}

// Floors whose top is at height 0 from x = -5 to 35.
std::vector<std::vector<Obstacle>> Floors() {
  std::vector<Obstacle> tiles;
  tiles.reserve(40);
  for (int i = -5; i < 35; ++i) tiles.push_back({"tile", Box{{i + 0.5, -1, 0}, {0.5, 1, 5}}});
  return {{kGround},
          {{"slab", Box{{0, -1, 0}, {50, 1, 50}}}},
          {{"sheet", Box{{}, {50, 0, 50}}}},
          {{"field", HeightField{{-5, 0, -20}, 1, 41, std::vector<double>(size_t{41} * 41)}}},
          tiles};
}

TEST(Forgiveness, CoversLeavingAndReachingAFloor) {
  for (const auto& floor : Floors()) {
    for (const double radius : {0.0, 0.1, 0.8}) {
      for (const double height : {0.0, radius / 2, radius, 1e-9, radius + 1e-13}) {
        for (const double time : {0.05, 0.5, 4.0}) {
          EXPECT_FALSE(Lob(SetOf(floor), {0.3, height, 0}, {30, height, 1}, time, radius))
              << floor[0].name << ", radius " << radius << ", height " << height << ", time "
              << time;
        }
      }
      EXPECT_FALSE(Shoot(SetOf(floor), kStraight, {{}, {30, 0, 0}}, {1, radius, true}))
          << floor[0].name;
      EXPECT_FALSE(Lob(SetOf(floor), {0, 1, 0}, {30, -1e-6, 0}, 2, radius)) << floor[0].name;
      if (floor[0].name == "sheet") continue;  // To start just under it is to be on its other side.
      EXPECT_FALSE(Lob(SetOf(floor), {0, -1e-6, 0}, {30, 1, 0}, 2, radius)) << floor[0].name;
    }
  }
}

TEST(Forgiveness, CoversEndsOnHillsInSinglePrecision) {
  Dice dice(3);
  const HeightField field = shapes::Hills(dice, 64, 64, 1, 2);
  const ObstacleSet set = SetOf({{"hills", field}});
  const auto on_ground = [&] {
    const Vec3 point = dice.InCube(30);
    return Vec3{point.x, static_cast<float>(shapes::GroundHeight(field, point)), point.z};
  };
  for (int i = 0; i < 1000; ++i)
    EXPECT_FALSE(Lob(set, on_ground(), on_ground(), 6, dice.Size(1))) << i;
}

TEST(Forgiveness, EndsOnceTheBallIsClear) {
  for (const auto& floor : Floors()) {
    for (const double radius : {0.0, 0.5}) {
      const auto contact = Shoot(SetOf(floor), kVacuum, {{}, {5, 10, 0}}, {100, radius});
      ASSERT_TRUE(contact) << floor[0].name;
      EXPECT_NEAR(contact->time, 1 + std::sqrt(1 - radius / 5), 1e-10) << floor[0].name;
    }
  }
}

TEST(Forgiveness, DoesNotCoverDiggingInOrStartingInside) {
  for (const auto& floor : Floors()) {
    if (floor[0].name == "sheet") continue;  // It has no inside.
    const ObstacleSet set = SetOf(floor);
    for (const double radius : {0.0, 0.5}) {
      SCOPED_TRACE(floor[0].name);
      EXPECT_LT(Shoot(set, kVacuum, {{0.5, 0, 0}, {10, -1e-3, 0}}, {1, radius}).value().time, 1e-6);
      EXPECT_EQ(Lob(set, {0.5, -0.01, 0}, {30, 2, 0}, 2, radius).value().time, 0);
      EXPECT_NEAR(Lob(set, {0, 2, 0}, {30.5, -0.01, 0}, 2, radius).value().position.y, radius,
                  1e-9);
    }
  }
}

TEST(Forgiveness, DoesNotCoverAWallBesideEitherEnd) {
  const auto beside = [](double x) {
    return SetOf({kGround, {"wall", Box{{x, 0, 0}, {0, 3, 3}}}});
  };
  EXPECT_NEAR(Lob(beside(0.7), {}, {30, 0, 0}, 1, 0.5).value().position.x, 0.2, 1e-9);
  EXPECT_NEAR(Lob(beside(29.9), {}, {30, 0, 0}, 1, 0.5).value().position.x, 29.4, 1e-9);
  EXPECT_NEAR(Shoot(beside(9), kStraight, {{}, {30, 0, 0}}, {1, 0.5, true}).value().position.x, 8.5,
              1e-9);
  EXPECT_FALSE(Lob(beside(30), {}, {30, 1, 0}, 1, 0.5));
  EXPECT_FALSE(Lob(beside(-0.1), {}, {30, 0, 0}, 1, 0.5));
}

// The mean steps of a lob across a square of side 200 among `count` balls.
double StepsAmong(int count) {
  Dice dice(5);
  std::vector<Obstacle> obstacles;
  obstacles.reserve(count);
  for (int i = 0; i < count; ++i) {
    obstacles.push_back(
        {"", Sphere{{dice.Between(-100, 100), dice.Between(0, 20), dice.Between(-100, 100)}, 0.3}});
  }
  const ObstacleSet set = SetOf(obstacles);
  Budget budget;
  for (int i = 0; i < 500; ++i) {
    const Vec3 velocity{dice.Between(-20, 20), 15, dice.Between(-20, 20)};
    Flight flight(kVacuum, {{dice.Between(-50, 50), 1, dice.Between(-50, 50)}, velocity}, budget);
    set.FirstContact(flight, {3, 0.1, true}, budget);
  }
  return static_cast<double>(budget.spent()) / 500;
}

TEST(SweepCost, TenTimesTheObstaclesCostsUnderThreeTimesTheSteps) {
  const double hundred = StepsAmong(100);
  const double thousand = StepsAmong(1000);
  EXPECT_LT(thousand, 3 * hundred);
  EXPECT_LT(StepsAmong(10000), 3 * thousand);
}

}  // namespace
}  // namespace deadeye
