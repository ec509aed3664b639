// Hands a volley to the SIMD kernel, where each row is no more than a point that fires at a fixed
// speed.
#pragma once

#include <span>

#include "core/src/query/volley/routes.h"
#include "core/src/scene/scene_data.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/tactics/volley.h"

namespace deadeye {

// Fills in the rows that the kernel is sure of, if the valid query is that plain. The rest keep the
// outcome kUndecided.
void SolvePlainRows(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
                    std::span<const Route> routes, Budget& budget, VolleyResult& result);

}  // namespace deadeye
