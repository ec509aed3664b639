// Which flight times are worth searching.
#pragma once

#include <vector>

#include "deadeye/core/aim/shot.h"
#include "deadeye/core/math/constants.h"

namespace deadeye {

// The launch speeds that a search cares about.
struct SpeedBounds {
  double slowest = 0;
  double fastest = kInfinity;
};

struct TimeSpan {
  double first = 0;
  double smooth_until = 0;  // Before it, the scene has hardly begun to move.
  double last = 0;
  bool complete = true;  // No shot within the bounds can arrive after `last`.
};

// A speed on the scale of the scene; above zero unless nothing in it moves or pulls.
double NaturalSpeed(const Problem& problem, double launch_time);

// Up to it, a faster launch flies farther in spite of one tick's drag. May be infinite.
double StableSpeed(const FlightModel& model);

// The fastest launch that is simulated: the bound, or else the problem's headroom.
double FastestSimulated(const Problem& problem, double launch_time, SpeedBounds speeds);

// The target must be outside the barrel's swing at `launch_time`.
TimeSpan SpanOf(const Problem& problem, double launch_time, SpeedBounds speeds);

// For a mode with no bound on its speed, in which no shot is left once `share` of the fall under
// gravity is more than the distance to the target plus `extra`.
TimeSpan SpanUntilFallen(const Problem& problem, double launch_time, double share, double extra);

// Times that grow by `ratio` through the span, and each corner and quarter turn of the course.
std::vector<double> Knots(const Problem& problem, double launch_time, const TimeSpan& span,
                          double ratio);

}  // namespace deadeye
