// Roots and minima of a function of one variable. A function returns NaN where it has no value.
#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

struct Sample {
  double x = 0;
  double value = 0;
  double noise = 0;  // A value this close to zero cannot be told from it.
};

using Function = absl::FunctionRef<double(double)>;

// The root between two samples of opposite sign, to full precision. Where `f` jumps across zero
// instead, the point just on the negative side.
double FindRoot(Function f, Sample low, Sample high);

// The secant method from the sample `now`, kept between `low` and `high`, for a function that only
// rises or only falls, at about `slope`. It returns the last sample, which is within its noise of
// zero unless the root lies beyond a bound or `f` jumps across zero.
template <class F>
Sample FollowRoot(F f, Sample now, double low, double high, double slope) {
  constexpr int kSecantSteps = 8;  // After these, every other step bisects.
  constexpr int kMostSteps = 64;
  bool low_tried = false;
  bool high_tried = false;
  for (int i = 0; i < kMostSteps && std::abs(now.value) > now.noise; ++i) {
    const bool rightward = (now.value > 0) == (slope < 0);
    (rightward ? low : high) = now.x;
    (rightward ? low_tried : high_tried) = true;
    if (!(high - low > 2 * std::numeric_limits<double>::epsilon() * std::abs(now.x))) break;
    double x = now.x - now.value / slope;
    const bool bracketed = low_tried && high_tried;
    if (x == now.x) break;
    if (!(x > low && x < high) || (bracketed && i >= kSecantSteps && i % 2 == 0)) {
      x = bracketed ? (low + high) / 2 : rightward ? high : low;
    }
    const Sample next = f(x);
    const double secant = (next.value - now.value) / (next.x - now.x);
    slope = secant * slope > 0 ? secant : slope / 4;
    now = next;
  }
  return now;
}

// Calls `found` with each root from the first knot to the last, in order, until it returns false
// or the budget runs out. Each cell between knots is halved until the bend of `f` is too small to
// hide a root, so close pairs are found; a tangent counts once. Put a knot at each corner of `f`.
// No cell is halved below `resolution` times its distance from zero, or at all past `fine_until`.
void FindRoots(absl::FunctionRef<Sample(double)> f, std::span<const double> knots,
               double resolution, Budget& budget, absl::FunctionRef<bool(double)> found,
               double fine_until = std::numeric_limits<double>::infinity());

// The last point from `inside` toward `outside` at which `holds` is true.
double FindEdge(absl::FunctionRef<bool(double)> holds, double inside, double outside,
                int halvings = 50);

// Every local minimum that the knots show, refined, in order. The two ends count, and so do the
// edges of where `f` has a value. Each is placed to within `resolution` of its two cells.
std::vector<Sample> FindMinima(Function f, std::span<const double> knots,
                               double resolution = 1e-13);

// `cells` + 1 evenly spaced knots, with both ends exact.
std::vector<double> EvenKnots(double first, double last, int cells);

}  // namespace deadeye
