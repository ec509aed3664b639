#include "deadeye/core/flight/calibration.h"
#include "core/src/flight/engine_presets.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace deadeye {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using enum CalibrationOutcome;

constexpr double kStep = 1.0 / 60;
constexpr Vec3 kGravity{0, -9.81, 0};
constexpr Vec3 kUnseen{-11, 27, 6};  // A launch that no log holds.

// A game's loop: moves a body through the tick of this number.
using Loop = std::function<void(State& body, int tick)>;

Loop Damped(double damping) {
  return [=](State& body, int) {
    body.velocity = body.velocity * (1 - damping * kStep) + kGravity * kStep;
    body.position += body.velocity * kStep;
  };
}

Loop Following(StepRule rule, std::optional<StepRule> first, Vec3 gravity = kGravity) {
  return [=](State& body, int tick) {
    const auto [a, b, c, d] = tick == 0 ? first.value_or(rule) : rule;
    body = {body.position + body.velocity * c + gravity * d, body.velocity * a + gravity * b};
  };
}

TestShot Record(const Loop& loop, Vec3 velocity, int ticks) {
  State body{{1.2345678, 2.3456789, 0}, velocity};
  TestShot shot{velocity, {body.position}};
  for (int tick = 0; tick < ticks; ++tick) {
    loop(body, tick);
    shot.positions.push_back(body.position);
  }
  return shot;
}

CalibrationQuery Log(const Loop& loop, int ticks = 120) {
  return {kStep,
          kGravity,
          {Record(loop, {21.98765, 13.12345, 0}, ticks), Record(loop, {-6.54321, 24, 9}, ticks)}};
}

Vec3 Map(Vec3 v, const std::function<double(double)>& f) { return {f(v.x), f(v.y), f(v.z)}; }

CalibrationQuery Rounded(CalibrationQuery query, int places) {
  const double scale = std::pow(10.0, places);
  const auto round = [&](double value) { return std::round(value * scale) / scale; };
  for (TestShot& shot : query.shots) {
    shot.launch_velocity = Map(shot.launch_velocity, round);
    for (Vec3& position : shot.positions) position = Map(position, round);
  }
  return query;
}

CalibrationResult Calibrated(const CalibrationQuery& query) {
  return CalibrateEngine(query).value();
}

// How far the fitted rule is from the game's loop, after four seconds of a new shot.
double Miss(const CalibrationResult& result, const Loop& loop) {
  if (!result.step_rule) return std::numeric_limits<double>::infinity();
  const Loop fitted = Following(*result.step_rule, result.first_step_rule);
  return Distance(Record(fitted, kUnseen, 240).positions.back(),
                  Record(loop, kUnseen, 240).positions.back());
}

std::optional<PresetFit> Find(const CalibrationResult& result, Engine engine) {
  const auto found = std::ranges::find(result.presets, engine, &PresetFit::engine);
  return found == result.presets.end() ? std::nullopt : std::optional(*found);
}

void ExpectRefusal(const CalibrationQuery& query, CalibrationOutcome outcome, const char* words) {
  const CalibrationResult result = Calibrated(query);
  EXPECT_EQ(result.outcome, outcome) << result.message;
  EXPECT_THAT(result.message, HasSubstr(words));
  EXPECT_FALSE(result.step_rule);
  EXPECT_TRUE(result.presets.empty());
}

TEST(Calibration, NamesEachPresetThatFitsWithItsOwnDampingNumber) {
  const CalibrationResult result = Calibrated(Log(Damped(0.1)));
  EXPECT_LT(Miss(result, Damped(0.1)), 1e-9);
  EXPECT_FALSE(result.first_step_rule);
  EXPECT_EQ(Find(result, Engine::kGodot4In3D).value().linear_damping, 0.1);
  EXPECT_NEAR(*Find(result, Engine::kBullet).value().linear_damping, 1 - std::pow(1 - 0.1 / 60, 60),
              1e-9);
  EXPECT_EQ(Find(result, Engine::kBox2D3).value().substeps, 1);
  EXPECT_FALSE(Find(result, Engine::kPhysX));
  EXPECT_FALSE(Find(result, Engine::kChipmunk));
  EXPECT_TRUE(std::ranges::is_sorted(result.presets, {}, &PresetFit::max_error));
}

TEST(Calibration, FindsEveryPresetAgain) {
  for (const EnginePreset& preset : EnginePresets().subspan(1)) {
    if (preset.engine == Engine::kCustom) continue;
    SCOPED_TRACE(static_cast<int>(preset.engine));
    Physics physics = preset.Defaults();
    const bool damped = preset.damping_form != DampingForm::kNone && !preset.fixed;
    if (damped) physics.linear_damping = 0.25;
    if (preset.substeps > 0) physics.substeps = 7;
    CalibrationQuery query = Log(Following(preset.Rule(physics), preset.FirstRule(physics)));
    query.time_step = physics.time_step;
    const std::optional<PresetFit> fit = Find(Calibrated(query), preset.engine);
    ASSERT_TRUE(fit);
    EXPECT_EQ(fit->linear_damping, damped ? std::optional(0.25) : std::nullopt);
    EXPECT_EQ(fit->substeps, preset.substeps > 0 ? std::optional(7) : std::nullopt);
  }
}

