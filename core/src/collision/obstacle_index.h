#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/src/collision/box_tree.h"
#include "core/src/collision/hull.h"
#include "core/src/collision/local_axes.h"
#include "core/src/collision/shared_part.h"
#include "core/src/collision/solid.h"
#include "core/src/collision/terrain.h"
#include "core/src/collision/triangle_mesh.h"
#include "deadeye/core/geometry/obstacle.h"

namespace deadeye {

// A run of obstacles as shapes in local axes, numbered from 0. Those that stand still are under two
// trees, one of solids and one of triangles; planes and those that move are listed.
class ObstacleIndex final : public SharedPart {
 public:
  struct StillMesh {};  // Its triangles are in `triangles()`.
  using MovingMesh = std::shared_ptr<const TriangleMesh>;
  struct TerrainSlot {
    int index;
  };
  using Shape = std::variant<RoundedBox, HalfSpace, Hull, TerrainSlot, StillMesh, MovingMesh>;

  struct Entry {
    std::string name;
    Shape shape;  // Where it is now.
    Vec3 velocity;
  };
  struct Mover {
    Bounds bounds;  // Now.
    Vec3 velocity;
    int obstacle;
  };

  // What is known of all the obstacles together. Planes do not count.
  struct Extent {
    Bounds now = Bounds::Empty();   // With terrain down to its lowest sample.
    Bounds ever = Bounds::Empty();  // At any time from now.
    bool moves = false;             // Planes do count here,
    bool sinks = false;             // and here.

    void Add(const Extent& other);
  };

  // The obstacles must be valid. Those of `after` follow them.
  ObstacleIndex(std::vector<Obstacle> obstacles, const LocalAxes& axes,
                std::span<const ObstacleIndex* const> after = {});

  // The obstacle must be terrain. Copies share everything else.
  void Patch(int obstacle, const Terrain::Patch& patch);

  int size() const { return static_cast<int>(fixed_->entries.size()); }
  const Entry& entry(int obstacle) const { return fixed_->entries[obstacle]; }
  const Terrain& terrain(TerrainSlot slot) const { return *terrains_[slot.index]; }
  std::span<const std::shared_ptr<const Terrain>> terrains() const { return terrains_; }
  std::span<const int> terrain_obstacles() const { return fixed_->terrain_obstacles; }
  std::span<const int> Named(std::string_view name) const;

  const BoxTree& solids() const { return fixed_->solids; }
  const TriangleMesh& triangles() const { return fixed_->triangles; }
  std::span<const int> planes() const { return fixed_->planes; }
  std::span<const Mover> movers() const { return fixed_->movers; }
  const Extent& extent() const { return extent_; }

  // What indexing these obstacles again would cost, in shapes and triangles.
  size_t weight() const { return fixed_->entries.size() + triangles().parts().faces.size(); }
  size_t bytes() const;
  size_t own_bytes() const override { return sizeof(*this) + BytesOf(terrains_); }
  void ForEachPart(Visit visit) const override;

 private:
  // All that a patch leaves as it is.
  struct Fixed final : SharedPart {
    std::vector<Entry> entries;
    std::vector<int> by_name;
    std::vector<int> planes;
    std::vector<Mover> movers;
    std::vector<int> terrain_obstacles;  // By slot.
    BoxTree solids;
    TriangleMesh triangles;
    Extent extent;  // Without terrain.
    size_t bytes = 0;

    size_t own_bytes() const override { return bytes; }
  };

  Shape ShapeOf(const Obstacle& obstacle, const LocalAxes& axes, int number,
                TriangleMesh::Parts& still);
  void Index(Fixed& fixed) const;
  void MeasureExtent();

  std::shared_ptr<const Fixed> fixed_;
  std::vector<std::shared_ptr<const Terrain>> terrains_;
  Extent extent_;
};

}  // namespace deadeye
