#include <array>
#include <cmath>
#include <vector>

#include "core/src/solve/kernel/bracketing.h"
#include "core/src/solve/kernel/flight_times.h"
#include "tests/core/kernel/checks.h"
#include "tests/core/kernel/known_cases.h"
#include "tests/core/support/trials.h"

namespace deadeye {
namespace {

using Solver = FlightTimes (*)(const Chase&);

// Bracketing is the fallback, so it must be right on everything by itself.
template <class Test>
void WithEachSolver(const Test& test) {
  OnEachSimdTarget([&] { test(VacuumFlightTimes); });
  SCOPED_TRACE("bracketing");
  test(BracketedFlightTimes);
}

void ExpectTimes(const Chase& chase, const std::vector<double>& times, double tolerance = 1e-12) {
  WithEachSolver(
      [&](Solver solve) { EXPECT_TRUE(SameTimes(solve(chase), times, tolerance)) << chase; });
}

// How far the best shot at full speed passes from the target at `time`, over the largest term.
double RelativeMiss(const Chase& chase, double time) {
  const Vec3 aim_point = TargetAt(chase, time) - chase.gravity * (time * time / 2);
  return std::abs(Norm(aim_point) - chase.speed * time) / LargestTerm(chase, time);
}

// Every size drawn by itself, and often along an axis or zero.
Chase WildChase(Dice& dice, double least, double most) {
  const auto vector = [&] {
    const Vec3 axis{0, dice.OneIn(2) ? 1.0 : -1.0, 0};
    const Vec3 direction = dice.OneIn(4) ? axis : dice.Direction();
    return direction * dice.Magnitude(least, most);
  };
  const auto or_zero = [&](Vec3 a) { return dice.OneIn(4) ? Vec3{} : a; };
  return {vector(), or_zero(vector()), or_zero(vector()), or_zero(vector()),
          dice.Magnitude(least, most)};
}

TEST(VacuumFlightTimes, GivesEveryKnownTimeAndNoOther) {
  const std::vector<KnownCase> cases = ReadKnownCases();
  ASSERT_EQ(cases.size(), 1200);
  WithEachSolver([&](Solver solve) {
    for (const auto& [family, chase, times] : cases) {
      ASSERT_TRUE(SameTimes(solve(chase), times, 1e-6)) << family << " " << chase;
      for (const double time : solve(chase)) ASSERT_LE(RelativeMiss(chase, time), 1e-12) << chase;
    }
  });
}

TEST(VacuumFlightTimes, CountsATangentOnce) {
  // The farthest level shot, the top of a vertical one, and a faster target that can just be cut
  // off.
  ExpectTimes({{40, 0, 0}, {}, {}, {0, -10, 0}, 20}, {std::sqrt(8.0)}, 1e-7);
  ExpectTimes({{0, 20, 0}, {}, {}, {0, -10, 0}, 20}, {2}, 1e-7);
  ExpectTimes({{-4, 3, 0}, {5, 0, 0}, {}, {}, 3}, {1.25}, 1e-7);

  // On the envelope of all shots, as nearly as doubles allow.
  Dice dice(2);
  for (int i = 0; i < 300; ++i) {
    const double speed = dice.Magnitude(1e-3, 1e4);
    const double g = dice.Magnitude(1e-3, 1e3);
    const double x = speed * speed / g * dice.Magnitude(0.01, 3);
    const Vec3 position{x, speed * speed / (2 * g) - g * x * x / (2 * speed * speed), 0};
    ExpectTimes({position, {}, {}, {0, -g, 0}, speed}, {std::sqrt(2 * Norm(position) / g)}, 1e-6);
  }
}

TEST(VacuumFlightTimes, TellsJustInsideTheReachFromJustOutside) {
  WithEachSolver([](Solver solve) {
    for (const double margin : {1e-13, 1e-11, 1e-9, 1e-6}) {
      EXPECT_EQ(solve({{40 * (1 - margin), 0, 0}, {}, {}, {0, -10, 0}, 20}).count, 2) << margin;
      EXPECT_EQ(solve({{40 * (1 + margin), 0, 0}, {}, {}, {0, -10, 0}, 20}).count, 0) << margin;
    }
  });
}

TEST(VacuumFlightTimes, CatchesATargetOfEqualSpeedOnlyIfItComesCloser) {
  ExpectTimes({{10, 0, 0}, {-3, 4, 0}, {}, {}, 5}, {100.0 / 60});
  ExpectTimes({{10, 0, 0}, {-5, 0, 0}, {}, {}, 5}, {1});
  ExpectTimes({{10, 0, 0}, {0, 5, 0}, {}, {}, 5}, {});
  ExpectTimes({{10, 0, 0}, {3, 4, 0}, {}, {}, 5}, {});
}

TEST(VacuumFlightTimes, FliesStraightWhenNothingBendsTheChase) {
  ExpectTimes({{0, 0, 10}, {}, {}, {}, 4}, {2.5});
  ExpectTimes({{0, 0, 10}, {}, kEarth, kEarth, 4}, {2.5});
  ExpectTimes({{0, 0, 12}, {0, 0, -4}, {}, {}, 2}, {2, 6});
}

TEST(VacuumFlightTimes, KeepsBothArcsAtTheEndsOfTheRangeOfDoubles) {
  for (const double tiny : {1e-20, 1e-59, 1e-61, 1e-160, 1e-290}) {
    ExpectTimes({{10, 0, 0}, {}, {}, {0, -tiny, 0}, 5}, {2, 10 / tiny});
    ExpectTimes({{tiny, 0, 0}, {}, {}, {0, -10, 0}, 5}, {tiny / 5, 1});
  }
}

TEST(VacuumFlightTimes, GivesAKnownFlightBack) {
  WithEachSolver([](Solver solve) {
    Dice dice(3);
    for (int i = 0; i < Trials(20'000); ++i) {
      Chase chase = WildChase(dice, 1e-2, 1e3);
      const double time = dice.Magnitude(1e-3, 1e2);
      const Vec3 launch = dice.Direction() * chase.speed;
      chase.position = {};
      chase.position = launch * time + chase.gravity * (time * time / 2) - TargetAt(chase, time);
      ASSERT_TRUE(std::ranges::any_of(
          solve(chase), [&](double found) { return std::abs(found - time) < 1e-6 * time; }))
          << chase << " at " << time;
    }
  });
}

TEST(VacuumFlightTimes, HitsAtEveryScaleAndAgreesWithBracketing) {
  for (const double range : {10.0, 1e3, 1e12}) {
    Dice dice(4);
    std::vector<std::pair<Chase, FlightTimes>> cases;
    for (int i = 0; i < Trials(20'000); ++i) {
      const Chase chase = WildChase(dice, 1 / range, range);
      cases.emplace_back(chase, BracketedFlightTimes(chase));
    }
    OnEachSimdTarget([&] {
      for (const auto& [chase, expected] : cases) {
        const FlightTimes times = VacuumFlightTimes(chase);
        ASSERT_TRUE(SameTimes(times, {expected.begin(), expected.end()}, 1e-8)) << chase;
        for (const double time : times) ASSERT_LE(RelativeMiss(chase, time), 1e-12) << chase;
      }
    });
  }
}

TEST(VacuumFlightTimes, IsFiniteAndInOrderWhateverTheSizes) {
  OnEachSimdTarget([] {
    Dice dice(5);
    for (int i = 0; i < Trials(10'000); ++i) {
      const Chase chase = WildChase(dice, 1e-290, 1e12);
      double last = 0;
      for (const double time : VacuumFlightTimes(chase)) {
        ASSERT_TRUE(std::isfinite(time) && time > last) << chase;
        last = time;
      }
    }
  });
}

TEST(VacuumFlightTimes, DoesNotDependOnAxesOrUnits) {
  OnEachSimdTarget([] {
    Dice dice(6);
    for (int i = 0; i < Trials(5'000); ++i) {
      const Chase chase = i % 2 == 0 ? OrdinaryChase(dice) : FasterTargetChase(dice);
      const double length = dice.Magnitude(1e-9, 1e9);
      const double time = dice.Magnitude(1e-6, 1e6);
      const std::array mirrors{dice.Direction(), dice.Direction()};
      const auto turn = [&](Vec3 a) {
        for (const Vec3 normal : mirrors) a -= normal * (2 * Dot(a, normal));
        return a * length;
      };
      std::vector<double> expected;
      for (const double found : VacuumFlightTimes(chase)) expected.push_back(found * time);
      const Chase turned{turn(chase.position),
                         turn(chase.velocity) / time,
                         {},
                         turn(chase.gravity) / (time * time),
                         chase.speed * length / time};
      ASSERT_TRUE(SameTimes(VacuumFlightTimes(turned), expected, 1e-10)) << chase;
    }
  });
}

}  // namespace
}  // namespace deadeye
