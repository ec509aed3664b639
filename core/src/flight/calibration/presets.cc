#include "core/src/flight/calibration/presets.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "core/src/flight/engine_presets.h"
#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// More substeps than this are hard to tell from one another; the custom rule still covers them.
constexpr int kMaxSubstepsTried = 16;
constexpr int kMaxTidyDigits = 6;

double RoundToDigits(double value, int digits) {
  if (value < 1e-12) return value;
  const double scale = std::pow(10.0, digits - 1 - std::floor(std::log10(value)));
  return std::round(value * scale) / scale;
}

double TopSpeed(const CalibrationQuery& query) {
  double longest = 0;
  for (const TestShot& shot : query.shots) {
    for (size_t i = 1; i < shot.positions.size(); ++i) {
      longest = std::max(longest, Distance(shot.positions[i], shot.positions[i - 1]));
    }
  }
  return longest / query.time_step;
}

// Fits one preset's settings.
class PresetFitter {
 public:
  PresetFitter(const EnginePreset& preset, double time_step, const RuleFitter& fitter,
               const LogNoise& noise)
      : preset_(preset), defaults_(preset.Defaults(time_step)), fitter_(fitter), noise_(noise) {}

  PresetMatch Fit(double kept) const {
    Physics best = FitDamping(defaults_, kept);
    RuleFit best_fit = Measure(best);
    double last_error = kInfinity;
    for (int count = 1; preset_.substeps > 0 && count <= kMaxSubstepsTried; ++count) {
      Physics physics = defaults_;
      physics.substeps = count;
      physics = FitDamping(physics, kept);
      const RuleFit fit = Measure(physics);
      if (fit.rms_error >= last_error) break;  // The error falls to one least, then rises.
      last_error = fit.rms_error;
      if (AsGood(best_fit, fit)) continue;
      best = physics;
      best_fit = fit;
    }
    if (damped()) best = Tidy(best, best_fit);
    best_fit = Measure(best);
    return {{.engine = preset_.engine,
             .linear_damping = damped() ? std::optional(best.linear_damping) : std::nullopt,
             .substeps = preset_.substeps > 0 ? std::optional(best.substeps) : std::nullopt,
             .max_error = best_fit.max_error},
            best_fit};
  }

 private:
  bool damped() const { return preset_.damping_form != DampingForm::kNone && !preset_.fixed; }

  std::optional<StepRule> FirstRule(const Physics& physics) const {
    return preset_.coasts_first_tick ? std::optional(preset_.FirstRule(physics)) : std::nullopt;
  }

  RuleFit Measure(const Physics& physics) const {
    return fitter_.Measure(preset_.Rule(physics), FirstRule(physics));
  }

  // Whether the log gives no reason to prefer `other`.
  bool AsGood(const RuleFit& fit, const RuleFit& other) const {
    return fit.rms_error <= 1.05 * other.rms_error + noise_.arithmetic + noise_.drift / 50 &&
           (fit.max_error <= noise_.tolerance || other.max_error > noise_.tolerance);
  }

  Physics FitDamping(Physics physics, double start) const {
    if (!damped()) return physics;
    const double kept = fitter_.RefineKept(start, [&](double share) {
      physics.linear_damping = preset_.DampingThatKeeps(share, physics);
      return fitter_.ResidualsOf(preset_.Rule(physics), FirstRule(physics));
    });
    physics.linear_damping = preset_.DampingThatKeeps(kept, physics);
    return physics;
  }

  // The shortest damping number that is as good: someone typed 0.1, not 0.1000003.
  Physics Tidy(const Physics& exact, const RuleFit& exact_fit) const {
    Physics tidy = exact;
    for (int digits = 0; digits <= kMaxTidyDigits; ++digits) {
      tidy.linear_damping = digits == 0 ? preset_.DampingThatKeeps(1, exact)
                                        : RoundToDigits(exact.linear_damping, digits);
      if (AsGood(Measure(tidy), exact_fit)) return tidy;
    }
    return exact;
  }

  const EnginePreset& preset_;
  Physics defaults_;
  const RuleFitter& fitter_;
  const LogNoise& noise_;
};

}  // namespace

std::vector<PresetMatch> MatchPresets(const CalibrationQuery& query, const RuleFitter& fitter,
                                      const LogNoise& noise, double kept) {
  const double top_speed = TopSpeed(query);
  std::vector<PresetMatch> matches;
  for (const EnginePreset& preset : EnginePresets()) {
    if (fitter.stopped()) break;
    if (preset.engine == Engine::kContinuous || preset.engine == Engine::kCustom) continue;
    if (preset.fixed && query.time_step != preset.time_step) continue;
    const double cap = preset.Defaults(query.time_step).speed_cap;
    if (cap > 0 && top_speed > cap + noise.tolerance / query.time_step) continue;
    const PresetMatch match = PresetFitter(preset, query.time_step, fitter, noise).Fit(kept);
    if (match.fit.max_error <= noise.tolerance) matches.push_back(match);
  }
  std::ranges::stable_sort(matches, {}, [](const PresetMatch& m) { return m.fit.max_error; });
  return matches;
}

}  // namespace deadeye
