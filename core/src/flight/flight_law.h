#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "absl/base/attributes.h"
#include "deadeye/core/flight/engine.h"

namespace deadeye {

// (exp(-x) - 1 + x) / x^2 = 1/2! - x/3! + x^2/4! ..., good to rounding for |x| < log(2) / 2.
inline constexpr auto kDropSeries = [] {
  std::array<double, 12> terms{0.5};
  for (size_t i = 1; i < terms.size(); ++i) terms[i] = -terms[i - 1] / static_cast<double>(i + 2);
  return terms;
}();

// The form that vacuum, linear drag and every engine's ticks share: launched at velocity v under a
// steady acceleration g, a body has moved A(t) v + B(t) g after time t.
class FlightLaw {
 public:
  struct Terms {
    double reach;       // A.
    double drop;        // B.
    double reach_rate;  // dA/dt: between ticks, along the chord.
    double drop_rate;   // dB/dt.
    double keep;        // The body's own velocity is keep v + gain g.
    double gain;
  };

  // In a vacuum.
  FlightLaw() = default;
  // Continuous, with dv/dt = g - drag v.
  explicit FlightLaw(double drag) : decay_(drag) {}
  // In ticks of length `time_step`, moving straight from one to the next.
  FlightLaw(double time_step, const StepRule& rule, const StepRule& first_rule);

  // Before launch, the flight is run backward; the terms may then overflow.
  ABSL_ATTRIBUTE_ALWAYS_INLINE Terms At(double time) const {
    if (vacuum()) return {time, time * time / 2, 1, time, 1, time};
    if (!has_plain_ticks_) return GeneralAt(time);
    const auto [a, b, c, d] = rule_;
    const double ticks = time / time_step_;
    const double tick = std::floor(ticks);
    const double drop_step = c * b * tick + d;
    const double drop = tick * (d + c * b * (tick - 1) / 2) + (ticks - tick) * drop_step;
    return {c * ticks, drop, c * tick_rate_, drop_step * tick_rate_, 1, b * ticks};
  }

  // When a body that climbs at `speed` against an acceleration of `gravity` stops climbing: 0 if
  // it does not climb, and infinity if it never stops.
  double PeakTime(double speed, double gravity) const;

  bool ticks() const { return time_step_ > 0; }
  bool vacuum() const { return !ticks() && decay_ == 0; }
  double time_step() const { return time_step_; }
  const StepRule& rule() const { return rule_; }
  const StepRule& first_rule() const { return first_rule_; }
  // The velocity decays as exp(-decay x): x is the time, or the number of ticks.
  double decay() const { return decay_; }

 private:
  Terms GeneralAt(double time) const;
  // The rule of `count` ordinary ticks in a row.
  StepRule Repeated(double count) const;

  double decay_ = 0;
  double time_step_ = 0;
  double tick_rate_ = 0;
  bool has_plain_ticks_ = false;  // All alike, and with no damping.
  StepRule rule_;
  StepRule first_rule_;
  double one_tick_remainder_ = 0.5;  // ExpRemainder(decay_).
};

}  // namespace deadeye
