#pragma once

#include "absl/status/statusor.h"
#include "core/src/math/validator.h"
#include "core/src/scene/scene_data.h"
#include "core/src/solve/problem.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/motion/target.h"
#include "deadeye/core/tactics/intercept.h"

namespace deadeye {

void ValidateAdvice(const SceneData& scene, const AdviceOptions& options, const Target& target,
                    Validator& check);

// Shoot or hold, given what was found for the problem of a query that asks for advice.
absl::StatusOr<Advice> Advise(const Problem& problem, const InterceptQuery& query,
                              const AimResult& shots);

}  // namespace deadeye