TEST(Calibration, FitsAnyRuleWithAnyFirstTick) {
  std::mt19937 random(4);
  const auto share = [&] { return std::uniform_real_distribution()(random); };
  const auto any_rule = [&] {
    return StepRule{1 - std::pow(share(), 8), kStep * (0.5 + share()), kStep * (0.5 + share()),
                    kStep * kStep * share()};
  };
  for (int trial = 0; trial < 100; ++trial) {
    const StepRule rule = any_rule();
    const auto first = trial % 2 == 0 ? std::optional(any_rule()) : std::nullopt;
    const Loop loop = Following(rule, first);
    const CalibrationResult result = Calibrated(Log(loop, 10 + trial));
    EXPECT_LT(Miss(result, loop), 1e-6) << trial << ": " << result.message;
    EXPECT_EQ(result.first_step_rule.has_value(), first.has_value()) << trial;
  }
}

TEST(Calibration, SeesThroughFloat32) {
  const auto narrow = [](double value) -> double {
    const volatile auto single = static_cast<float>(value);  // GCC 12 can drop a bare cast.
    return single;
  };
  const Loop loop = [&](State& body, int tick) {
    Damped(0.1)(body, tick);
    body = {Map(body.position, narrow), Map(body.velocity, narrow)};
  };
  for (const int ticks : {10, 60, 600}) {
    const CalibrationResult result = Calibrated(Log(loop, ticks));
    EXPECT_LT(Miss(result, loop), 1e-3) << ticks << ": " << result.message;
    EXPECT_FALSE(result.first_step_rule);
    EXPECT_EQ(Find(result, Engine::kGodot4In3D).value().linear_damping, 0.1);
  }
}

TEST(Calibration, SeesThroughRounding) {
  const Loop unlisted = Following({0.997, kStep, kStep, 0.3 * kStep * kStep}, std::nullopt);
  for (const int places : {1, 2, 3, 4, 6}) {
    for (const Loop& loop : {Damped(0), Damped(0.1), unlisted}) {
      const CalibrationResult result = Calibrated(Rounded(Log(loop), places));
      EXPECT_LT(Miss(result, loop), 5 * std::pow(10.0, -places)) << places << result.message;
      EXPECT_FALSE(result.first_step_rule);
    }
  }
}

TEST(Calibration, SeesThroughSlightNoise) {
  std::mt19937 random(4);
  CalibrationQuery query = Log(Damped(0.1));
  for (TestShot& shot : query.shots) {
    for (Vec3& position : shot.positions) {
      position = Map(position, [&](double x) { return std::normal_distribution(x, 1e-3)(random); });
    }
  }
  EXPECT_LT(Miss(Calibrated(query), Damped(0.1)), 0.02);
}

TEST(Calibration, TakesWholeNumbersPerFrameAsExact) {
  const Vec3 gravity{0, 1, 0};
  const CalibrationResult result = Calibrated(
      {1, gravity, {{{3, -5, 0}, {{0, 0, 0}, {3, -4, 0}, {6, -7, 0}, {9, -9, 0}, {12, -10, 0}}}}});
  EXPECT_EQ(Find(result, Engine::kSemiImplicitEuler).value().linear_damping, 0);
  EXPECT_FALSE(Find(result, Engine::kVelocityVerlet));
  EXPECT_FALSE(Find(result, Engine::kBox2D2));  // It moves a body by 2 a tick at most.
}

TEST(Calibration, FitsDampingWithNoGravity) {
  CalibrationQuery query = Log(Following({0.99, 0, 0.99 * kStep, 0}, std::nullopt, {}));
  query.gravity = {};
  const CalibrationResult result = Calibrated(query);
  EXPECT_NEAR(result.step_rule.value().velocity_from_velocity, 0.99, 1e-12);
  EXPECT_THAT(result.message, HasSubstr("no gravity"));
}

TEST(Calibration, NeedsASlantOrTwoSpeeds) {
  CalibrationQuery query{kStep, kGravity, {Record(Damped(0.1), {0, 20, 0}, 120)}};
  ExpectRefusal(query, kTooLittleData, "slant");
  query.shots.push_back(Record(Damped(0.1), {}, 120));
  EXPECT_LT(Miss(Calibrated(query), Damped(0.1)), 1e-9);
}

