#include "deadeye/core/flight/calibration.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "absl/strings/str_format.h"
#include "core/src/flight/calibration/advice.h"
#include "core/src/flight/calibration/fit.h"
#include "core/src/flight/calibration/noise.h"
#include "core/src/flight/calibration/presets.h"
#include "core/src/math/validator.h"

namespace deadeye {
namespace {

// A log fixes a rule if a flight of this many ticks is known to within this share of its length.
constexpr size_t kJudgedTicks = 240;
constexpr double kMaxUncertainty = 0.005;

// In a shorter log, a first tick of its own can match the rounding by chance.
constexpr size_t kChanceTicks = 10;

absl::Status Validate(const CalibrationQuery& query) {
  Validator check;
  check.Positive("time_step", query.time_step);
  check.Vector("gravity", query.gravity);
  const Path shots("shots");
  if (query.shots.empty()) check.Fail(shots, "is empty; must hold at least one recorded shot");
  for (size_t i = 0; i < query.shots.size(); ++i) {
    const TestShot& shot = query.shots[i];
    check.Vector(shots[i].Dot("launch_velocity"), shot.launch_velocity);
    for (size_t tick = 0; tick < shot.positions.size(); ++tick) {
      check.Vector(shots[i].Dot("positions")[tick], shot.positions[tick]);
    }
  }
  return check.status();
}

// Whether a request may carry the rule, and it gives the log.
bool Fits(const RuleFit& fit, const LogNoise& noise) {
  const auto in_range = [](const StepRule& rule) {
    const auto [a, b, c, d] = rule;
    return b <= kMaxMagnitude && c <= kMaxMagnitude && d <= kMaxMagnitude;
  };
  return fit.max_error <= noise.tolerance && in_range(fit.rule) &&
         in_range(fit.first_rule.value_or(fit.rule));
}

CalibrationResult Calibrate(const CalibrationQuery& query, Budget& budget) {
  using enum CalibrationOutcome;
  if (auto advice = MissingShots(query)) return {.outcome = kTooLittleData, .message = *advice};

  const RuleFitter fitter(query, budget);
  const RuleFit steady = fitter.FitFreely(/*own_first_tick=*/false);
  const RuleFit loose = fitter.FitFreely(/*own_first_tick=*/true);
  const RuleFit& closest = loose.max_error < steady.max_error ? loose : steady;
  LogNoise noise = EstimateNoise(query, fitter.ResidualsOf(closest.rule, closest.first_rule));
  // A log that fits to the last bit was not rounded, however round its numbers look.
  const RuleFit& witness = fitter.longest_ticks() < kChanceTicks ? steady : closest;
  if (witness.max_error <= noise.arithmetic) {
    noise = {.arithmetic = noise.arithmetic, .tolerance = 10 * noise.arithmetic};
  }

  RuleFit best = Fits(steady, noise) ? steady : loose;
  if (!Fits(best, noise)) {
    const double error = std::min(closest.max_error, std::numeric_limits<double>::max());
    return {.outcome = kNoFit, .message = ExplainNoFit(query, noise, error), .max_error = error};
  }
  const double scatter = std::max(best.rms_error, noise.decimal / std::sqrt(12.0));
  if (!(fitter.Uncertainty(best, scatter, kJudgedTicks) <= kMaxUncertainty)) {
    return {.outcome = kTooLittleData,
            .message = absl::StrFormat(
                "The shots are too short, too slow or too coarsely rounded to fix a step rule: a "
                "flight of %d ticks could be off by more than %g%%. Record longer shots that are "
                "launched at a slant and seen to fall, near the origin, with every digit.",
                kJudgedTicks, 100 * kMaxUncertainty),
            .max_error = best.max_error};
  }

  CalibrationResult result{.outcome = kFitted};
  const std::vector<PresetMatch> matches =
      MatchPresets(query, fitter, noise, best.rule.velocity_from_velocity);
  for (const PresetMatch& match : matches) result.presets.push_back(match.preset);
  // A preset has fewer numbers to bend to the noise, so it holds better past the end of the log.
  const auto simpler = std::ranges::find_if(matches, [&](const PresetMatch& match) {
    return match.fit.first_rule.has_value() == best.first_rule.has_value() &&
           match.fit.rms_error <= 2 * best.rms_error + noise.arithmetic + noise.drift / 20;
  });
  if (simpler != matches.end()) best = simpler->fit;
  result.step_rule = best.rule;
  result.first_step_rule = best.first_rule;
  result.max_error = best.max_error;
  result.message = DescribeFit(query, result);
  return result;
}

}  // namespace

absl::StatusOr<CalibrationResult> CalibrateEngine(const CalibrationQuery& query, Budget* budget) {
  if (absl::Status status = Validate(query); !status.ok()) return status;
  Budget own_budget;
  Budget& work = budget != nullptr ? *budget : own_budget;
  CalibrationResult result = Calibrate(query, work);
  if (!work.status().ok()) return work.status();
  return result;
}

}  // namespace deadeye
