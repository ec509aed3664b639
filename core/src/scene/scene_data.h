#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/flight/engine_presets.h"
#include "core/src/flight/flight_model.h"
#include "core/src/math/validator.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/aim/world.h"
#include "deadeye/core/math/frame.h"

namespace deadeye {

// The longest that a projectile can fly, if it has a limit or a fuse.
inline std::optional<double> MaxFlightTime(const Projectile& projectile) {
  const std::optional<double>& limit = projectile.max_flight_time;
  if (!projectile.bounce || !projectile.bounce->fuse_time) return limit;
  return std::min(*projectile.bounce->fuse_time, limit.value_or(kInfinity));
}

// What a Scene holds. It starts as the default world.
class SceneData {
 public:
  // Checks a world, and takes it on.
  absl::Status Load(World world);
  // Puts the world's own obstacles over a level's, in place of any level that it had.
  absl::Status PlaceOn(const Level& level);
  // As Level::Create.
  absl::Status LoadLevel(World world, std::span<const HeightPatch> patches);

  // A validator for a query about this scene, holding the scene's own warnings.
  Validator NewValidator() const;

  // The settings and the motion of a valid projectile here. A model refers to both.
  Physics PhysicsOf(const Projectile& projectile) const;
  FlightModel ModelOf(const Projectile& projectile) const;

  const Frame& frame() const { return frame_; }
  View view() const { return view_; }
  bool planar() const { return view_ != View::k3D; }
  Engine engine() const { return physics_.engine; }
  Vec3 wind() const { return wind_; }
  bool has_air_layers() const { return !air_layers_.empty(); }
  const ObstacleSet& obstacles() const { return obstacles_; }
  // Those that are not a level's.
  const ObstacleSet& own_obstacles() const { return own_obstacles_; }

 private:
  Frame frame_;
  View view_ = View::k3D;
  Physics physics_ = PresetOf(Engine::kContinuous).Defaults();
  Vec3 wind_;
  std::vector<AirLayer> air_layers_;
  std::optional<StepRule> step_rule_;
  std::optional<StepRule> first_step_rule_;
  ObstacleSet own_obstacles_;
  std::vector<std::string> ignore_;
  ObstacleSet obstacles_;
  std::vector<std::string> warnings_;
};

}  // namespace deadeye
