#pragma once

#include "absl/status/statusor.h"
#include "core/src/math/validator.h"
#include "core/src/scene/scene_data.h"
#include "core/src/solve/shot.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/motion/target.h"
#include "deadeye/core/tactics/advice/options.h"

namespace deadeye {

void ValidateAdvice(const SceneData& scene, const AdviceOptions& options, const Target& target,
                    Validator& check);

// Shoot or hold, given the shots that were found for a problem whose course is `target`'s.
absl::StatusOr<Advice> Advise(const Problem& problem, const Target& target,
                              const AdviceOptions& options, const Shots& shots);

}  // namespace deadeye
