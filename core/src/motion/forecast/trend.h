// The motion that the latest observations show.
#pragma once

#include <span>

#include "deadeye/core/math/frame.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

// The standard deviation of observations along each axis, from how rough they are.
double EstimateNoise(std::span<const TimedPosition> observations);

// A line or a curve through as many of the latest observations as lie on one, to within noise.
struct Trend {
  Target target;           // Its motion from time 0.
  double duration = 0;     // Of those observations.
  bool is_steady = false;  // No change of course was seen.
  // The standard error of a position ahead, at the time t: the root of
  // centre_error^2 + (velocity_error (t - centre_time))^2.
  double centre_time = 0;
  double centre_error = 0;
  double velocity_error = 0;
};

// There is at least one observation.
Trend FitTrend(std::span<const TimedPosition> observations, double noise, const Frame& frame);

}  // namespace deadeye
