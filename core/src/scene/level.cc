#include "deadeye/core/aim/level.h"

#include <memory>
#include <utility>

#include "core/src/scene/scene_data.h"

namespace deadeye {

absl::StatusOr<Level> Level::Create(World world, std::span<const HeightPatch> patches) {
  auto data = std::make_shared<SceneData>();
  if (absl::Status status = data->LoadLevel(std::move(world), patches); !status.ok()) return status;
  Level level;
  level.data_ = std::move(data);
  return level;
}

}  // namespace deadeye
