#include "core/src/motion/forecast/habits.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <optional>
#include <utility>

#include "core/src/math/constants.h"
#include "core/src/motion/forecast/track.h"

namespace deadeye {
namespace {

constexpr int kMostLags = 7;
constexpr int kMostKnots = 32;
// Of coordinates: what single precision leaves even in exact positions.
constexpr double kLeastNoise = 1e-7;
// These were chosen by hits on simulated dodgers, and a factor of two in any changes little.
constexpr int kMemoriesToWindow = 4;
constexpr double kDrift =
    0.25;  // Of the distance run: how far two runs that are alike drift apart.
constexpr double kFading = 2.5;  // A point at the window's far end counts exp(-kFading) as much.
constexpr double kEvenNovelty = 30;  // At this, the present motion counts as much as the past.

// A move over the ground. Multiplying by one of unit length turns it about up.
using Ground = std::complex<double>;

Vec3 Turn(Vec3 v, Ground turn) {
  return {v.x * turn.real() - v.z * turn.imag(), v.y, v.x * turn.imag() + v.z * turn.real()};
}

bool GivesVelocity(const Target& target) {
  return !IsZero(target.velocity) || target.path || !target.samples.empty();
}

bool ChangesVelocity(const Target& target) {
  return !IsZero(target.acceleration) || target.braking > 0 || target.turn_rate_degrees != 0;
}

// How the body has been moving.
struct Pace {
  double stride = 0;  // The root of the mean square of one step's move.
  int memory = 0;     // The steps after which its velocity says little of what it was.
};

Pace PaceOf(const Track& track, int most) {
  const std::span points = std::span(track.points).last(std::min<size_t>(track.points.size(), 512));
  const auto likeness = [&](int lag) {
    double sum = 0;
    double count = 0;
    for (size_t i = lag + 1; i < points.size(); ++i) {
      if (points[i].before <= lag) continue;
      sum += Dot(points[i].smooth - points[i - 1].smooth,
                 points[i - lag].smooth - points[i - lag - 1].smooth);
      ++count;
    }
    return count > 0 ? sum / count : 0;
  };
  const double square = likeness(0);
  Pace pace{std::sqrt(square), 1};
  while (pace.memory < most && likeness(pace.memory) > 0.3 * square) {
    pace.memory += 1 + pace.memory / 4;
  }
  return pace;
}

// The shape of the last moments of a track, to compare with earlier ones.
class Pattern {
 public:
  // An earlier moment, laid over the present by a shift and a turn about up.
  struct Match {
    int index = 0;
    double mismatch = 0;  // The weighted sum of squared distances.
    Vec3 centre;
    Ground turn;  // At any length.
  };

  // `next` is where the body is known to be heading, one step on.
  Pattern(const Track& track, double noise, double stride, int window, std::optional<Vec3> next)
      : points_(track.points) {
    // Two runs that are alike drift apart with time, so older points count for less.
    const auto add = [&](int lag, Vec3 position) {
      const double drift = kDrift * stride * (std::abs(lag) + 0.3);
      const double fade = std::exp(-kFading * std::abs(lag) / window);
      lags_.push_back({lag, fade / (noise * noise + drift * drift), position});
    };
    if (next) add(-1, *next);
    for (int k = 0, lag = -1; k <= kMostLags && lag < window; ++k) {
      lag = std::max(lag + 1, window * k * k / (kMostLags * kMostLags));
      const Track::Point& point = points_[points_.size() - 1 - lag];
      // Smoothing rounds off a turn that it has not seen the end of.
      add(lag, lag < 4 ? point.seen : point.smooth);
    }
    for (const Lag& lag : lags_) total_ += lag.weight;
    for (const Lag& lag : lags_) centre_ += lag.position * (lag.weight / total_);
    for (Lag& lag : lags_) {
      lag.position -= centre_;
      square_ += lag.weight * Dot(lag.position, lag.position);
      noise_ += 3 * lag.weight * noise * noise;
    }
  }

  template <typename PositionAt>
  Match Compare(int index, const PositionAt& position_at) const {
    const Vec3 origin = position_at(0);
    Vec3 sum;
    double square = 0;
    double heights = 0;
    double along = 0;
    double across = 0;
    for (const auto& [lag, weight, now] : lags_) {
      const Vec3 offset = position_at(lag) - origin;
      const Vec3 then = offset * weight;
      sum += then;
      square += Dot(then, offset);
      heights += now.y * then.y;
      along += now.x * then.x + now.z * then.z;
      across += now.z * then.x - now.x * then.z;
    }
    const double overlap = heights + std::sqrt(along * along + across * across);
    // A body that stands has no heading, and is then not turned.
    return {index,
            std::max(0.0, square_ + square - Dot(sum, sum) / total_ - 2 * overlap),
            origin + sum / total_,
            {along + noise_ + 1e-9, across}};
  }

  Match Compare(int index) const {
    return Compare(index, [&](int lag) { return points_[index - lag].smooth; });
  }

