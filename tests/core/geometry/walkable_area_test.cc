#include "core/src/collision/walkable_area.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "tests/core/geometry/shapes.h"

namespace deadeye {
namespace {

Ring Rectangle(double left, double right, double back, double front) {
  return {{{left, 0, back}, {right, 1, back}, {right, 2, front}, {left, 3, front}}};
}

// -1 if it stays inside.
double Exit(const std::vector<Polygon>& polygons, const Course& course, double until,
            Frame frame = {}) {
  Budget budget;
  const double time = WalkableArea(polygons, frame).ExitTime(course, until, budget).value_or(-1);
  EXPECT_FALSE(budget.exhausted());
  return time;
}

std::string Error(const std::vector<Polygon>& polygons, const Frame& frame = {},
                  bool planar = false) {
  Validator check(planar);
  ValidatePolygons("area", polygons, frame, check);
  return std::string(check.status().message());
}

TEST(WalkableArea, IsLeftAtAnOutlineOrAHole) {
  const std::vector<Polygon> yard{{Rectangle(-10, 10, -10, 10), {Rectangle(2, 4, 2, 4)}}};
  EXPECT_DOUBLE_EQ(Exit(yard, Course(Vec3{0, 7, 0}, Vec3{2, 1, 0}), 100), 5);
  EXPECT_DOUBLE_EQ(Exit(yard, Course(Vec3{}, Vec3{1, 0, 1}), 100), 2);
  EXPECT_DOUBLE_EQ(Exit(yard, Course(Vec3{}, Vec3{}, {-5, 0, 0}), kMaxMagnitude), 2);
  EXPECT_EQ(Exit(yard, Course(Vec3{}, Vec3{2, 0, 0}), 4.9), -1);
  EXPECT_EQ(Exit(yard, Course(Vec3{}), kMaxMagnitude), -1);
  EXPECT_EQ(Exit(yard, Course(Vec3{3, 0, 3}), 1), 0);
  EXPECT_EQ(Exit({}, Course(Vec3{}, Vec3{1, 0, 0}), 1), -1);
}

TEST(WalkableArea, IncludesItsEdges) {
  const std::vector<Polygon> yard{{Rectangle(0, 10, 0, 10), {Rectangle(2, 4, 2, 4)}}};
  EXPECT_DOUBLE_EQ(Exit(yard, Course(Vec3{}, Vec3{1, 0, 0}), 100), 10);
  EXPECT_DOUBLE_EQ(Exit(yard, Course(Vec3{2, 0, 0}, Vec3{0, 0, 1}), 100), 10);
  EXPECT_EQ(Exit(yard, Course(Vec3{}, Vec3{1, 0, 0}), 10), -1);
  EXPECT_EQ(Exit(yard, Course(Vec3{}, Vec3{-1, 0, 0}), 10), 0);
}

TEST(WalkableArea, JoinsOverlapsAndCracksButNotGaps) {
  const Course east(Vec3{}, Vec3{1, 0, 0});
  const auto after = [&](double x) {
    return Exit({{Rectangle(-1, 5, -1, 1)}, {Rectangle(x, 9, -2, 2)}}, east, 20);
  };
  EXPECT_DOUBLE_EQ(after(3), 9);
  EXPECT_DOUBLE_EQ(after(5 + 1e-6), 9);
  EXPECT_DOUBLE_EQ(after(5.001), 5);
  const std::vector<Polygon> bridged{{Rectangle(-1, 9, -3, 3), {Rectangle(2, 4, -2, 2)}},
                                     {Rectangle(2, 4, -1, 1)}};
  EXPECT_DOUBLE_EQ(Exit(bridged, east, 20), 9);
}

TEST(WalkableArea, FollowsATurnForEver) {
  const Course circle({.velocity = {0, 0, std::numbers::pi}, .turn_rate_degrees = 180}, {});
  EXPECT_EQ(Exit({{Rectangle(-0.001, 2.001, -2, 2)}}, circle, kMaxMagnitude), -1);
  EXPECT_NEAR(Exit({{Rectangle(-1, 1.5, -2, 2)}}, circle, kMaxMagnitude), 2.0 / 3, 1e-9);
}

TEST(WalkableArea, WorksIn2DViews) {
  const Frame side = Frame{}.Facing({1, 0, 0});
  const std::vector<Polygon> platforms{{{{{-2, 0, 0}, {3, 0, 0}, {3, 1, 0}}}},
                                       {{{{3, 5, 0}, {8, 5, 0}, {4, 5, 0}}}}};
  EXPECT_EQ(Error(platforms, side, true), "");
  EXPECT_DOUBLE_EQ(Exit(platforms, Course(Vec3{}, Vec3{2, 9, 0}), 10, side), 4);
  const Frame top{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
  const std::vector<Polygon> room{{{{{-1, -1, 0}, {5, -1, 0}, {-1, 5, 0}}}}};
  EXPECT_EQ(Error(room, top, true), "");
  EXPECT_DOUBLE_EQ(Exit(room, Course(Vec3{}, Vec3{1, 1, 0}), 10, top), 2);
}

TEST(WalkableArea, AgreesWithAFineWalkOverAMeshWithCellsMissing) {
  constexpr int kCells = 16;
  int exits = 0;
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    std::vector<bool> open;
    std::vector<Polygon> mesh;
    for (int cell = 0; cell < kCells * kCells; ++cell) {
      open.push_back(dice.Below(15) > 0);
      if (!open.back()) continue;
      const auto [row, column] = std::div(cell, kCells);
      const auto corners = Rectangle(column, column + 1, row, row + 1).points;
      mesh.push_back({{{corners[0], corners[1], corners[2]}}});
      mesh.push_back({{{corners[0], corners[3], corners[2]}}});
    }
    Target target{.position = Vec3{8, 0, 8} + dice.InCube(4)};
    if (seed % 3 == 0) {
      target.path = {{target.position + dice.InCube(3), target.position + dice.InCube(9)}, 3};
    } else {
      target.velocity = dice.InCube(3);
      target.acceleration = dice.InCube(dice.Size(1));
      target.turn_rate_degrees = dice.Size(120);
    }
    const Course course(target, {});
    const auto walkable = [&](double time) {
      const Vec3 at = course.Position(time);
      return std::min(at.x, at.z) >= 0 && std::max(at.x, at.z) < kCells &&
             open[static_cast<int>(at.z) * kCells + static_cast<int>(at.x)];
    };
    const double exit = Exit(mesh, course, 5);
    for (int step = 0; step * 1e-3 < (exit < 0 ? 5 : exit - 1e-8); ++step)
      ASSERT_TRUE(walkable(step * 1e-3));
    if (exit < 0) continue;
    ++exits;
    EXPECT_FALSE(walkable(exit + 1e-8));
  }
  EXPECT_GT(exits, 50);
}

TEST(PolygonValidation, NamesTheBadRing) {
  const Ring square = Rectangle(0, 9, 0, 9);
  const Ring bow_tie{{{0, 0, 0}, {1, 0, 1}, {1, 0, 0}, {0, 0, 1}}};
  EXPECT_TRUE(Error({{square}, {bow_tie}}).starts_with("area[1].outline: crosses itself"));
  EXPECT_TRUE(Error({{square, {square, bow_tie}}}).starts_with("area[0].holes[1]: crosses itself"));
  EXPECT_TRUE(Error({{{{{}, {1, 0, 0}}}}}).starts_with("area[0].outline.points: has 2"));
  EXPECT_TRUE(
      Error({{{{{}, {0, 1, 0}, {1, 0, 0}}}}}).starts_with("area[0].outline.points: covers no"));
  EXPECT_TRUE(
      Error({{{{{}, {NAN, 0, 0}, {1, 0, 1}}}}}).starts_with("area[0].outline.points[1].x:"));
  EXPECT_EQ(Error({{{{{}, {1, 0, 0}, {1, 0, 0}, {2, 0, 0}, {1, 0, 1}, {}}}}}), "");
}

// Every pair of edges, on whole coordinates.
bool MeetsItself(const std::vector<Vec3>& points) {
  const size_t count = points.size();
  const auto side = [](Vec3 a, Vec3 b, Vec3 c) { return Cross(b - a, c - a).y; };
  for (size_t i = 0; i < count; ++i) {
    const Vec3 a = points[i];
    const Vec3 b = points[(i + 1) % count];
    for (size_t j = 0; j < count; ++j) {
      const Vec3 c = points[j];
      const Vec3 d = points[(j + 1) % count];
      if (j != i && j != (i + 1) % count && side(a, b, c) == 0 && Dot(c - a, c - b) <= 0)
        return true;
      if (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0) return true;
    }
  }
  return false;
}

TEST(PolygonValidation, AgreesWithTestingEveryPairOfEdges) {
  Dice dice(1);
  int simple = 0;
  for (int i = 0; i < 20000; ++i) {
    std::vector<Vec3> points(3 + dice.Below(6));
    for (Vec3& point : points) point = {1.0 * dice.Below(5), 0, 1.0 * dice.Below(5)};
    if (std::ranges::adjacent_find(points) != points.end() || points.front() == points.back())
      continue;
    const bool accepted = Error({{{points}}}).empty();
    ASSERT_NE(accepted, MeetsItself(points)) << i;
    simple += static_cast<int>(accepted);
  }
  EXPECT_GT(simple, 2000);
}

TEST(PolygonValidation, TakesAStarOfAHundredThousandLongEdges) {
  Ring star;
  for (int i = 0; i < 100000; ++i)
    star.points.push_back(Frame{}.Direction(i * 0.0036, 0) * (i % 2 == 0 ? 1 : 100));
  EXPECT_EQ(Error({{star}}), "");
  std::swap(star.points[70001], star.points[70003]);
  EXPECT_NE(Error({{star}}), "");
}

}  // namespace
}  // namespace deadeye
