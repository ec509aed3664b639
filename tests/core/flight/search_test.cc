#include "core/src/math/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "tests/core/geometry/shapes.h"

namespace deadeye {
namespace {

std::vector<double> RootsOf(Function f, double first, double last, double noise = 0) {
  Budget budget;
  std::vector<double> roots;
  FindRoots([&](double x) { return Sample{x, f(x), noise}; }, EvenKnots(first, last, 4), 1e-12,
            budget,
            [&](double root) {
              roots.push_back(root);
              return true;
            });
  EXPECT_FALSE(budget.exhausted());
  return roots;
}

void ExpectRoots(const std::vector<double>& found, const std::vector<double>& expected,
                 double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  for (size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], expected[i], tolerance);
}

TEST(FindRoot, ReachesFullPrecisionInFewSteps) {
  for (const double scale : {1e-150, 1e-9, 1.0, 1e12}) {
    int calls = 0;
    const auto f = [&](double x) { return ++calls, x / scale * (x / scale) - 2; };
    EXPECT_NEAR(FindRoot(f, {0, -2}, {4 * scale, 14}) / scale, std::numbers::sqrt2, 2e-15);
    EXPECT_LT(calls, 14);
  }
}

TEST(FindRoot, StopsOnTheNegativeSideOfAJump) {
  const auto f = [](double x) { return x < 0.3 ? 1.0 : -1.0; };
  const double root = FindRoot(f, {0, 1}, {1, -1});
  EXPECT_NEAR(root, 0.3, 1e-15);
  EXPECT_EQ(f(root), -1);
}

TEST(FindRoots, FindsEveryRootOfAPolynomialClosePairsIncluded) {
  Dice dice(1);
  for (int i = 0; i < 2000; ++i) {
    SCOPED_TRACE(i);
    std::vector<double> roots{dice.Between(1, 9), dice.Between(1, 9), dice.Between(1, 9)};
    roots.push_back(roots[0] + std::pow(10, dice.Between(-9, 0)));
    std::ranges::sort(roots);
    const auto f = [&](double x) {
      return (x - roots[0]) * (x - roots[1]) * (x - roots[2]) * (x - roots[3]);
    };
    ExpectRoots(RootsOf(f, 0, 10), roots, 1e-13);
  }
}

TEST(FindRoots, CountsATangentOnceAndANearMissNever) {
  ExpectRoots(RootsOf([](double x) { return (x - 0.3) * (x - 0.3); }, 0, 1, 1e-16), {0.3}, 1e-7);
  ExpectRoots(RootsOf([](double x) { return (x - 0.3) * (x - 0.3) + 1e-14; }, 0, 1, 1e-16), {}, 0);
}

TEST(FindRoots, FindsRootsOnKnotsAndEndsOnce) {
  ExpectRoots(RootsOf([](double x) { return x * (x - 1) * (x - 4); }, 0, 4), {0, 1, 4}, 1e-15);
}

TEST(FindRoots, LooksUpToWhereTheFunctionHasNoValue) {
  ExpectRoots(RootsOf([](double x) { return std::sqrt(x - 0.4) - 1e-3; }, 0, 1), {0.400001}, 1e-15);
  ExpectRoots(RootsOf([](double x) { return std::abs(x - 0.5) < 0.1 ? NAN : x - 0.5; }, 0, 1), {},
              0);
}

TEST(FindRoots, StopsWhenAskedOrOutOfBudget) {
  const auto f = [](double x) { return Sample{x, std::sin(x)}; };
  int count = 0;
  Budget budget({.steps_per_shot = 1000});
  FindRoots(f, EvenKnots(1, 1e4, 5000), 1e-12, budget, [&](double) { return ++count < 3; });
  EXPECT_EQ(count, 3);
  FindRoots(f, EvenKnots(1, 1e4, 5000), 1e-12, budget, [](double) { return true; });
  EXPECT_NEAR(static_cast<double>(budget.spent()), 1000, 5);
}

TEST(FindMinima, RefinesSmoothDipsCornersEndsAndEdges) {
  const auto places = [](Function f) {
    std::vector<double> found;
    for (const Sample& minimum : FindMinima(f, EvenKnots(0, 10, 20))) found.push_back(minimum.x);
    return found;
  };
  ExpectRoots(places([](double x) { return std::cos(x); }),
              {std::numbers::pi, 3 * std::numbers::pi}, 1e-9);
  ExpectRoots(places([](double x) { return std::abs(x - 3.21); }), {3.21}, 1e-12);
  ExpectRoots(places([](double x) { return -(x - 4) * (x - 4); }), {0, 10}, 1e-12);
  ExpectRoots(places([](double x) { return std::sqrt(x - 1.23); }), {1.23}, 1e-12);
  ExpectRoots(places([](double x) { return (x - 3.25) * (x - 3.25); }), {3.25}, 1e-9);
  ExpectRoots(places([](double) { return NAN; }), {}, 0);
}

TEST(FindEdge, ReturnsAPointThatHolds) {
  const double edge = FindEdge([](double x) { return x > 0.3; }, 1, 0);
  EXPECT_GT(edge, 0.3);
  EXPECT_NEAR(edge, 0.3, 1e-14);
}

}  // namespace
}  // namespace deadeye
