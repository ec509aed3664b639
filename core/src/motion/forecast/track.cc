#include "core/src/motion/forecast/track.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace deadeye {
namespace {

// An interval this many times the usual one is a gap, in which the body may have done anything.
constexpr double kGap = 4;
constexpr size_t kPointsToTune = 160;

// Kalman's filter for one coordinate whose velocity wanders. Time is in steps, variances are in
// units of the noise's, and `wander` is the variance that each step adds to the velocity.
struct Filter {
  static constexpr double kUnknown = 1e6;

  double position = 0;
  double velocity = 0;
  double position_variance = 1;
  double covariance = 0;
  double velocity_variance = kUnknown;

  // What one observation did: its surprise, the inverse of that's variance, and the gains.
  struct Update {
    double surprise = 0;
    double precision = 0;
    double position_gain = 0;
    double velocity_gain = 0;
  };

  Update Observe(double seen, double wander) {
    velocity_variance += wander;
    position_variance += 2 * covariance + velocity_variance;
    covariance += velocity_variance;
    const double precision = 1 / (position_variance + 1);
    const Update update{seen - position - velocity, precision, position_variance * precision,
                        covariance * precision};
    position += velocity + update.position_gain * update.surprise;
    velocity += update.velocity_gain * update.surprise;
    velocity_variance -= update.velocity_gain * covariance;
    position_variance = update.position_gain;
    covariance = update.velocity_gain;
    return update;
  }
};

// The wander under which the latest points are likeliest.
double LikeliestWander(std::span<const Track::Point> points, double Vec3::* axis, double noise) {
  constexpr std::array kWanders{1e-6, 1e-3, 0.02, 0.2, 1.0, 4.0, 20.0, 1e3};
  points = points.last(std::min(points.size(), kPointsToTune));
  std::array<Filter, kWanders.size()> filters;
  std::array<double, kWanders.size()> costs{};  // Twice the negative log of the likelihood.
  std::array<double, kWanders.size()> products{};
  products.fill(1);
  for (size_t i = 0; i < points.size(); ++i) {
    const double seen = points[i].seen.*axis / noise;
    if (i == 0 || points[i].before == 0) {
      filters.fill({.position = seen});
      continue;
    }
    for (size_t k = 0; k < filters.size(); ++k) {
      const Filter::Update update = filters[k].Observe(seen, kWanders[k]);
      costs[k] += update.surprise * update.surprise * update.precision;
      products[k] *= update.precision;
      // One logarithm serves many points, so long as their product cannot underflow.
      if (products[k] < 1e-200) costs[k] -= std::log(std::exchange(products[k], 1));
    }
  }
  for (size_t k = 0; k < costs.size(); ++k) costs[k] -= std::log(products[k]);
  return kWanders[std::ranges::min_element(costs) - costs.begin()];
}

// Filters forward, and then carries what each surprise says back to the points before it. This is
// the disturbance smoother, which gives each observation's own noise.
void Smooth(std::vector<Track::Point>& points, double Vec3::* axis, double noise) {
  const double wander = LikeliestWander(points, axis, noise);
  std::vector<Filter::Update> updates(points.size());
  Filter filter;
  for (size_t i = 0; i < points.size(); ++i) {
    if (points[i].before == 0) {
      filter = {.position = points[i].seen.*axis};
    } else {
      updates[i] = filter.Observe(points[i].seen.*axis, wander);
    }
  }
  double on_position = 0;
  double on_velocity = 0;
  for (size_t i = points.size(); i-- > 0;) {
    if (points[i].after == 0) on_position = on_velocity = 0;
    const auto [surprise, precision, position_gain, velocity_gain] = updates[i];
    const double error =
        points[i].before == 0
            ? -on_position
            : surprise * precision - position_gain * on_position - velocity_gain * on_velocity;
    points[i].smooth.*axis = points[i].seen.*axis - error;
    on_position += error;
    on_velocity += on_position;
  }
}

}  // namespace

Track::Track(std::span<const TimedPosition> observations, double noise, const Frame& frame) {
  std::vector<double> intervals;
  intervals.reserve(observations.size());
  for (size_t i = 1; i < observations.size(); ++i) {
    intervals.push_back(observations[i].time - observations[i - 1].time);
  }
  // Packets that come in bursts have many short intervals, which are not the usual one.
  const auto usual = intervals.begin() + std::ssize(intervals) * 3 / 4;
  std::ranges::nth_element(intervals, usual);
  const double longest = kGap * *usual;
  std::erase_if(intervals, [&](double interval) { return interval > longest; });
  for (const double interval : intervals) step += interval;
  step /= static_cast<double>(intervals.size());

  // Backward, starting anew at the last observation before each gap.
  points.reserve(observations.size() + 1);
  double run_end = observations.back().time;
  int after = 0;
  const auto add = [&](Vec3 p) {
    const Vec3 local{Dot(p, frame.side), Dot(p, frame.up), Dot(p, frame.forward)};
    points.push_back({.seen = local, .smooth = local, .after = after++});
  };
  add(observations.back().position);
  for (size_t i = observations.size() - 1; i-- > 0;) {
    const auto& [start, from] = observations[i];
    const auto& [end, to] = observations[i + 1];
    if (end - start > longest) {
      run_end = start;
      after = 0;
      add(from);
      continue;
    }
    while (after * step <= run_end - start + 1e-6 * step) {
      add(Lerp(from, to, std::clamp((run_end - start - after * step) / (end - start), 0.0, 1.0)));
    }
  }
  std::ranges::reverse(points);
  for (size_t i = 1; i < points.size(); ++i) {
    points[i].before = points[i - 1].after == 0 ? 0 : points[i - 1].before + 1;
  }
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) Smooth(points, axis, noise);
}

}  // namespace deadeye
