#include "core/src/motion/forecast/track.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// An interval this many times the usual one is a gap, in which the body may have done anything.
constexpr double kGap = 4;
constexpr size_t kPointsToTune = 160;

constexpr std::array kAxes{&Vec3::x, &Vec3::y, &Vec3::z};

Vec3 Times(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

// What Kalman's filter does with an observation's surprise. It does not depend on what is seen.
struct Gains {
  double precision = 0;  // The inverse of the surprise's variance.
  double position = 0;
  double velocity = 0;
};

// The gains at each step of a run of up to `count` points, for a coordinate whose velocity wanders.
// The list ends once they have settled. Time is in steps, variances are in units of the noise's,
// and `wander` is the variance that each step adds to the velocity.
std::vector<Gains> GainsFor(double wander, size_t count) {
  constexpr double kUnknown = 1e6;
  constexpr double kSettled = 1e-6;
  double position_variance = 1;
  double covariance = 0;
  double velocity_variance = kUnknown;
  std::vector<Gains> gains(1);  // A run's first point is taken as it is.
  gains.reserve(std::min(count, kPointsToTune));
  while (gains.size() < count) {
    velocity_variance += wander;
    position_variance += 2 * covariance + velocity_variance;
    covariance += velocity_variance;
    const double precision = 1 / (position_variance + 1);
    const Gains next{precision, position_variance * precision, covariance * precision};
    if (std::abs(next.velocity - gains.back().velocity) < kSettled * next.velocity &&
        std::abs(next.position - gains.back().position) < kSettled * next.position)
      break;
    gains.push_back(next);
    velocity_variance -= next.velocity * covariance;
    position_variance = next.position;
    covariance = next.velocity;
  }
  return gains;
}

const Gains& GainsAt(const std::vector<Gains>& gains, size_t step) {
  return gains[std::min(step, gains.size() - 1)];
}

// The filter's state along all three axes.
struct Estimate {
  Vec3 position;
  Vec3 velocity;

  // Returns the surprise.
  Vec3 Observe(Vec3 seen, Vec3 position_gain, Vec3 velocity_gain) {
    position += velocity;
    const Vec3 surprise = seen - position;
    position += Times(position_gain, surprise);
    velocity += Times(velocity_gain, surprise);
    return surprise;
  }
};

// Along each axis, the wander under which the latest points are likeliest.
Vec3 LikeliestWanders(std::span<const Track::Point> points, double noise) {
  points = points.last(std::min(points.size(), kPointsToTune));
  Vec3 wanders;
  Vec3 least{kInfinity, kInfinity, kInfinity};
  for (const double wander : {1e-6, 1e-3, 0.02, 0.2, 1.0, 4.0, 20.0, 1e3}) {
    const std::vector<Gains> gains = GainsFor(wander, points.size());
    Estimate estimate;
    Vec3 squares;
    double logarithms = 0;
    double product = 1;
    for (size_t i = 0; i < points.size(); ++i) {
      const size_t step = std::min<size_t>(i, points[i].before);
      if (step == 0) {
        estimate = {points[i].seen};
        continue;
      }
      const auto [precision, position, velocity] = GainsAt(gains, step);
      const Vec3 surprise = estimate.Observe(points[i].seen, {position, position, position},
                                             {velocity, velocity, velocity});
      squares += Times(surprise, surprise) * precision;
      // One logarithm serves many points, so long as their product cannot underflow.
      product *= precision;
      if (product < 1e-200) logarithms += std::log(std::exchange(product, 1));
    }
    logarithms += std::log(product);
    for (const auto axis : kAxes) {
      // Twice the negative log of the likelihood.
      const double cost = squares.*axis / (noise * noise) - logarithms;
      if (!(cost < least.*axis)) continue;
      least.*axis = cost;
      wanders.*axis = wander;
    }
  }
  return wanders;
}

// Filters forward, and then carries what each surprise says back to the points before it. This is
// the disturbance smoother, which gives each observation's own noise.
void Smooth(std::vector<Track::Point>& points, double noise) {
  const Vec3 wanders = LikeliestWanders(points, noise);
  const std::vector<Gains> x = GainsFor(wanders.x, points.size());
  const std::vector<Gains> y = GainsFor(wanders.y, points.size());
  const std::vector<Gains> z = GainsFor(wanders.z, points.size());
  const auto gain = [&](const Track::Point& point, double Gains::* which) {
    return Vec3{GainsAt(x, point.before).*which, GainsAt(y, point.before).*which,
                GainsAt(z, point.before).*which};
  };
  // Until the backward pass, `smooth` holds each point's surprise.
  Estimate estimate;
  for (Track::Point& point : points) {
    if (point.before == 0) estimate = {point.seen};
    point.smooth =
        estimate.Observe(point.seen, gain(point, &Gains::position), gain(point, &Gains::velocity));
  }
  Vec3 on_position;
  Vec3 on_velocity;
  for (size_t i = points.size(); i-- > 0;) {
    Track::Point& point = points[i];
    if (point.after == 0) on_position = on_velocity = {};
    const Vec3 error = point.before == 0 ? -on_position
                                         : Times(point.smooth, gain(point, &Gains::precision)) -
                                               Times(on_position, gain(point, &Gains::position)) -
                                               Times(on_velocity, gain(point, &Gains::velocity));
    point.smooth = point.seen - error;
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
    points.push_back({.seen = local, .after = after++});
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
  Smooth(points, noise);
}

}  // namespace deadeye
