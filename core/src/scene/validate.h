// The checks that several queries share. Each names fields as the requests do.
#pragma once

#include "core/src/math/validator.h"
#include "core/src/scene/scene_data.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

// The fields of a projectile that decide how it flies and bounces.
void ValidateFlight(const SceneData& scene, const Projectile& projectile, Validator& check);

// The rest: its launch mode, which is required, the height rule and whole ticks.
void ValidateLaunch(const SceneData& scene, const Projectile& projectile, Validator& check);

void ValidateShooter(const SceneData& scene, const Shooter& shooter, Validator& check);
void ValidateTarget(const SceneData& scene, const Target& target, Validator& check);

}  // namespace deadeye
