#include "client/cli/level_flags.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/src/collision/bounds.h"
#include "deadeye/core/aim/scene.h"
#include "server/api/requests.h"
#include "server/level_files/level_file.h"

namespace deadeye::cli {
namespace {

void Set(v1::Vec3& to, Vec3 from) {
  to.set_x(from.x);
  to.set_y(from.y);
  to.set_z(from.z);
}

// As the server would work them out, from gravity, the engine and the view.
absl::StatusOr<Frame> FrameOf(const v1::World& world) {
  v1::PutLevelRequest axes;
  *axes.mutable_world() = world;
  axes.mutable_world()->clear_obstacles();
  api::LevelRequest read;
  int64_t room = std::numeric_limits<int64_t>::max();
  absl::Status status = api::ReadLevelPart(axes.SerializeAsString(), {}, room, read);
  if (!status.ok()) return status;
  const absl::StatusOr<Scene> scene = Scene::Create(std::move(read.world));
  if (!scene.ok()) return scene.status();
  return scene->frame();
}

void Add(Obstacle obstacle, v1::World& world) {
  v1::Obstacle& to = *world.add_obstacles();
  to.set_name(std::move(obstacle.name));
  if (const auto* mesh = std::get_if<Mesh>(&obstacle.shape)) {
    to.mutable_mesh()->mutable_vertices()->Add(mesh->vertices.begin(), mesh->vertices.end());
    to.mutable_mesh()->mutable_indices()->Add(mesh->indices.begin(), mesh->indices.end());
    return;
  }
  const auto& [origin, cell_size, columns, heights] = std::get<HeightField>(obstacle.shape);
  v1::HeightField& field = *to.mutable_height_field();
  Set(*field.mutable_origin(), origin);
  field.set_cell_size(cell_size);
  field.set_columns(columns);
  field.mutable_heights()->Add(heights.begin(), heights.end());
}

std::string Summary(const std::vector<Obstacle>& obstacles, const Frame& frame) {
  Bounds bounds = Bounds::Empty();
  const auto hold = [&](Vec3 point) { bounds = bounds.With({point, point}); };
  size_t triangles = 0;
  for (const Obstacle& obstacle : obstacles) {
    if (const auto* mesh = std::get_if<Mesh>(&obstacle.shape)) {
      triangles += mesh->indices.size() / 3;
      for (const size_t index : mesh->indices) {
        hold({mesh->vertices[3 * index], mesh->vertices[3 * index + 1],
              mesh->vertices[3 * index + 2]});
      }
      continue;
    }
    const auto& [origin, cell_size, columns, heights] = std::get<HeightField>(obstacle.shape);
    const size_t rows = heights.size() / columns;
    const auto [lowest, highest] = std::ranges::minmax(heights);
    triangles += 2 * (rows - 1) * (columns - 1);
    hold(origin + frame.up * lowest);
    hold(origin + frame.up * highest +
         (frame.side * (columns - 1) + frame.forward * static_cast<double>(rows - 1)) * cell_size);
  }
  const auto spell = [](Vec3 v) { return absl::StrCat(v.x + 0.0, ",", v.y + 0.0, ",", v.z + 0.0); };
  return absl::StrCat("obstacles ", obstacles.size(), ", triangles ", triangles, ", from ",
                      spell(bounds.low), " to ", spell(bounds.high));
}

}  // namespace

absl::StatusOr<std::string> AddLevelFile(const std::string& path, const Options& options,
                                         v1::PutLevelRequest& request) {
  const absl::StatusOr<Frame> frame = FrameOf(request.world());
  if (!frame.ok()) return frame.status();
  // A server may allow more than the default, but a message can be no larger than this.
  const int64_t max_bytes =
      options.server ? std::numeric_limits<int32_t>::max() : api::Limits{}.max_level_bytes;
  auto obstacles = level_files::ReadLevelFile(path, {options.level_flags, *frame, max_bytes});
  if (!obstacles.ok()) return obstacles.status();
  std::string summary = Summary(*obstacles, *frame);
  for (Obstacle& obstacle : *obstacles) Add(std::move(obstacle), *request.mutable_world());
  return summary;
}

v1::World* WorldOf(google::protobuf::Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByName("world");
  if (field == nullptr) return nullptr;
  return static_cast<v1::World*>(request.GetReflection()->MutableMessage(&request, field));
}

absl::StatusOr<v1::PutLevelRequest> LevelFor(const v1::World& world, const Options& options) {
  const absl::StatusOr<Frame> frame = FrameOf(world);
  if (!frame.ok()) return frame.status();
  v1::PutLevelRequest request;
  v1::World& level = *request.mutable_world();
  level.set_level_id(world.level_id());
  level.set_view(world.view());
  level.mutable_gravity();
  Set(*level.mutable_up(), frame->up);
  Set(*level.mutable_forward(), frame->forward);
  if (const auto read = AddLevelFile(*options.level, options, request); !read.ok()) {
    return read.status();
  }
  return request;
}

}  // namespace deadeye::cli
