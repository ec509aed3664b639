#pragma once

#include "core/src/math/validator.h"
#include "core/src/scene/scene_data.h"
#include "deadeye/core/tactics/best_shot.h"

namespace deadeye {

// All but the projectile's launch mode.
void ValidateBestShot(const SceneData& scene, const BestShotQuery& query, Validator& check);

// As planar.h, for a whole query.
void Flatten(BestShotQuery& query);

}  // namespace deadeye
