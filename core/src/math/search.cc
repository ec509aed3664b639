#include "core/src/math/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// Below it, halving an interval may leave it as it was.
constexpr double kNarrowest = std::numeric_limits<double>::min();

// Turns samples, fed in order, into roots.
class RootReader {
 public:
  RootReader(absl::FunctionRef<Sample(double)> f, absl::FunctionRef<bool(double)> found)
      : f_(f), found_(found) {}

  // False once no more roots are wanted.
  bool Read(const Sample& sample) {
    if (std::abs(sample.value) <= sample.noise) {
      zeros_.push_back(sample.x);
      return true;
    }
    const std::optional<Sample> before = std::exchange(last_, sample);
    if (before && !std::isnan(before->value + sample.value) &&
        (before->value < 0) != (sample.value < 0)) {
      zeros_.clear();
      return found_(FindRoot([&](double x) { return f_(x).value; }, *before, sample));
    }
    return ReportZeros();
  }

  // A long run of zeros at the far end is noise that has outgrown the function, not a root.
  void Finish() {
    if (zeros_.size() == 1 || !last_) ReportZeros();
  }

 private:
  // A run of values lost in the noise is one tangent.
  bool ReportZeros() {
    if (zeros_.empty()) return true;
    const double middle = zeros_[zeros_.size() / 2];
    zeros_.clear();
    return found_(middle);
  }

  absl::FunctionRef<Sample(double)> f_;
  absl::FunctionRef<bool(double)> found_;
  std::optional<Sample> last_;  // The last that was not zero.
  std::vector<double> zeros_;
};

// Whether five even samples show every root between them. `bend` is how far the curve strays from
// the chord of half the cell, so the line through all five is off by less than twice that, even
// at a corner. A curve the other way can mask a part of the corner, which thrice allows for.
bool IsResolved(const std::array<Sample, 5>& cell) {
  const auto missing = std::ranges::count_if(cell, [](auto& s) { return std::isnan(s.value); });
  if (missing > 0) return missing == 5;

  const auto off_chord = [&](size_t middle, size_t half) {
    return std::abs(cell[middle].value -
                    (cell[middle - half].value + cell[middle + half].value) / 2);
  };
  const double bend = std::max({off_chord(1, 1), off_chord(2, 1), off_chord(3, 1)});
  if (bend <= cell[2].noise) return true;

  const double margin = 3 * bend;
  const auto [lowest, highest] = std::ranges::minmax(cell, {}, &Sample::value);
  if (lowest.value > margin || highest.value < -margin) return true;

  // A corner just inside an end can hide a pair of roots from samples that rise steadily.
  for (const Sample& end : {cell[0], cell[4]}) {
    if (std::abs(end.value) <= margin) return false;
  }
  const double direction = cell[4].value > cell[0].value ? 1 : -1;
  for (size_t i = 0; i < 4; ++i) {
    if (direction * (cell[i + 1].value - cell[i].value) <= margin) return false;
  }
  return true;
}

struct RootSearch {
  absl::FunctionRef<Sample(double)> f;
  double resolution;
  double least_width;
  double fine_until;
  Budget& budget;
  RootReader reader;

  // Reads the cell's samples after `first`. False once the search is over.
  bool Visit(const Sample& first, const Sample& middle, const Sample& last) {
    const std::array cell{first, f((first.x + middle.x) / 2), middle, f((middle.x + last.x) / 2),
                          last};
    if (!budget.Spend(2)) return false;
    // Where `f` has failed, looking closer is costly and seldom helps.
    constexpr double kFailureResolution = 0.05;
    const bool failed = std::ranges::count(cell, kInfinity, &Sample::noise) > 0;
    const double share = failed ? kFailureResolution : resolution;
    if (last.x - first.x > std::max({kNarrowest, least_width, share * std::abs(last.x)}) &&
        first.x < fine_until && !IsResolved(cell)) {
      return Visit(first, cell[1], middle) && Visit(middle, cell[3], last);
    }
    return std::all_of(cell.begin() + 1, cell.end(), [&](auto& s) { return reader.Read(s); });
  }
};

Sample Evaluate(Function f, double x) {
  const double value = f(x);
  return {x, std::isnan(value) ? kInfinity : value};
}

// The lowest point of the parabola through three samples, or NaN.
double Vertex(const Sample& low, const Sample& middle, const Sample& high) {
  const double left = (middle.x - low.x) * (high.value - middle.value);
  const double right = (high.x - middle.x) * (low.value - middle.value);
  return middle.x +
         ((high.x - middle.x) * right - (middle.x - low.x) * left) / (2 * (left + right));
}

