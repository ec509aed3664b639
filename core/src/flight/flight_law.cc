#include "core/src/flight/flight_law.h"

#include <algorithm>
#include <cmath>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// Below it, exp(-x) - 1 + x cancels, and its series takes over.
constexpr double kSeriesLimit = 0.25;

// (exp(-x) - 1 + x) / x^2, for |x| < kSeriesLimit.
double ExpRemainder(double x) {
  double even = 0;
  double odd = 0;
  for (size_t i = kDropSeries.size(); i > 0; i -= 2) {
    even = even * (x * x) + kDropSeries[i - 2];
    odd = odd * (x * x) + kDropSeries[i - 1];
  }
  return even + odd * x;
}

// log(1 + x) / x, which is 1 at 0.
double LogRatio(double x) { return x == 0 ? 1 : std::log1p(x) / x; }

}  // namespace

FlightLaw::FlightLaw(double time_step, const StepRule& rule, const StepRule& first_rule)
    : decay_(-std::log(rule.velocity_from_velocity) + 0.0),
      time_step_(time_step),
      tick_rate_(1 / time_step),
      has_plain_ticks_(decay_ == 0 && first_rule == rule),
      rule_(rule),
      first_rule_(first_rule),
      one_tick_remainder_(decay_ < kSeriesLimit ? ExpRemainder(decay_) : 0) {}

// With q = 1 - a, after n ticks the velocity is a^n v + b S g and the move is
// c S v + (d n + c b Q) g, where S = (1 - a^n) / q and Q = (n - S) / q.
StepRule FlightLaw::Repeated(double count) const {
  if (count == 0) return {};
  const auto [a, b, c, d] = rule_;
  const double x = decay_ * count;
  double kept = 0;
  double sum = 0;
  double sum_of_sums = 0;
  if (std::abs(x) < kSeriesLimit) {
    const double remainder = ExpRemainder(x);
    const double decay_over_q = 1 / (1 - decay_ * one_tick_remainder_);
    kept = 1 - x * (1 - x * remainder);
    sum = count * (1 - x * remainder) * decay_over_q;
    sum_of_sums = decay_over_q * decay_over_q * count * (count * remainder - one_tick_remainder_);
  } else {
    kept = std::exp(-x);
    sum = (1 - kept) / (1 - a);
    sum_of_sums = (count - sum) / (1 - a);
  }
  return {kept, b * sum, c * sum, d * count + c * b * sum_of_sums};
}

FlightLaw::Terms FlightLaw::GeneralAt(double time) const {
  if (!ticks()) {
    const double x = decay_ * time;
    if (std::abs(x) < kSeriesLimit) {
      const double drop = time * time * ExpRemainder(x);
      const double reach = time - decay_ * drop;
      const double keep = 1 - decay_ * reach;
      return {reach, drop, keep, reach, keep, reach};
    }
    const double keep = std::exp(-x);
    const double reach = (1 - keep) / decay_;
    return {reach, (time - reach) / decay_, keep, reach, keep, reach};
  }

  const double tick = std::floor(time / time_step_);
  const double share = time / time_step_ - tick;
  const StepRule before = tick > 0 ? first_rule_.Then(Repeated(tick - 1)) : Repeated(tick);
  const auto [a, b, c, d] = tick == 0 ? first_rule_ : rule_;
  const auto [keep, gain, reach, drop] = before;
  const double reach_step = c * keep;
  const double drop_step = c * gain + d;
  return {reach + share * reach_step,       drop + share * drop_step,
          reach_step / time_step_,          drop_step / time_step_,
          keep + share * (a * keep - keep), gain + share * (a * gain + b - gain)};
}

double FlightLaw::PeakTime(double speed, double gravity) const {
  if (!ticks()) {
    if (speed <= 0) return 0;
    return gravity > 0 ? speed / gravity * LogRatio(decay_ * speed / gravity) : kInfinity;
  }
  // Tick n + 1 climbs by c v_n - d gravity.
  const auto [a, b, c, d] = rule_;
  const auto [first_a, first_b, first_c, first_d] = first_rule_;
  const double second_speed = first_a * speed - first_b * gravity;
  const double second_climb = c * second_speed - d * gravity;
  if (second_climb <= 0) return first_c * speed - first_d * gravity > 0 ? time_step_ : 0;
  // The climb decays geometrically toward -limit / q.
  const double q = 1 - a;
  const double limit = (c * b + q * d) * gravity;
  if (limit <= 0) return kInfinity;
  const double ratio = second_climb / limit;
  const double climbing = a == 0 ? 1 : ratio * LogRatio(q * ratio) / LogRatio(-q);
  return (1 + std::max(1.0, std::ceil(climbing))) * time_step_;
}

}  // namespace deadeye
