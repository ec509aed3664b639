#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "core/src/solve/kernel/volley_kernel.h"
#include "tests/core/kernel/checks.h"
#include "tests/core/kernel/known_cases.h"
#include "tests/core/support/allocations.h"

namespace deadeye {
namespace {

// Past two of the widest blocks, which are two vectors of eight.
constexpr size_t kLongestTail = 33;

std::vector<FlightModel> Models() {
  return {EngineModel(Engine::kContinuous, 0), EngineModel(Engine::kContinuous, 0.2),
          EngineModel(Engine::kUnity3D, 0), EngineModel(Engine::kGodot3In3D, 0.1)};
}

auto RowOf(const Volley& volley, size_t row) {
  const Vec3 launch = volley.Launch(row);
  return std::tuple(volley.outcomes[row], volley.flight_times[row], launch.x, launch.y, launch.z);
}

// Slower, faster and equally fast targets, so that neighbours take different paths.
Chase MixedChase(Dice& dice) {
  Chase chase = dice.OneIn(3) ? FasterTargetChase(dice) : OrdinaryChase(dice);
  chase.acceleration = dice.InBox(2, 2, 2);
  if (dice.OneIn(8)) {
    chase.acceleration = kEarth;
    chase.speed = Norm(chase.velocity);
  }
  return chase;
}

void ExpectKnownAnswers(std::span<const KnownCase> cases, bool latest, double max_flight_time) {
  std::vector<Chase> chases;
  for (const KnownCase& known : cases) chases.push_back(known.chase);
  Volley volley(chases);
  volley.latest = latest;
  volley.max_flight_time = max_flight_time;
  volley.Run({.law = FlightLaw(), .gravity = chases[0].gravity});
  for (size_t row = 0; row < cases.size(); ++row) {
    const Chase& chase = chases[row];
    double expected = 0;
    for (const double time : cases[row].times) {
      if (time <= max_flight_time && (latest || expected == 0)) expected = time;
    }
    if (expected == 0) {
      ASSERT_EQ(RowOf(volley, row), std::tuple(Outcome::kOutOfReach, 0, 0, 0, 0)) << chase;
      continue;
    }
    const double time = volley.flight_times[row];
    ASSERT_EQ(volley.outcomes[row], Outcome::kHit) << chase;
    ASSERT_NEAR(time, expected, 1e-6 * expected) << chase;
    ASSERT_NEAR(Norm(volley.Launch(row)), chase.speed, 1e-12 * chase.speed) << chase;
    const Vec3 arrival = volley.Launch(row) * time + chase.gravity * (time * time / 2);
    ASSERT_LE(Distance(arrival, TargetAt(chase, time)), 1e-12 * LargestTerm(chase, time)) << chase;
  }
}

TEST(VolleyKernel, GivesTheChosenArcOfEveryKnownCaseAtEveryTailLength) {
  std::map<std::tuple<double, double, double>, std::vector<KnownCase>> by_gravity;
  const std::vector<KnownCase> cases = ReadKnownCases();
  ASSERT_EQ(cases.size(), 1200);
  for (const KnownCase& known : cases) {
    const auto [x, y, z] = known.chase.gravity;
    by_gravity[{x, y, z}].push_back(known);
  }
  OnEachSimdTarget([&] {
    for (const auto& [gravity, group] : by_gravity) {
      for (size_t length = 1; length <= 2 * kLongestTail; ++length) {
        for (size_t first = 0; first < group.size() && !testing::Test::HasFailure();
             first += length) {
          const auto part = std::span(group).subspan(first, std::min(length, group.size() - first));
          for (const bool latest : {false, true}) {
            ExpectKnownAnswers(part, latest, length > kLongestTail ? 4 : kMaxMagnitude);
          }
        }
      }
    }
  });
}

TEST(VolleyKernel, GivesARowTheSameBitsWhereverItStands) {
  const std::vector<Chase> chases = ManyChases(150, MixedChase);
  OnEachSimdTarget([&] {
    for (const FlightModel& model : Models()) {
      for (const bool latest : {false, true}) {
        Volley whole(chases);
        whole.latest = latest;
        whole.max_flight_time = 8;
        whole.Run(model);
        for (size_t first = 0; first < kLongestTail; ++first) {
          Volley part({&chases[first], 1 + 3 * first});
          part.latest = latest;
          part.max_flight_time = 8;
          part.Run(model);
          for (size_t row = 0; row < part.outcomes.size(); ++row) {
            ASSERT_EQ(RowOf(part, row), RowOf(whole, first + row)) << chases[first + row];
          }
        }
      }
    }
  });
}

TEST(VolleyKernel, LeavesABadRowUndecidedAndItsNeighboursAlone) {
  Volley good(ManyChases(37, MixedChase));
  good.shooters.assign(good.positions.size(), 1);
  OnEachSimdTarget([&] {
    for (const FlightModel& model : Models()) {
      good.Run(model);
      size_t bad_row = 0;
      const auto expect_only_that_row_lost = [&](Volley& volley) {
        volley.Run(model);
        for (size_t row = 0; row < good.outcomes.size(); ++row) {
          ASSERT_EQ(RowOf(volley, row),
                    row == bad_row ? std::tuple(kUndecided, 0., 0., 0., 0.) : RowOf(good, row));
        }
        bad_row = (bad_row + 5) % good.outcomes.size();
      };
      for (const double bad : {double{NAN}, double{INFINITY}, -double{INFINITY}, 1.01e12, -1e300}) {
        for (const auto column :
             {&Volley::shooters, &Volley::positions, &Volley::velocities, &Volley::accelerations}) {
          Volley volley = good;
          (volley.*column)[3 * bad_row + bad_row % 3] = bad;
          expect_only_that_row_lost(volley);
        }
      }
      for (const double speed : {double{NAN}, double{INFINITY}, 1.01e12, 0.0, -30.0}) {
        Volley volley = good;
        volley.speeds[bad_row] = speed;
        expect_only_that_row_lost(volley);
      }
      Volley point_blank = good;
      std::fill_n(&point_blank.positions[3 * bad_row], 3, 1);
      expect_only_that_row_lost(point_blank);
    }
  });
}

TEST(VolleyKernel, LeavesARowOutOfThePlaneUndecided) {
  const Chase flat{{30, 2, 0}, {1, 0, 0}, {0, 1, 0}, kEarth, 40};
  Volley volley(std::vector(5, flat));
  volley.planar = true;
  volley.shooters.assign(15, 0);
  volley.shooters[2] = volley.positions[5] = volley.velocities[8] = volley.accelerations[11] = 1e-9;
  volley.Run(Models()[0]);
  EXPECT_EQ(volley.outcomes,
            (std::vector{kUndecided, kUndecided, kUndecided, kUndecided, Outcome::kHit}));
}

TEST(VolleyKernel, TakesSharedAndMissingColumnsAsIfSpelledOut) {
  Volley full(ManyChases(45, OrdinaryChase));
  full.shooters.clear();
  for (int i = 0; i < 45; ++i) Volley::Append(full.shooters, {1, 2, 3});
  full.speeds.assign(45, 35);
  full.velocities.assign(full.positions.size(), 0);
  full.accelerations = full.velocities;
  Volley brief = full;
  brief.shooters.resize(3);
  brief.speeds.resize(1);
  brief.velocities = brief.accelerations = {};
  for (const FlightModel& model : Models()) {
    full.Run(model);
    brief.Run(model);
    for (size_t row = 0; row < 45; ++row) ASSERT_EQ(RowOf(brief, row), RowOf(full, row));
  }
}

TEST(VolleyKernel, DoesNotDependOnWhereTheSceneIs) {
  Volley here(ManyChases(45, OrdinaryChase));
  Volley there = here;
  for (double& x : there.shooters) x += 1000;
  for (double& x : there.positions) x += 1000;
  for (const FlightModel& model : Models()) {
    here.Run(model);
    there.Run(model);
    EXPECT_EQ(there.outcomes, here.outcomes);
    for (size_t row = 0; row < 45; ++row)
      EXPECT_LT(Distance(there.Launch(row), here.Launch(row)), 1e-10);
  }
}

TEST(VolleyKernel, LeavesARowThatReachesTheSpeedCapUndecided) {
  // Level; fast enough only after a long fall; and too fast at launch.
  Volley volley(std::vector<Chase>{{{30, 0, 0}, {}, {}, kEarth, 30},
                                   {{30, -200, 0}, {}, {}, kEarth, 30},
                                   {{30, 20, 0}, {}, {}, kEarth, 36}});
  for (FlightModel model : Models()) {
    model.speed_cap = 35;
    volley.Run(model);
    EXPECT_EQ(volley.outcomes, (std::vector{Outcome::kHit, kUndecided, kUndecided}));
  }
}

TEST(VolleyKernel, GivesOnlyFiniteNumbersWhateverTheSizes) {
  Dice dice(7);
  const auto any = [&] {
    return dice.Direction() * dice.Magnitude(dice.OneIn(2) ? 1e-290 : 1e-6, 1e11);
  };
  std::vector<Chase> chases;
  chases.reserve(300);
  for (int i = 0; i < 300; ++i) chases.push_back({any(), any(), any(), {}, Norm(any())});
  Volley volley(chases);
  OnEachSimdTarget([&] {
    for (int i = 0; i < 24; ++i) {
      FlightModel model =
          i % 3 == 0 ? EngineModel(Engine::kContinuous, Norm(any())) : Models()[i % 4];
      model.gravity = any();
      volley.latest = dice.OneIn(2);
      volley.Run(model);
      for (size_t row = 0; row < chases.size(); ++row) {
        ASSERT_TRUE(IsFinite(volley.Launch(row)) && std::isfinite(volley.flight_times[row]));
        ASSERT_EQ(volley.flight_times[row] > 0, volley.outcomes[row] == Outcome::kHit);
      }
    }
  });
}

TEST(FastPaths, AllocateNothing) {
  const std::vector<Chase> chases = ManyChases(200, MixedChase);
  std::optional<Volley> volley;
  ASSERT_GT(BytesAllocatedBy([&] { volley.emplace(chases); }), 0) << "nothing is being counted";
  for (const FlightModel& model : Models()) {
    const auto solve = [&] {
      volley->Run(model);
      for (const Chase& chase : chases) DampedFlightTimes(model.law, chase);
    };
    EXPECT_EQ(BytesAllocatedBy(solve), 0);
  }
}

}  // namespace
}  // namespace deadeye
