#include "core/src/collision/obstacle_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/src/math/constants.h"
#include "core/src/math/overloaded.h"
#include "core/src/math/rotation.h"

namespace deadeye {
namespace {

// Takes the points of a mesh or a hull to local axes.
class Placement {
 public:
  Placement(const Obstacle& obstacle, const LocalAxes& axes)
      : origin_(axes.ToLocal(obstacle.position)) {
    const Vec3 scale = obstacle.scale.value_or(Vec3{1, 1, 1});
    x_ = axes.ToLocal(Rotate(obstacle.rotation, {scale.x, 0, 0}));
    y_ = axes.ToLocal(Rotate(obstacle.rotation, {0, scale.y, 0}));
    z_ = axes.ToLocal(Rotate(obstacle.rotation, {0, 0, scale.z}));
  }

  Vec3 operator()(Vec3 point) const { return x_ * point.x + y_ * point.y + z_ * point.z + origin_; }

 private:
  Vec3 origin_;
  Vec3 x_;
  Vec3 y_;
  Vec3 z_;
};

// In a 2D view, from the plane to a copy of the points that is as far off as they are wide.
Vec3 DepthOf(std::span<const Vec3> points, const LocalAxes& axes) {
  Bounds bounds = Bounds::Empty();
  for (const Vec3 point : points) bounds = bounds.With({point, point});
  return axes.ToLocal({0, 0, bounds.longest()});
}

Hull HullOf(const Convex& convex, const Placement& place, const LocalAxes& axes) {
  std::vector<Vec3> points;
  points.reserve(convex.points.size());
  for (const Vec3 point : convex.points) points.push_back(place(point));
  if (axes.planar) {
    const Vec3 depth = DepthOf(points, axes);
    for (size_t i = 0; i < convex.points.size(); ++i) {
      points.push_back(points[i] + depth);
      points[i] -= depth;
    }
  }
  return Hull(points);
}

void AddMesh(const Mesh& mesh, const Placement& place, const LocalAxes& axes, int obstacle,
             TriangleMesh::Parts& parts) {
  auto& [vertices, faces] = parts;
  const auto first = static_cast<int32_t>(vertices.size());
  const auto count = static_cast<int32_t>(mesh.vertices.size() / 3);
  for (size_t i = 0; i < mesh.vertices.size(); i += 3) {
    vertices.push_back(place({mesh.vertices[i], mesh.vertices[i + 1], mesh.vertices[i + 2]}));
  }
  if (axes.planar) {
    const Vec3 depth = DepthOf(std::span(vertices).subspan(first), axes);
    for (int32_t i = 0; i < count; ++i) vertices.push_back(vertices[first + i] + depth);
  }
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const int32_t a = first + mesh.indices[i];
    const int32_t b = first + mesh.indices[i + 1];
    const int32_t c = first + mesh.indices[i + 2];
    if (!axes.planar) {
      faces.push_back({{a, b, c}, obstacle});
      continue;
    }
    // A wall stands on each edge.
    for (const auto& [from, to] : {std::pair{a, b}, {b, c}, {c, a}}) {
      faces.push_back({{from, to, from + count}, obstacle});
    }
  }
}

// All the space that a box passes through.
Bounds Trail(Bounds bounds, Vec3 velocity) {
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    if (velocity.*axis < 0) bounds.low.*axis = -kInfinity;
    if (velocity.*axis > 0) bounds.high.*axis = kInfinity;
  }
  return bounds;
}

}  // namespace

void ObstacleIndex::Extent::Add(const Extent& other) {
  now = now.With(other.now);
  ever = ever.With(other.ever);
  moves |= other.moves;
  sinks |= other.sinks;
}

ObstacleIndex::ObstacleIndex(std::vector<Obstacle> obstacles, const LocalAxes& axes,
                             std::span<const ObstacleIndex* const> after) {
  auto fixed = std::make_shared<Fixed>();
  std::vector<Entry>& entries = fixed->entries;
  TriangleMesh::Parts still;
  entries.reserve(obstacles.size());
  for (Obstacle& obstacle : obstacles) {
    Shape shape = ShapeOf(obstacle, axes, static_cast<int>(entries.size()), still);
    entries.push_back(
        {std::move(obstacle.name), std::move(shape), axes.ToLocal(obstacle.velocity)});
    obstacle.shape = {};  // A large level should not be in memory twice over.
  }
  for (const ObstacleIndex* other : after) {
    still.Append(other->triangles().parts(), static_cast<int>(entries.size()));
    for (const Entry& entry : other->fixed_->entries) {
      if (auto* slot = std::get_if<TerrainSlot>(&entries.emplace_back(entry).shape)) {
        slot->index += static_cast<int>(terrains_.size());
      }
    }
    terrains_.insert(terrains_.end(), other->terrains_.begin(), other->terrains_.end());
  }
  fixed->triangles = TriangleMesh(std::move(still));
  Index(*fixed);
  fixed_ = std::move(fixed);
  MeasureExtent();
}

