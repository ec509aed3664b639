#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deadeye/core/aim/level.h"
#include "deadeye/core/flight/engine.h"
#include "deadeye/core/flight/phase.h"
#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// In a 2D view every position, velocity and direction has z = 0.
enum class View { k3D = 0, kSide = 1, kTopDown = 2 };

// The space that shots fly through.
struct World {
  std::optional<Vec3> gravity;  // Unset: the engine's default, else (0, -9.81, 0).
  std::optional<Vec3> up;       // Unset: against gravity, else +Y.
  std::optional<Vec3> forward;  // Unset: +Z, or +X where up lies along Z or the view is 2D.
  Vec3 wind;                    // Acts only through drag and spin.
  Engine engine = Engine::kContinuous;
  std::optional<double> time_step;  // Unset: the engine's default, as are the next two.
  std::optional<int> substeps;
  std::optional<double> speed_cap;  // 0: none.
  std::vector<Obstacle> obstacles;
  View view = View::k3D;
  std::optional<StepRule> step_rule;        // Required by Engine::kCustom.
  std::optional<StepRule> first_step_rule;  // Unset: as `step_rule`.
  Level level;                              // Its obstacles are numbered after `obstacles`.
  std::vector<std::string> ignore;          // The names of obstacles that are gone.
  std::vector<AirLayer> air_layers;         // From the lowest up. None: a density of 1 everywhere.
};

}  // namespace deadeye