// Golden-section search around `best`, which is no higher than its neighbours. Once the bracket is
// narrow a smooth function is a parabola, whose vertex is sharper than any comparison of values.
Sample RefineMinimum(Function f, Sample low, Sample best, Sample high, double resolution) {
  constexpr double kGolden = 0.3819660112501051;
  const double width = high.x - low.x;
  bool tried_parabola = false;
  while (high.x - low.x >
         std::max({kNarrowest, resolution * width, 8 * kEpsilon * std::abs(best.x)})) {
    if (!tried_parabola && high.x - low.x < 1e-4 * width) {
      tried_parabola = true;
      const double x = Vertex(low, best, high);
      if (x > low.x && x < high.x) {
        // If it is smooth, a second parabola, centred on the first's vertex, agrees.
        const double half = (high.x - low.x) / 2;
        const Sample vertex = Evaluate(f, x);
        const double again = Vertex(Evaluate(f, x - half), vertex, Evaluate(f, x + half));
        const bool lower = vertex.value <= best.value + 4 * kEpsilon * std::abs(best.value);
        if (lower && std::abs(again - x) < 1e-4 * half) return vertex;
      }
    }
    const bool rightward = high.x - best.x > best.x - low.x;
    const Sample probe = Evaluate(f, std::lerp(best.x, rightward ? high.x : low.x, kGolden));
    if (probe.value < best.value) {
      (rightward ? low : high) = best;
      best = probe;
    } else {
      (rightward ? high : low) = probe;
    }
  }
  return best;
}

}  // namespace

// Chandrupatla's method: inverse quadratic interpolation where the last three points make it safe,
// else bisection.
double FindRoot(Function f, Sample low, Sample high) {
  Sample newest = low;
  Sample opposite = high;
  double share = std::clamp(low.value / (low.value - high.value), 0.01, 0.99);
  for (int i = 0; i < 200 && newest.value != 0 && opposite.value != 0; ++i) {
    const double x = newest.x + (std::isnan(share) ? 0.5 : share) * (opposite.x - newest.x);
    const Sample probe{x, f(x)};
    if (std::isnan(probe.value)) break;
    Sample dropped = newest;
    if ((probe.value < 0) != (newest.value < 0)) dropped = std::exchange(opposite, newest);
    newest = probe;

    const double margin = 2 * kEpsilon * std::abs(x) / std::abs(opposite.x - x);
    if (!(margin < 0.5)) break;
    const auto [a, b, c] = std::array{newest.value, opposite.value, dropped.value};
    const double along = (x - opposite.x) / (dropped.x - opposite.x);
    const double up = (a - b) / (c - b);
    share = 0.5;
    if (up * up < along && (1 - up) * (1 - up) < 1 - along) {
      share = a / (b - a) * c / (b - c) +
              (dropped.x - x) / (opposite.x - x) * a / (c - a) * b / (c - b);
    }
    share = std::clamp(share, margin, 1 - margin);
  }
  return newest.value <= 0 && opposite.value != 0 ? newest.x : opposite.x;
}

void FindRoots(absl::FunctionRef<Sample(double)> f, std::span<const double> knots,
               double resolution, Budget& budget, absl::FunctionRef<bool(double)> found,
               double fine_until) {
  if (knots.size() < 2) return;
  const double least_width = 1e-6 * resolution * (knots[1] - knots[0]);
  RootSearch search{f, resolution, least_width, fine_until, budget, {f, found}};
  Sample first = f(knots[0]);
  if (!search.reader.Read(first)) return;
  for (const double knot : knots.subspan(1)) {
    const Sample middle = f((first.x + knot) / 2);
    const Sample last = f(knot);
    if (!budget.Spend(2) || !search.Visit(first, middle, last)) return;
    first = last;
  }
  search.reader.Finish();
}

double FindEdge(absl::FunctionRef<bool(double)> holds, double inside, double outside,
                int halvings) {
  for (int i = 0; i < halvings; ++i) {
    const double middle = (inside + outside) / 2;
    (holds(middle) ? inside : outside) = middle;
  }
  return inside;
}

std::vector<Sample> FindMinima(Function f, std::span<const double> knots, double resolution) {
  std::vector<Sample> samples;
  samples.reserve(knots.size());
  for (const double knot : knots) samples.push_back(Evaluate(f, knot));

  std::vector<Sample> minima;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Sample& here = samples[i];
    const Sample& low = samples[i == 0 ? i : i - 1];
    const Sample& high = samples[i + 1 == samples.size() ? i : i + 1];
    // Dips no deeper than rounding, along a flat stretch, are not worth refining.
    const double rounding = 16 * kEpsilon * std::abs(here.value);
    const bool dips = here.value < std::max(low.value, high.value) - rounding;
    const bool is_end = &low == &here || &high == &here;
    if (here.value == kInfinity || here.value > low.value || here.value > high.value) continue;
    // Two equal samples astride one dip.
    if (!minima.empty() && here.value == low.value && minima.back().x > low.x &&
        minima.back().x < here.x)
      continue;
    if (dips) {
      minima.push_back(RefineMinimum(f, low, here, high, resolution));
    } else if (is_end) {
      minima.push_back(here);
    }
  }
  return minima;
}

std::vector<double> EvenKnots(double first, double last, int cells) {
  std::vector<double> knots;
  knots.reserve(cells + 1);
  for (int i = 0; i <= cells; ++i) {
    knots.push_back(std::lerp(first, last, static_cast<double>(i) / cells));
  }
  return knots;
}

}  // namespace deadeye
