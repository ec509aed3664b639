// What changes along a flight: a projectile's phases, and the air with height.
#pragma once

#include <optional>

namespace deadeye {

// A stretch of a flight, such as a rocket's burn. In an engine it holds for each tick that starts
// within it.
struct Phase {
  std::optional<double> duration;       // Unset: to the end.
  double thrust = 0;                    // An acceleration along the launch aim; negative brakes.
  bool along_velocity = false;          // Along the present velocity instead.
  std::optional<double> gravity_scale;  // In place of the projectile's.
};

// The density multiplies quadratic drag and spin. It is linear between layers, and level beyond.
struct AirLayer {
  double height = 0;  // Along up, in world coordinates.
  double density = 0;
};

}  // namespace deadeye
