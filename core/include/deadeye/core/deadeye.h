// Deadeye's core: plain structs in, plain structs out, with no I/O and no global state.
//
//   const deadeye::Scene scene;  // Or Scene::Create(world).
//   auto result = deadeye::ComputeIntercept(
//       scene, {.projectile = {.launch = deadeye::FixedSpeed{30}},
//               .target = {.position = {40, 0, 10}, .velocity = {0, 0, 5}}});
//
// The public API is Scene, Level, the Compute functions, CalibrateEngine, Budget, and the structs
// that they take and return, whose fields are those of the protos. Bad input is INVALID_ARGUMENT,
// with a message that starts with the field's path. A call with no Budget gets the default limits.
#pragma once

#include "deadeye/core/aim/level.h"           // IWYU pragma: export
#include "deadeye/core/aim/range.h"           // IWYU pragma: export
#include "deadeye/core/aim/scene.h"           // IWYU pragma: export
#include "deadeye/core/flight/calibration.h"  // IWYU pragma: export
#include "deadeye/core/tactics/best_shot.h"   // IWYU pragma: export
#include "deadeye/core/tactics/intercept.h"   // IWYU pragma: export
#include "deadeye/core/tactics/throws.h"      // IWYU pragma: export
#include "deadeye/core/tactics/trajectory.h"  // IWYU pragma: export
#include "deadeye/core/tactics/volley.h"      // IWYU pragma: export
