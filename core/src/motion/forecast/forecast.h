// What a body may do, as weighted courses. Every source of doubt comes down to this.
#pragma once

#include <vector>

#include "core/src/math/random_stream.h"
#include "core/src/motion/course.h"
#include "deadeye/core/tactics/best_shot.h"

namespace deadeye {

struct WeightedCourse {
  double weight = 1;
  Course course;
};
using Forecast = std::vector<WeightedCourse>;

// How many courses to draw, and for how long they must hold.
struct Sampling {
  int count = 0;
  double flight_time = 0;  // From now, until a shot is expected to arrive.
  double horizon = 0;      // Later than that. From then on, a course keeps its velocity.
};

// Scales the weights to add up to `total`.
void Normalize(Forecast& forecast, double total = 1);

// The places in a forecast of `count` equally likely courses, in its order.
std::vector<int> EvenDraws(const Forecast& forecast, int count);

// The game's own guesses. With none, the body's one certain course.
Forecast GivenFutures(const Body& body, const Frame& frame);

// It runs along `across` if it has neither an axis nor a velocity.
Forecast StrafingFutures(const Body& body, Vec3 across, const Frame& frame,
                         const Sampling& sampling, RandomStream& random);

}  // namespace deadeye