ObstacleIndex::Shape ObstacleIndex::ShapeOf(const Obstacle& obstacle, const LocalAxes& axes,
                                            int number, TriangleMesh::Parts& still) {
  return std::visit<Shape>(
      Overloaded{
          [](std::monostate) { return RoundedBox{}; },
          [&](const auto& shape) {
            RoundedBox solid = SolidOf(shape, axes.planar);
            solid.origin = axes.ToLocal(solid.origin);
            for (Vec3& axis : solid.axes) axis = axes.ToLocal(axis);
            return solid;
          },
          [&](const Plane& plane) {
            return HalfSpace{axes.ToLocal(plane.point),
                             axes.ToLocal(UnitOr(plane.normal, axes.frame.up))};
          },
          [&](const HeightField& field) {
            terrains_.push_back(std::make_shared<Terrain>(
                axes.ToLocal(field.origin), field.cell_size, field.columns, field.heights));
            return TerrainSlot{static_cast<int>(terrains_.size()) - 1};
          },
          [&](const Convex& convex) { return HullOf(convex, Placement(obstacle, axes), axes); },
          [&](const Mesh& mesh) -> Shape {
            if (IsZero(obstacle.velocity)) {
              AddMesh(mesh, Placement(obstacle, axes), axes, number, still);
              return StillMesh{};
            }
            TriangleMesh::Parts own;
            AddMesh(mesh, Placement(obstacle, axes), axes, 0, own);
            return std::make_shared<const TriangleMesh>(std::move(own));
          },
      },
      obstacle.shape);
}

void ObstacleIndex::Index(Fixed& fixed) const {
  const Bounds& meshes = fixed.triangles.bounds();
  Extent& extent = fixed.extent;
  extent = {.now = meshes, .ever = meshes};
  BoxTree::Items still;
  for (int obstacle = 0; obstacle < std::ssize(fixed.entries); ++obstacle) {
    const Entry& entry = fixed.entries[obstacle];
    const auto list = [&](const Bounds& bounds) {
      if (IsZero(entry.velocity)) {
        still.emplace_back(bounds, obstacle);
      } else {
        fixed.movers.push_back({bounds, entry.velocity, obstacle});
      }
    };
    const auto add = [&](const Bounds& bounds, size_t bytes) {
      list(bounds);
      extent.Add({.now = bounds, .ever = Trail(bounds, entry.velocity)});
      fixed.bytes += bytes;
    };
    extent.moves |= !IsZero(entry.velocity);
    extent.sinks |= entry.velocity.y < 0;
    fixed.bytes += entry.name.size();
    std::visit(Overloaded{
                   [&](const RoundedBox& box) { add(box.bounds(), 0); },
                   [&](const Hull& hull) { add(hull.bounds(), hull.bytes()); },
                   [&](const MovingMesh& mesh) { add(mesh->bounds(), mesh->bytes()); },
                   [](StillMesh) {},
                   [&](const HalfSpace& plane) {
                     fixed.planes.push_back(obstacle);
                     extent.sinks |= Dot(entry.velocity, plane.normal) < 0;
                   },
                   [&](TerrainSlot slot) {
                     // With no top, since a patch may raise it.
                     Bounds bounds = terrain(slot).bounds();
                     bounds.high.y = kInfinity;
                     list(bounds);
                     fixed.terrain_obstacles.push_back(obstacle);
                   },
               },
               entry.shape);
  }
  fixed.solids = BoxTree(still);
  fixed.by_name.resize(fixed.entries.size());
  std::iota(fixed.by_name.begin(), fixed.by_name.end(), 0);
  std::ranges::sort(fixed.by_name, {},
                    [&](int obstacle) -> std::string_view { return fixed.entries[obstacle].name; });
  fixed.bytes += sizeof(fixed) + BytesOf(fixed.entries) + BytesOf(fixed.by_name) +
                 BytesOf(fixed.planes) + BytesOf(fixed.movers) + BytesOf(fixed.terrain_obstacles) +
                 fixed.solids.bytes() + fixed.triangles.bytes();
}

void ObstacleIndex::MeasureExtent() {
  extent_ = fixed_->extent;
  for (size_t slot = 0; slot < terrains_.size(); ++slot) {
    const Terrain& field = *terrains_[slot];
    const Vec3 velocity = entry(fixed_->terrain_obstacles[slot]).velocity;
    Bounds surface = field.bounds();
    surface.low.y = field.lowest();
    extent_.Add({.now = surface, .ever = Trail(field.bounds(), velocity)});
  }
}

void ObstacleIndex::Patch(int obstacle, const Terrain::Patch& patch) {
  auto& field = terrains_[std::get<TerrainSlot>(entry(obstacle).shape).index];
  field = std::make_shared<Terrain>(field->Patched(patch));
  MeasureExtent();
}

std::span<const int> ObstacleIndex::Named(std::string_view name) const {
  return std::ranges::equal_range(fixed_->by_name, name, {}, [&](int obstacle) -> std::string_view {
    return entry(obstacle).name;
  });
}

size_t ObstacleIndex::bytes() const {
  size_t total = own_bytes() + fixed_->bytes;
  for (const auto& field : terrains_) total += field->bytes();
  return total;
}

void ObstacleIndex::ForEachPart(Visit visit) const {
  visit(*fixed_);
  for (const auto& field : terrains_) visit(*field);
}

}  // namespace deadeye
