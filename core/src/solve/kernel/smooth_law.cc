#include "core/src/solve/kernel/smooth_law.h"

#include <cmath>

namespace deadeye {
namespace {

bool EqualToRounding(double a, double b) { return std::abs(a - b) <= 2e-15 * std::abs(a); }

}  // namespace

std::optional<SmoothLaw> SmoothLaw::Of(const FlightLaw& law) {
  if (!law.ticks()) return SmoothLaw{law.decay(), law.vacuum() ? 0 : 1 / law.decay()};

  // Each tick's move is a times the last, plus pull g. An odd first tick must fit that too.
  const auto [a, b, c, d] = law.rule();
  const auto [first_a, first_b, first_c, first_d] = law.first_rule();
  const double pull = c * b + (1 - a) * d;
  if (!(0.5 <= a && a <= 1 && first_c > 0) || !EqualToRounding(c * first_a, a * first_c) ||
      !EqualToRounding(c * first_b + a * d, a * first_d + c * b)) {
    return std::nullopt;
  }

  // Match the first move, and the terminal velocity.
  const double rate = 1 / law.time_step();
  const double drag = law.decay() * rate;
  const FlightLaw::Terms tick = FlightLaw(drag).At(law.time_step());
  const double inverse_reach = 1 / tick.reach;
  double terminal_scale = pull * rate * inverse_reach;
  // So that a target in free fall cancels an undamped shot's fall exactly.
  if (EqualToRounding(1, terminal_scale)) terminal_scale = 1;
  const double lead = (first_d - terminal_scale * tick.drop) * inverse_reach;
  return SmoothLaw{.drag = drag,
                   .inverse_drag = drag > 0 ? 1 / drag : 0,
                   .speed_scale = first_c * inverse_reach,
                   .gravity_scale = terminal_scale - drag * lead,
                   .lead = lead,
                   .time_step = law.time_step(),
                   .tick_rate = rate,
                   .tick_reach = tick.reach,
                   .tick_drop = tick.drop};
}

}  // namespace deadeye
