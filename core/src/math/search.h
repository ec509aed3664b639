// Roots and minima of a function of one variable. A function returns NaN where it has no value.
#pragma once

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

// Calls `found` with each root from the first knot to the last, in order, until it returns false
// or the budget runs out. Each cell between knots is halved until the bend of `f` is too small to
// hide a root, so close pairs are found; a tangent counts once. Put a knot at each corner of `f`.
// No cell is halved below `resolution` times its distance from zero.
void FindRoots(absl::FunctionRef<Sample(double)> f, std::span<const double> knots,
               double resolution, Budget& budget, absl::FunctionRef<bool(double)> found);

// The last point from `inside` toward `outside` at which `holds` is true.
double FindEdge(absl::FunctionRef<bool(double)> holds, double inside, double outside,
                int halvings = 50);

// Every local minimum that the knots show, refined, in order. The two ends count, and so do the
// edges of where `f` has a value.
std::vector<Sample> FindMinima(Function f, std::span<const double> knots);

// `cells` + 1 evenly spaced knots, with both ends exact.
std::vector<double> EvenKnots(double first, double last, int cells);

}  // namespace deadeye
