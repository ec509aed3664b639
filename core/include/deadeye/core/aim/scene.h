#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "deadeye/core/aim/world.h"
#include "deadeye/core/math/frame.h"

namespace deadeye {

class SceneData;

// A world that has been checked, filled in and indexed. Make it once and ask it many questions,
// from any number of threads. Copies share it.
class Scene {
 public:
  // The default world.
  Scene() = default;
  static absl::StatusOr<Scene> Create(World world);

  // The same scene on another level, in place of any that it has. Nothing is indexed again.
  absl::StatusOr<Scene> On(const Level& level) const;

  // The axes that its heights and angles are measured in.
  const Frame& frame() const;

  // For the library's own use: no installed header defines this type.
  const SceneData& data() const;

 private:
  std::shared_ptr<const SceneData> data_;  // Null for the default world.
};

}  // namespace deadeye
