// Which flight times are worth searching, for every launch time that the turret may need.
#pragma once

#include <vector>

#include "core/src/solve/problem.h"
#include "core/src/solve/shooting.h"

namespace deadeye {

struct TimeSpan {
  double first = 0;
  double smooth_until = 0;  // Before it, the scene has hardly begun to move.
  double last = 0;
  bool complete = true;  // No shot within the bounds can arrive after `last`.
};

// A speed on the scale of the scene; above zero unless nothing in it moves or pulls.
double NaturalSpeed(const Problem& problem);

// The same bounds, with a finite top under simulation.
SpeedBounds FlownSpeeds(const Problem& problem, SpeedBounds speeds);

// The target must be outside the barrel's swing.
TimeSpan SpanOf(const Problem& problem, SpeedBounds speeds);

struct Fall {
  double share = 0;
  double extra = 0;  // A distance.
  double speed = 0;
};

// Ends `span` once `share` of the fall under gravity is for good more than the distance to the
// target, plus `extra`, plus the way that a launch at `speed` goes. It needs a closed form.
TimeSpan UntilFallen(const Problem& problem, TimeSpan span, Fall fall);

// A span after which each later shot needs more speed, and one as fast as `speed` misses by more.
TimeSpan UntilOnlyWorse(const Problem& problem, const TimeSpan& span, double speed = 0);

// Times that grow by `ratio` through the span, and each corner and quarter turn of the course. A
// `flank` adds one to each side of a corner, at that share of its time.
std::vector<double> SearchTimes(const Problem& problem, double launch_time, const TimeSpan& span,
                                double ratio, double flank = 0);

}  // namespace deadeye
