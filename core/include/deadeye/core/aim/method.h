#pragma once

#include <optional>

namespace deadeye {

// How to find a shot. The classic methods need a fixed speed, and give one shot.
enum class Method {
  kExact = 0,
  kStaticIteration = 1,  // Solve for a still target, move it on, and repeat.
  kCosinesGround = 2,    // Lead in the ground plane, and fire level.
  kCosines3D = 3,        // Lead in 3D, and ignore gravity.
  kCosinesGravity = 4,   // Lead in the ground plane, then add the vertical speed needed.
  kCosinesIterated = 5,  // The same, with the ground speed adjusted to fit the weapon.
  kSimulation = 6,       // Fly a shot, and correct the aim by its closest approach.
};

// When a method that iterates stops.
struct Iteration {
  std::optional<int> max_iterations;  // Unset: 5 for static iteration, else 20.
  std::optional<double> tolerance;    // Unset: a thousandth of the distance, or of the speed.
};

}  // namespace deadeye
