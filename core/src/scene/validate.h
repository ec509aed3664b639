// The checks that several queries share. Each names fields as the requests do.
#pragma once

#include <array>

#include "core/src/math/validator.h"
#include "core/src/scene/scene_data.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

// For a field about a height or a pitch, which a top-down view does not have.
void RefuseTopDown(const SceneData& scene, const Path& path, Validator& check);

// The fields of a projectile that decide how it flies and bounces.
void ValidateFlight(const SceneData& scene, const Projectile& projectile, Validator& check);

// For a call whose whole answer is a bouncing flight.
void WarnOfIdleBounce(const SceneData& scene, const Projectile& projectile, Validator& check);

void ValidateShooter(const SceneData& scene, const Shooter& shooter, Validator& check,
                     bool has_trigger = false);
// The paths name its four numbers, and the whole.
void ValidateOrientation(const SceneData& scene, const std::array<Path, 4>& parts,
                         const Path& whole, const Quaternion& turn, Validator& check);
void ValidateTarget(const SceneData& scene, const Path& path, const Target& target,
                    Validator& check);

}  // namespace deadeye
