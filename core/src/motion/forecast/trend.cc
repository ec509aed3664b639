#include "core/src/motion/forecast/trend.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace deadeye {
namespace {

constexpr size_t kLongestWindow = 256;
// Of its standard error: an acceleration smaller than this is noise.
constexpr double kSignificant = 3;

// A least-squares polynomial in time, of degree 1 or 2. Its terms are orthogonal over the window:
// 1, u and u^2 - skew u - spread, where u is the time from the window's centre.
struct Fit {
  size_t count = 0;
  double centre = 0;
  double skew = 0;
  double spread = 0;
  std::array<Vec3, 3> terms;
  std::array<double, 3> squares{};  // The sum of each term's square.
  double residual = 0;              // The sum of squared distances.

  std::array<double, 3> Basis(double time) const {
    const double u = time - centre;
    return {1, u, u * (u - skew) - spread};
  }
  Vec3 At(double time) const {
    const std::array basis = Basis(time);
    return terms[0] + terms[1] * basis[1] + terms[2] * basis[2];
  }
};

Fit FitWindow(std::span<const TimedPosition> window, size_t degree) {
  Fit fit{.count = window.size()};
  const auto count = static_cast<double>(window.size());
  for (const auto& [time, position] : window) fit.centre += time / count;
  for (const auto& [time, position] : window) {
    const double u = time - fit.centre;
    fit.spread += u * u / count;
    fit.skew += u * u * u / count;
  }
  fit.skew = fit.spread > 0 ? fit.skew / fit.spread : 0;
  const Vec3 origin = window.back().position;
  for (const auto& [time, position] : window) {
    const std::array basis = fit.Basis(time);
    for (size_t k = 0; k <= degree; ++k) {
      fit.terms[k] += (position - origin) * basis[k];
      fit.squares[k] += basis[k] * basis[k];
    }
  }
  for (size_t k = 0; k <= degree; ++k) {
    fit.terms[k] = fit.squares[k] > 0 ? fit.terms[k] / fit.squares[k] : Vec3{};
  }
  fit.terms[0] += origin;
  for (const auto& [time, position] : window) {
    const Vec3 error = position - fit.At(time);
    fit.residual += Dot(error, error);
  }
  return fit;
}

// Grows the window until the residual fails a chi-squared test that noise fails once in thousands.
Fit LongestFit(std::span<const TimedPosition> observations, double noise, size_t degree) {
  const size_t most = std::min(observations.size(), kLongestWindow);
  Fit best = FitWindow(observations.last(std::min(most, degree + 1)), degree);
  while (best.count < most) {
    const Fit next =
        FitWindow(observations.last(std::min(most, best.count + 1 + best.count / 4)), degree);
    const auto freedom = static_cast<double>(3 * (next.count - degree - 1));
    if (next.residual > noise * noise * (1.1 * freedom + 4 * std::sqrt(2 * freedom) + 4)) break;
    best = next;
  }
  return best;
}

// A jump ends at the lowest height that was seen, and a bend over the ground is a steady turn.
void AddCurve(Vec3 acceleration, double error, double lowest, bool is_steady, const Frame& frame,
              Target& target) {
  const double lift = frame.Height(acceleration);
  if (std::abs(lift) > kSignificant * error && (lift < 0 || is_steady)) {
    target.acceleration = frame.up * lift;
    if (lift < 0 && (!is_steady || frame.Height(target.velocity) > 0 ||
                     lowest < frame.Height(target.position))) {
      target.floor_height = lowest;
    }
  }
  const Vec3 ground = frame.Ground(target.velocity);
  const Vec3 heading = UnitOr(ground, {});
  const double across = Dot(acceleration, Cross(frame.up, heading));
  const double along = Dot(acceleration, heading);
  if (std::abs(across) > std::max(kSignificant * error, std::abs(along))) {
    target.turn_rate_degrees = across / Norm(ground) / kRadiansPerDegree;
  } else if (is_steady && Norm(frame.Ground(acceleration)) > kSignificant * error) {
    target.acceleration += frame.Ground(acceleration);
  }
}

}  // namespace

// A third divided difference is zero for any steady acceleration, so scaled to unit length it is
// nearly all noise. Its median ignores the turns.
double EstimateNoise(std::span<const TimedPosition> observations) {
  constexpr double kMedianLength = 1.538;  // Of a unit Gaussian in three dimensions.
  observations = observations.last(std::min(observations.size(), kLongestWindow));
  std::vector<double> lengths;
  for (size_t first = 0; first + 4 <= observations.size(); ++first) {
    const auto four = observations.subspan(first, 4);
    const double span = four[3].time - four[0].time;
    Vec3 sum;
    double square = 0;
    for (const TimedPosition& one : four) {
      double weight = 1;
      for (const TimedPosition& other : four) {
        if (&other != &one) weight *= span / (one.time - other.time);
      }
      sum += (one.position - four[0].position) * weight;
      square += weight * weight;
    }
    if (std::isfinite(square)) lengths.push_back(Norm(sum) / std::sqrt(square));
  }
  if (lengths.empty()) return 0;
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  return *middle / kMedianLength;
}

Trend FitTrend(std::span<const TimedPosition> observations, double noise, const Frame& frame) {
  Fit fit = LongestFit(observations, noise, 1);
  bool curves = false;
  if (fit.count < std::min(observations.size(), kLongestWindow) && observations.size() > 3) {
    const Fit curve = LongestFit(observations, noise, 2);
    curves =
        curve.count > 3 && (2 * curve.count > 3 * fit.count || curve.count == observations.size());
    if (curves) fit = curve;
  }
  const double last = observations.back().time;
  Trend trend{.duration = last - observations[observations.size() - fit.count].time,
              .is_steady = fit.count == std::min(observations.size(), kLongestWindow),
              .centre_time = fit.centre,
              .centre_error = noise / std::sqrt(fit.squares[0]),
              .velocity_error = fit.squares[1] > 0 ? noise / std::sqrt(fit.squares[1]) : 0};
  Target& target = trend.target;
  target.position = fit.At(0);
  target.velocity = fit.terms[1] - fit.terms[2] * (2 * fit.centre + fit.skew);
  if (!curves) return trend;

  const double error = 2 * noise / std::sqrt(fit.squares[2]);
  trend.velocity_error = std::hypot(trend.velocity_error, error * fit.centre);
  double lowest = frame.Height(target.position);
  for (const auto& seen : observations.last(std::min(observations.size(), kLongestWindow))) {
    // The lowest of many lies about two deviations under the floor.
    lowest = std::min(lowest, frame.Height(seen.position) + 2 * noise);
  }
  AddCurve(fit.terms[2] * 2, error, lowest, trend.is_steady, frame, target);
  return trend;
}

}  // namespace deadeye
