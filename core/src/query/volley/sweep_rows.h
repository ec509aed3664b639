#pragma once

#include "core/src/flight/flight_model.h"
#include "core/src/scene/scene_data.h"
#include "core/src/solve/kernel/volley_kernel.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/tactics/volley.h"

namespace deadeye {

// Tests the rows that the kernel has solved against the obstacles. A row that is bad, or that runs
// out of budget, is handed back undecided.
void SweepRows(const SceneData& scene, const VolleyQuery& query, const FlightModel& model,
               const KernelInput& input, Budget& budget, VolleyResult& result);

}  // namespace deadeye