TEST(Calibration, AsksForLongerShots) {
  ExpectRefusal(Log(Damped(0.1), 0), kTooLittleData, "at least 5 positions");
  ExpectRefusal(Log(Damped(0.1), 3), kTooLittleData, "at least 5 positions");
  ExpectRefusal(Rounded(Log(Damped(0.1), 8), 2), kTooLittleData, "every digit");
}

TEST(Calibration, PointsAtACollision) {
  const Loop bouncing = [](State& body, int tick) {
    if (tick == 50) body.velocity.y *= -0.5;
    Damped(0)(body, tick);
  };
  ExpectRefusal(Log(bouncing), kNoFit, "shots[0].positions[51]");
}

TEST(Calibration, PointsAtASkippedTick) {
  CalibrationQuery query = Rounded(Log(Damped(0.1)), 3);
  query.shots[1].positions.erase(query.shots[1].positions.begin() + 30);
  ExpectRefusal(query, kNoFit, "shots[1].positions[30]");
}

TEST(Calibration, PointsAtGravityThatIsTheWrongWay) {
  CalibrationQuery query = Log(Damped(0.1));
  for (const Vec3 gravity : {-kGravity, Vec3{0, 0, -9.81}, Vec3{}}) {
    query.gravity = gravity;
    ExpectRefusal(query, kNoFit, "axis and sign");
  }
}

TEST(Calibration, RefusesQuadraticDragAndVaryingSteps) {
  const Loop dragged = [](State& body, int tick) {
    body.velocity -= body.velocity * (0.001 * Norm(body.velocity) * kStep);
    Damped(0)(body, tick);
  };
  ExpectRefusal(Log(dragged), kNoFit, "quadratic drag");
  std::mt19937 random(4);
  const Loop varying = [&](State& body, int) {
    const double step = kStep * std::uniform_real_distribution(0.9, 1.1)(random);
    body.velocity += kGravity * step;
    body.position += body.velocity * step;
  };
  ExpectRefusal(Log(varying), kNoFit, "fixed physics tick");
}

TEST(Calibration, WarnsOfMistakesThatARuleAbsorbs) {
  const CalibrationQuery right = Log(Damped(0.1));
  CalibrationQuery query = right;
  query.time_step = 0.02;
  EXPECT_THAT(Calibrated(query).message, HasSubstr("check time_step"));
  query = right;
  query.gravity = kGravity / 2;
  EXPECT_THAT(Calibrated(query).message, HasSubstr("2 times the gravity"));
  query = right;
  for (TestShot& shot : query.shots) shot.positions.erase(shot.positions.begin());
  EXPECT_THAT(Calibrated(query).message, HasSubstr("a tick early"));
  query = right;
  for (TestShot& shot : query.shots) {
    shot.positions.insert(shot.positions.begin(), Vec3(shot.positions[0]));
  }
  EXPECT_THAT(Calibrated(query).message, HasSubstr("lags"));
}

TEST(Calibration, NamesTheFieldThatIsBad) {
  const auto error = [](const CalibrationQuery& query) {
    return std::string(CalibrateEngine(query).status().message());
  };
  EXPECT_THAT(error({0, kGravity, {{}}}), StartsWith("time_step:"));
  EXPECT_THAT(error({kStep, kGravity, {}}), StartsWith("shots:"));
  CalibrationQuery query = Log(Damped(0));
  query.shots[1].positions[7].y = std::nan("");
  EXPECT_THAT(error(query), StartsWith("shots[1].positions[7].y:"));
}

TEST(Calibration, StopsWhenTheBudgetIsSpent) {
  Budget budget({.steps_per_call = 5000});
  EXPECT_EQ(CalibrateEngine(Log(Damped(0)), &budget).status().code(),
            absl::StatusCode::kResourceExhausted);
}

TEST(Calibration, AnswersWildLogsWithFiniteNumbers) {
  std::mt19937 random(4);
  const std::array sizes{0.0, 5e-324, 1e-200, 1e-150, 1e-9, 1.0, 1e12};
  const auto size = [&] { return sizes[random() % sizes.size()]; };
  const auto vector = [&](double scale) {
    return Map({}, [&](double) { return scale * std::uniform_real_distribution(-1., 1.)(random); });
  };
  for (int trial = 0; trial < 2000; ++trial) {
    CalibrationQuery query{std::max(size(), 5e-324), vector(size()), {{vector(size()), {}}}};
    const double scale = size();
    for (int i = 0; i < 6; ++i) query.shots[0].positions.push_back(vector(scale));
    const CalibrationResult result = Calibrated(query);
    ASSERT_TRUE(std::isfinite(result.max_error)) << trial;
    const auto [a, b, c, d] = result.step_rule.value_or(StepRule{});
    ASSERT_TRUE(std::isfinite(a + b + c + d)) << trial;
  }
}

}  // namespace
}  // namespace deadeye