  Vec3 centre() const { return centre_; }
  // The mismatch that noise alone makes.
  double noise() const { return noise_; }

 private:
  struct Lag {
    int steps;
    double weight;
    Vec3 position;  // From the centre.
  };

  const std::vector<Track::Point>& points_;
  std::vector<Lag> lags_;
  double total_ = 0;
  Vec3 centre_;
  double square_ = 0;
  double noise_ = 0;
};

Vec3 ToWorld(const Frame& frame, Vec3 v) {
  return frame.side * v.x + frame.up * v.y + frame.forward * v.z;
}

Vec3 ToLocal(const Frame& frame, Vec3 v) {
  return {Dot(v, frame.side), Dot(v, frame.up), Dot(v, frame.forward)};
}

// The present motion, with the doubt of its fit. A body that has changed course before does so
// again, to a velocity that it has had.
Forecast CarryOn(const Trend& trend, const Track* track, double run_time, Vec3 spread,
                 const Frame& frame, const Sampling& sampling, RandomStream& random) {
  constexpr int kPieces = 12;
  Forecast forecast;
  std::vector<TimedPosition> samples;
  Vec3 position_error;
  Vec3 velocity_error;
  const auto gaussian = [&] {
    return Vec3{random.Gaussian() * spread.x, random.Gaussian() * spread.y,
                random.Gaussian() * spread.z};
  };
  for (int i = 0; i < sampling.count; ++i) {
    // Opposite errors come in pairs, so that their mean is the fit itself.
    position_error = i % 2 == 0 ? gaussian() * trend.centre_error : -position_error;
    velocity_error = i % 2 == 0 ? gaussian() * trend.velocity_error : -velocity_error;
    Target target = trend.target;
    target.position += position_error - velocity_error * trend.centre_time;
    target.velocity += velocity_error;
    Course course(target, frame);
    const double change = -run_time * std::log((i + random.Share()) / sampling.count);
    if (track != nullptr && change < sampling.horizon) {
      samples.clear();
      for (int k = 0; k <= kPieces; ++k) {
        samples.push_back({change * k / kPieces, course.Position(change * k / kPieces)});
      }
      const Track::Point* then = &track->points[1 + random.Bits() % (track->points.size() - 1)];
      const Vec3 move = then->before > 0 ? then->smooth - (then - 1)->smooth : Vec3{};
      samples.push_back(
          {change + track->step, samples.back().position + frame.Ground(ToWorld(frame, move))});
      course = Course(samples);
    }
    forecast.push_back({1, std::move(course)});
  }
  return forecast;
}

// What the body did after a matching moment, as if it did so from the last observation on.
Course Replay(const Track& track, const Pattern& pattern, const Pattern::Match& match, double start,
              double horizon, const Frame& frame, std::vector<TimedPosition>& samples) {
  const Ground turn = match.turn / std::sqrt(std::norm(match.turn));
  const Vec3 centre = ToWorld(frame, pattern.centre());
  const Vec3 side = ToWorld(frame, Turn({1, 0, 0}, turn));
  const Vec3 forward = ToWorld(frame, Turn({0, 0, 1}, turn));
  const auto sample = [&](int steps) {
    const Vec3 move = track.points[match.index + steps].smooth - match.centre;
    return TimedPosition{start + steps * track.step,
                         centre + side * move.x + frame.up * move.y + forward * move.z};
  };
  const int last = static_cast<int>(
      std::min<double>(track.points[match.index].after, std::ceil((horizon - start) / track.step)));
  const int first = std::min(last - 1, static_cast<int>(-start / track.step));
  const TimedPosition before = sample(first);
  const Vec3 now = Lerp(before.position, sample(first + 1).position, -before.time / track.step);
  const int stride = 1 + (last - first) / kMostKnots;
  samples.resize(2 + (last - first - 1) / stride);
  samples[0] = {0, now};
  for (int i = 1; i < std::ssize(samples); ++i) samples[i] = sample(first + 1 + (i - 1) * stride);
  return Course(samples);
}

// How many equal, independent samples some weighted moments are worth. Neighbours are one occasion.
double OccasionsAmong(std::vector<std::pair<int, double>> moments) {
  std::ranges::sort(moments);
  double total = 0;
  double squares = 0;
  double occasion = 0;
  for (size_t i = 0; i < moments.size(); ++i) {
    occasion += moments[i].second;
    if (i + 1 < moments.size() && moments[i + 1].first == moments[i].first + 1) continue;
    total += occasion;
    squares += std::pow(std::exchange(occasion, 0), 2);
  }
  return total * total / squares;
}

}  // namespace

Habits::Habits(const Body& body, const Frame& frame)
    : body_(body),
      frame_(frame),
      noise_(body.observation_noise > 0 ? body.observation_noise
                                        : EstimateNoise(body.observations)) {
  double farthest = 1e-30;
  for (const TimedPosition& seen : body.observations) {
    farthest = std::max(farthest, Dot(seen.position, seen.position));
  }
  noise_ = std::max(noise_, kLeastNoise * std::sqrt(farthest));
  trend_ = FitTrend(body.observations, noise_, frame);
  const Target& given = body.target;
  const Vec3 position = IsZero(given.position) ? trend_.target.position : given.position;
  if (GivesVelocity(given)) {
    trend_.target = given;
    trend_.velocity_error = 0;
  } else if (ChangesVelocity(given)) {
    const Vec3 velocity = trend_.target.velocity;
    trend_.target = given;
    trend_.target.velocity = velocity;
  }
  trend_.target.position = position;
  if (!IsZero(given.position)) trend_.centre_time = trend_.centre_error = 0;
}

Habits::Outlook Habits::Futures(const Sampling& sampling, RandomStream& random) const {
  // An axis along which nothing was ever seen to change has no noise, as in a 2D view.
  Vec3 spread;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    spread.*axis = std::ranges::any_of(body_.observations, [&](const TimedPosition& seen) {
      return seen.position.*axis != body_.observations[0].position.*axis;
    });
  }
  const auto carry_on = [&](const Track* track, double run_time, double share) {
    Sampling fewer = sampling;
    fewer.count = 2 * static_cast<int>(std::ceil(share * sampling.count / 4));
    Forecast forecast = CarryOn(trend_, track, run_time, spread, frame_, fewer, random);
    Normalize(forecast, share);
    return Outlook{std::move(forecast)};
  };
  if (trend_.is_steady) return carry_on(nullptr, kNever, 1);

