// Which flight times are worth searching.
#pragma once

#include <vector>

#include "core/src/math/constants.h"
#include "core/src/solve/shot.h"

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

struct Fall {
  double share = 0;
  double extra = 0;  // A distance.
  double speed = 0;
};

// Ends `span` once `share` of the fall under gravity is for good more than the distance to the
// target, plus `extra`, plus the way that a launch at `speed` goes. It needs a closed form.
TimeSpan UntilFallen(const Problem& problem, double launch_time, TimeSpan span, Fall fall);

// A span after which each later shot needs more speed, and one as fast as `speed` misses by more.
TimeSpan UntilOnlyWorse(const Problem& problem, double launch_time, const TimeSpan& span,
                        double speed = 0);

// Times that grow by `ratio` through the span, and each corner and quarter turn of the course. A
// `flank` adds one to each side of a corner, at that share of its time.
std::vector<double> Knots(const Problem& problem, double launch_time, const TimeSpan& span,
                          double ratio, double flank = 0);

}  // namespace deadeye
