#pragma once

#include <span>
#include <vector>

#include "deadeye/core/math/frame.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

// Observations at even steps in time, the last at the time of the last observation. Points are in
// the frame's axes: x along its side, y up and z forward.
struct Track {
  struct Point {
    Vec3 seen;
    Vec3 smooth;  // With as much of the noise taken out as the motion allows.
    // How many points come before and after it, up to a gap in the observations.
    int before = 0;
    int after = 0;
  };

  // There are at least two observations.
  Track(std::span<const TimedPosition> observations, double noise, const Frame& frame);

  std::vector<Point> points;
  double step = 0;
};

}  // namespace deadeye