  const Track track(body_.observations, noise_, frame_);
  const int count = static_cast<int>(track.points.size());
  const double start = body_.observations.back().time;
  const int ahead = static_cast<int>(
      std::min<double>(count, std::ceil((sampling.flight_time - start) / track.step) + 1));
  const Pace pace = PaceOf(track, ahead);
  const double run_time = 2 * (trend_.duration + pace.memory * track.step);
  const int window = std::max(1, std::min({std::max(kMemoriesToWindow * pace.memory, 6), count / 4,
                                           track.points.back().before}));
  if (track.points.back().before < window) return carry_on(&track, run_time, 1);

  const Course present(trend_.target, frame_);
  std::optional<Vec3> next;
  if (GivesVelocity(body_.target) && -start < track.step) {
    next = track.points.back().seen +
           ToLocal(frame_, present.Position(track.step) - present.Position(0));
  }
  const Pattern pattern(track, noise_, pace.stride, window, next);
  std::vector<std::pair<double, int>> matches;  // Each moment's mismatch, and its place.
  matches.reserve(count);
  for (int i = 0; i < count; ++i) {
    if (track.points[i].before >= window && track.points[i].after >= ahead) {
      matches.emplace_back(pattern.Compare(i).mismatch, i);
    }
  }
  if (matches.empty()) return carry_on(&track, run_time, 1);

  // More history allows both closer matches and more of them.
  const auto available = static_cast<double>(matches.size());
  const int kept = static_cast<int>(
      std::min({available, 3 * std::sqrt(available), static_cast<double>(sampling.count)}));
  std::ranges::nth_element(matches, matches.begin() + kept - 1);
  matches.resize(kept);
  std::ranges::sort(matches);
  const double least = matches[0].first;
  // Matches that differ by less than most of them do, or than noise does, count about the same.
  const double bandwidth = 2 * (matches[kept * 3 / 10].first - least) + pattern.noise() / 5 + 1e-9;

  std::vector<std::pair<int, double>> moments;
  Forecast forecast;
  forecast.reserve(kept);
  std::vector<TimedPosition> samples;
  for (const auto& [mismatch, index] : matches) {
    const double weight = std::exp((least - mismatch) / bandwidth);
    if (weight < 0.02) break;
    Course course =
        Replay(track, pattern, pattern.Compare(index), start, sampling.horizon, frame_, samples);
    if (!IsZero(body_.target.position)) {
      course = course.Shifted(body_.target.position - course.Position(0));
    }
    forecast.push_back({weight, std::move(course)});
    moments.emplace_back(index, weight);
  }

  // The present motion fits the pattern too. It takes over where it fits far better than any past
  // moment, and where the past is not much longer than a flight.
  const double own =
      pattern
          .Compare(
              0,
              [&](int lag) { return ToLocal(frame_, present.Position(start - lag * track.step)); })
          .mismatch;
  const double novelty = std::pow(least / (own + pattern.noise() + 0.1), 2);
  const double share =
      std::max(novelty / (novelty + kEvenNovelty), ahead / (ahead + 2 * available));
  const double replayed = share < 0.04 ? 1 : 1 - share;
  Normalize(forecast, replayed);
  if (replayed < 1) {
    for (WeightedCourse& future : carry_on(&track, run_time, share).forecast)
      forecast.push_back(std::move(future));
  }
  return {std::move(forecast), OccasionsAmong(moments) / (replayed * replayed)};
}

}  // namespace deadeye
