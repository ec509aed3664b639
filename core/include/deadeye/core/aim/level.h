#pragma once

#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "deadeye/core/geometry/obstacle.h"

namespace deadeye {

class SceneData;
struct World;

// Obstacles that are indexed once, for any number of scenes and threads to share.
class Level {
 public:
  // No level.
  Level() = default;

  // Keeps the world's axes, view and obstacles, on top of `world.level` less `world.ignore`, and
  // then applies the patches. The new level shares with the old one what did not change. On top of
  // a level, a world with no gravity, up, forward, engine or view takes that level's axes and view.
  static absl::StatusOr<Level> Create(World world, std::span<const HeightPatch> patches = {});

  // For the library's own use: no installed header defines this type. Null for no level.
  const SceneData* data() const { return data_.get(); }

 private:
  std::shared_ptr<const SceneData> data_;
};

}  // namespace deadeye
