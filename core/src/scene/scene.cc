#include "deadeye/core/aim/scene.h"

#include <memory>
#include <utility>

#include "core/src/scene/scene_data.h"

namespace deadeye {

absl::StatusOr<Scene> Scene::Create(World world) {
  auto data = std::make_shared<SceneData>();
  if (absl::Status status = data->Load(std::move(world)); !status.ok()) return status;
  Scene scene;
  scene.data_ = std::move(data);
  return scene;
}

absl::StatusOr<Scene> Scene::On(const Level& level) const {
  auto moved = std::make_shared<SceneData>(data());
  if (absl::Status status = moved->PlaceOn(level); !status.ok()) return status;
  Scene scene;
  scene.data_ = std::move(moved);
  return scene;
}

const Frame& Scene::frame() const { return data().frame(); }

const SceneData& Scene::data() const {
  if (data_) return *data_;
  // Never destroyed, so that a game may aim from a destructor of its own.
  static const SceneData* const kDefault = new SceneData;
  return *kDefault;
}

}  // namespace deadeye
