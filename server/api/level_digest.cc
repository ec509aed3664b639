#include "server/api/level_digest.h"

#include <cstdint>
#include <set>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/strings/escaping.h"
#include "core/src/math/overloaded.h"
#include "core/src/scene/scene_data.h"

namespace deadeye::api {
namespace {

constexpr size_t kIdBytes = 20;

class Hash : public Sha256 {
 public:
  // Of types with no padding.
  template <typename... Values>
  Hash& Add(const Values&... values) {
    static_assert((std::is_trivially_copyable_v<Values> && ...));
    (AddBytes(&values, sizeof values), ...);
    return *this;
  }

  template <typename List>
  Hash& AddList(const List& list) {
    Add(uint64_t{list.size()});
    AddBytes(list.data(), list.size() * sizeof(*list.data()));
    return *this;
  }
};

// The reader marks a rotation that was given with an x of -0.
Quaternion Plain(Quaternion rotation) {
  rotation.x += 0.0;
  return rotation;
}

Digest DigestOf(const Obstacle& obstacle, const Digest& rest) {
  Hash hash;
  hash.Add('o', rest, uint64_t{obstacle.shape.index()}, obstacle.position, Plain(obstacle.rotation),
           obstacle.scale.value_or(Vec3{1, 1, 1}), obstacle.velocity)
      .AddList(obstacle.name);
  std::visit(
      Overloaded{
          [](std::monostate) {},
          [&](const HeightField& field) {
            hash.Add(field.origin, field.cell_size, std::max(field.columns, 1),
                     uint64_t{field.heights.size()});
          },
          [&](const Mesh& mesh) { hash.AddList(mesh.vertices).AddList(mesh.indices); },
          [&](const Convex& convex) { hash.AddList(convex.points); },
          [&](const Box& box) { hash.Add(box.center, box.half_extents, Plain(box.rotation)); },
          [&](const auto& doubles) { hash.Add(doubles); },
      },
      obstacle.shape);
  return hash.Finish();
}

}  // namespace

// From the last obstacle to the first, since those of the level under it come after.
Digest DigestOfShapes(const World& world, const Digest& under) {
  Digest digest = under;
  for (size_t i = world.obstacles.size(); i > 0; --i) {
    digest = DigestOf(world.obstacles[i - 1], digest);
  }
  for (const std::string_view name :
       std::set<std::string_view>(world.ignore.begin(), world.ignore.end())) {
    digest = Hash().Add('i', digest).AddList(name).Finish();
  }
  return digest;
}

std::string LevelId(const Level& level, const Digest& shapes) {
  const SceneData& scene = *level.data();
  Hash hash;
  // Adding zero turns -0 into 0.
  hash.Add(shapes, scene.view(), scene.frame().up + Vec3{}, scene.frame().forward + Vec3{});
  for (const ObstacleSet::Layer& layer : scene.obstacles().layers()) {
    for (const auto& terrain : layer.index->terrains()) {
      hash.Add(terrain->DigestOfHeights(
          [](std::string_view bytes) { return Hash().AddList(bytes).Finish(); }));
    }
  }
  return absl::BytesToHexString({hash.Finish().data(), kIdBytes});
}

}  // namespace deadeye::api
