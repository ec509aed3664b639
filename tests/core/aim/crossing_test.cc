// Every launch mode, crossed with launchers, courses and flight models.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/math/overloaded.h"
#include "tests/core/aim/cases.h"
#include "tests/core/support/trials.h"

namespace deadeye::testing {
namespace {

constexpr double kScanStep = 0.01;
constexpr int kScanSteps = 1200;

class EveryMode : public ::testing::TestWithParam<int> {
 protected:
  Mode mode() const { return static_cast<Mode>(GetParam()); }
  bool IsFree() const { return mode() >= Mode::kLeast; }

  template <typename Check>
  void ForCases(int count, Check check) {
    for (int seed = 0; seed < Trials(count) && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      Dice dice(seed * kModeCount + GetParam());
      check(RandomCase(mode(), dice), dice);
    }
  }
};

// Changes sign at each shot of a mode that fixes one number; NaN where there can be no shot.
double Residual(const Case& c, double launch_time, double time) {
  const std::optional<Vec3> needed = c.Needed(launch_time, time);
  if (!needed) return NAN;
  const Vec3 own = *needed;
  const State launch{c.Pivot(launch_time) + own * (c.query.shooter.barrel_length / Norm(own)),
                     own + c.Inherited()};
  const Vec3 target = c.TargetAt(launch_time + time);
  return std::visit(
      Overloaded{
          [&](FixedSpeed mode) { return Norm(own) - mode.speed; },
          [&](const LateralLaunch& mode) { return std::hypot(own.x, own.z) - mode.speed; },
          [&](FixedFlightTime mode) { return time - mode.flight_time; },
          [&](FixedPitch mode) { return PitchOf(own) - mode.pitch_degrees; },
          [&](FixedApex mode) -> double {
            const double asked = c.AskedHeight(mode.apex_height, launch.position, target);
            if (asked < target.y - launch.position.y + 0.1) return NAN;
            // Far from the asked apex, the sign is plain without the costly search.
            const double middle =
                c.Flight(c.Gravity()).Position(launch, time / 2).y - launch.position.y;
            return middle > asked + 1 ? 1 : c.Flight(c.Gravity()).Apex(launch, time) - asked;
          },
          [](const auto&) -> double { return NAN; },
      },
      c.query.projectile.launch);
}

// Whether the heights of a lateral launch can surely be met, going by the straight line.
bool HasRoomForHeight(const Case& c, double launch_time, double time) {
  const auto* mode = std::get_if<LateralLaunch>(&c.query.projectile.launch);
  if (!mode || !(mode->apex_height || mode->midflight_height)) return true;
  const Vec3 from = c.Pivot(launch_time);
  const Vec3 to = c.TargetAt(launch_time + time);
  const double asked =
      c.AskedHeight(mode->apex_height ? *mode->apex_height : *mode->midflight_height, from, to);
  return asked > std::max(0.0, to.y - from.y) + 0.1;
}

TEST_P(EveryMode, HitsAndKeepsItsConstraint) {
  int hits = 0;
  ForCases(400, [&](const Case& c, Dice&) {
    const AimResult result = c.Solve();
    EXPECT_NE(result.outcome, Outcome::kNotConverged);
    EXPECT_EQ(result.outcome == Outcome::kHit, !result.solutions.empty());
    for (const Solution& shot : EveryShot(result)) ExpectSound(c, shot, 1e-9);
    for (const Solution& shot : result.solutions) {
      EXPECT_TRUE(c.WithinLimits(shot.aim_direction, shot.launch_speed, 1e-9));
    }
    for (const RejectedShot& rejected : result.rejected_shots) {
      EXPECT_FALSE(
          c.WithinLimits(rejected.solution.aim_direction, rejected.solution.launch_speed, 0));
    }
    EXPECT_TRUE(std::ranges::is_sorted(result.solutions, {}, [](const Solution& shot) {
      return shot.launch_time + shot.flight_time;
    }));
    hits += result.outcome == Outcome::kHit;
  });
  EXPECT_GE(hits, Trials(150));
}

TEST_P(EveryMode, HitsUnderDragAndSpin) {
  int hits = 0;
  int cases = 0;
  ForCases(30, [&](Case c, Dice& dice) {
    AddAir(c, dice);
    const AimResult result = c.Solve();
    for (const Solution& shot : result.solutions) ExpectSound(c, shot, 1e-6);
    hits += result.outcome == Outcome::kHit;
    EXPECT_NE(result.outcome, Outcome::kNotConverged);
    ++cases;
  });
  EXPECT_GT(hits, cases / 4);
}

TEST_P(EveryMode, ADenseScanFindsNothingItLeftOut) {
  int checked = 0;
  ForCases(mode() == Mode::kApex ? 30 : 120, [&](Case c, Dice&) {
    c.query.shooter.turret.reset();
    if (mode() == Mode::kLateralApex || mode() == Mode::kLateralMidflight) {
      // The scan works under the world's gravity, which then leaves the ground track alone.
      c.query.shooter.barrel_length = 0;
      c.query.projectile.acceleration.y = c.world.wind.y = 0;
    }
    const AimResult result = c.Solve();
    if (result.outcome == Outcome::kPointBlank) return;
    const double delay = c.query.shooter.launch_delay;
    const auto* range = std::get_if<SpeedRange>(&c.query.projectile.launch);
    double before = NAN;
    for (int i = 1; i <= kScanSteps; ++i) {
      const double time = i * kScanStep;
      if (IsFree()) {
        const std::optional<Vec3> own = c.Needed(delay, time);
        const double speed = own ? Norm(*own) : 0;
        if (!own || !c.WithinLimits(*own, speed, 0) ||
            (range && (speed < range->min_speed || speed > range->max_speed))) {
          continue;
        }
        ++checked;
        ASSERT_EQ(result.solutions.size(), 1) << time;
        if (mode() == Mode::kSoonestInRange) {
          ASSERT_LE(result.solutions[0].flight_time, time);
        } else {
          ASSERT_LE(result.solutions[0].launch_speed, speed * (1 + 1e-9)) << time;
        }
        continue;
      }
      const double residual = Residual(c, delay, time);
      if (std::exchange(before, residual) * residual < 0 && HasRoomForHeight(c, delay, time)) {
        ++checked;
        EXPECT_TRUE(std::ranges::any_of(EveryShot(result), [&](const Solution& shot) {
          return std::abs(shot.flight_time - time) <= kScanStep;
        })) << time;
      }
    }
  });
  EXPECT_GE(checked, Trials(15));
}

TEST_P(EveryMode, NoTryWithinTheLimitsComesCloserThanTheNearest) {
  int checked = 0;
  // Enough for a few whose path has a dip to each side of a corner.
  const int cases = mode() == Mode::kSpeed || IsFree() ? 1300 : 150;
  ForCases(cases, [&](Case c, Dice& dice) {
    c.query.shooter.turret.reset();
    c.query.shooter.max_speed = dice.Between(5, 20);
    const AimResult result = c.Solve();
    if (!result.nearest) return;
    ++checked;
    const Solution& nearest = *result.nearest;
    const auto miss = [&](Vec3 aim, double time) {
      const State launch{c.Pivot(nearest.launch_time) + aim * c.query.shooter.barrel_length,
                         c.Inherited() + aim * nearest.launch_speed};
      return Distance(c.Flight(nearest.gravity).Position(launch, time),
                      c.TargetAt(nearest.launch_time + time));
    };
    EXPECT_TRUE(c.WithinLimits(nearest.aim_direction, nearest.launch_speed, 1e-9));
    EXPECT_NEAR(nearest.miss_distance, miss(nearest.aim_direction, nearest.flight_time), 1e-7);
    if (mode() != Mode::kSpeed && !IsFree()) return;
    for (int i = 0; i < 300; ++i) {
      const double spread = i % 2 ? 0.05 : 2;
      const Vec3 aim = UnitOr(nearest.aim_direction + dice.InBox(spread, spread), {});
      const double time = nearest.flight_time * std::exp(dice.Between(-spread, spread));
      if (time > c.query.projectile.max_flight_time.value_or(1e12) || !c.WithinLimits(aim, 0, 0))
        continue;
      ASSERT_GE(miss(aim, time), nearest.miss_distance - 1e-7);
    }
  });
  EXPECT_GE(checked, Trials(cases * 20 / 150));
}

INSTANTIATE_TEST_SUITE_P(Modes, EveryMode, ::testing::Range(0, kModeCount));

TEST(Search, EndsWhereTheFamilyJumpsAndWhereATargetCirclesForEver) {
  for (const auto& [mode, seed] : {std::pair{Mode::kLateralApex, 2179},
                                   {Mode::kLateralApex, 4544},
                                   {Mode::kLeast, 6830},
                                   {Mode::kLeast, 7057}}) {
    Dice dice(seed * kModeCount + static_cast<int>(mode));
    EXPECT_NE(RandomCase(mode, dice).Solve().outcome, Outcome::kNotConverged) << seed;
  }
}

TEST(Turret, ADenseScanOfLaunchTimesFindsNothingItLeftOut) {
  constexpr double kStep = 0.02;
  int checked = 0;
  for (int seed = 0; seed < Trials(100); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Case c = RandomCase(Mode::kSpeed, dice);
    c.query.shooter.turret = {dice.InBox(1, 0.5), dice.Between(8, 60), dice.Between(8, 60)};
    const AimResult result = c.Solve();
    if (result.outcome == Outcome::kPointBlank) continue;
    Case fixed = c;
    fixed.query.shooter.turret.reset();
    std::vector<double> before;
    for (int i = 0; i < 400; ++i) {
      fixed.query.shooter.launch_delay = c.query.shooter.launch_delay + i * kStep;
      std::vector<Solution> shots = EveryShot(fixed.Solve());
      std::ranges::sort(shots, {}, &Solution::flight_time);
      std::vector<double> lateness;
      lateness.reserve(shots.size());
      for (const Solution& shot : shots)
        lateness.push_back(c.TurnTime(shot.aim_direction) - i * kStep);
      for (size_t k = 0; k < shots.size() && before.size() == shots.size(); ++k) {
        if (before[k] * lateness[k] >= 0 || std::abs(before[k] - lateness[k]) > 10 * kStep)
          continue;
        ++checked;
        EXPECT_TRUE(std::ranges::any_of(EveryShot(result), [&](const Solution& shot) {
          return std::abs(shot.launch_time - shots[k].launch_time) <= kStep;
        })) << shots[k].launch_time;
      }
      before = lateness;
    }
  }
  EXPECT_GE(checked, Trials(80));
}

TEST(RequiredSpeed, HitsWhereALittleLessDoesNot) {
  int checked = 0;
  for (int seed = 0; seed < Trials(300); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Case c = RandomCase(Mode::kSpeed, dice);
    if (seed % 10 == 0) AddAir(c, dice);
    c.query.shooter.turret.reset();
    c.query.shooter.max_speed.reset();
    c.query.projectile.launch = FixedSpeed{3};
    const std::optional<double> required = c.Solve().required_speed;
    if (!required || *required < 3) continue;
    ++checked;
    c.query.projectile.launch = FixedSpeed{*required};
    EXPECT_EQ(c.Solve().outcome, Outcome::kHit) << *required;
    c.query.projectile.launch = FixedSpeed{*required * (1 - 1e-5)};
    EXPECT_NE(c.Solve().outcome, Outcome::kHit) << *required;
  }
  EXPECT_GE(checked, Trials(200));
}

}  // namespace
}  // namespace deadeye::testing
