// A fixed gun or a bomb rack: the aim is given, and the question is when to fire.
#pragma once

#include <optional>

#include "deadeye/core/aim/solution.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

struct Trigger {
  std::optional<Vec3> aim_direction;  // Now; it turns with the mount. Not needed at a speed of 0.
  double max_wait = 0;                // The latest pull. The launch delay follows it.
};

// Launch times, from now, at which the shot touches the target: within the two radii.
struct FiringWindow {
  double opens = 0;
  double closes = 0;
  Solution best;  // The launch that passes nearest the target's centre.
};

}  // namespace deadeye
