#include "core/src/motion/forecast/forecast.h"

#include <algorithm>
#include <cmath>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

constexpr int kMostTurns = 24;
// A motion that bends is followed in this many straight pieces, beside the turns.
constexpr int kPieces = 16;

// At a random moment, the time to the next turn has a density in proportion to the chance that a
// run lasts longer: level up to the shortest run, and then falling evenly. This is its quantile.
double TimeToFirstTurn(const Strafe& strafe, double share) {
  const double shortest = strafe.min_turn_time;
  const double spread = strafe.max_turn_time - shortest;
  const double mean = shortest + spread / 2;
  if (share * mean <= shortest) return share * mean;
  return strafe.max_turn_time - std::sqrt(2 * spread * mean * (1 - share));
}

}  // namespace

void Normalize(Forecast& forecast, double total) {
  double sum = 0;
  for (const WeightedCourse& future : forecast) sum += future.weight;
  for (WeightedCourse& future : forecast) future.weight = future.weight / sum * total;
}

std::vector<int> EvenDraws(const Forecast& forecast, int count) {
  std::vector<int> draws(count);
  int index = 0;
  double reached = forecast[0].weight;
  for (int i = 0; i < count; ++i) {
    while (reached * count < i + 0.5 && index + 1 < std::ssize(forecast)) {
      reached += forecast[++index].weight;
    }
    draws[i] = index;
  }
  return draws;
}

Forecast GivenFutures(const Body& body, const Frame& frame) {
  if (body.futures.empty()) return {{1, Course(body.target, frame)}};
  Forecast forecast;
  for (Future future : body.futures) {
    if (IsZero(future.target.position)) future.target.position = body.target.position;
    forecast.push_back({future.weight, Course(future.target, frame)});
  }
  Normalize(forecast);
  return forecast;
}

Forecast StrafingFutures(const Body& body, Vec3 across, const Frame& frame,
                         const Sampling& sampling, RandomStream& random) {
  const Strafe& strafe = *body.strafe;
  const Course own(body.target, frame);
  const Course::Leg now = own.At(0);
  const Vec3 axis = UnitOr(strafe.axis.value_or(frame.Ground(now.velocity)), across);
  const double heading = Dot(now.velocity, axis);
  const bool bends = own.legs().size() > 1 || !IsZero(now.acceleration) || own.turn_rate() != 0;
  const double piece = sampling.horizon / (bends ? kPieces : 1);

  Forecast forecast;
  forecast.reserve(sampling.count);
  std::vector<TimedPosition> samples;
  for (int i = 0; i < sampling.count; ++i) {
    double speed = (heading != 0 ? heading > 0 : i % 2 == 0) ? strafe.speed : -strafe.speed;
    double turn = TimeToFirstTurn(strafe, (i + random.Share()) / sampling.count);
    double offset = 0;
    int turns = 0;
    samples = {{0, now.position}};
    for (double time = 0; time < sampling.horizon;) {
      const double next = std::min({turn, time + piece, sampling.horizon});
      offset += speed * (next - time);
      time = next;
      // The strafe takes the place of its own motion along the axis.
      const Vec3 position = own.Position(time);
      samples.push_back({time, position + axis * (offset - Dot(position - now.position, axis))});
      if (time < turn) continue;
      // One that turns more often than this is all but standing.
      speed = ++turns < kMostTurns ? -speed : 0;
      turn += speed == 0 ? kNever
                         : std::lerp(strafe.min_turn_time, strafe.max_turn_time, random.Share());
    }
    forecast.push_back({1.0 / sampling.count, Course(samples)});
  }
  return forecast;
}

}  // namespace deadeye
