#pragma once

#include <span>
#include <variant>
#include <vector>

#include "core/src/collision/box_tree.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/collision/solid.h"
#include "core/src/collision/terrain.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/frame.h"

namespace deadeye {

// The inside of an ObstacleSet: its obstacles as solids, under a tree of bounding boxes. All of it
// is in local axes, with X along the frame's side, Y up and Z forward.
class ObstacleIndex {
 public:
  using Shape = std::variant<RoundedBox, HalfSpace, Terrain>;

  ObstacleIndex(std::vector<Obstacle> obstacles, const Frame& frame, bool planar);
  // Terrain refers to the obstacles' heights.
  ObstacleIndex(const ObstacleIndex&) = delete;
  ObstacleIndex& operator=(const ObstacleIndex&) = delete;

  Vec3 ToLocal(Vec3 v) const {
    return {Dot(v, frame_.side), Dot(v, frame_.up), Dot(v, frame_.forward)};
  }
  Vec3 ToWorld(Vec3 v) const { return frame_.side * v.x + frame_.up * v.y + frame_.forward * v.z; }

  // Every surface within `reach` of a point, nearest first.
  Touches Near(Vec3 point, double reach, Budget& budget) const;

  // As ObstacleSet::Horizon.
  double Horizon(Vec3 point) const;

  const Frame& frame() const { return frame_; }
  std::span<const Obstacle> obstacles() const { return obstacles_; }
  const Shape& shape(int obstacle) const { return shapes_[obstacle]; }
  std::span<const int> planes() const { return planes_; }  // They have no bounds.
  const BoxTree& tree() const { return tree_; }            // Over all the rest.

 private:
  Shape ShapeOf(const Obstacle& obstacle, bool planar) const;

  std::vector<Obstacle> obstacles_;
  Frame frame_;
  std::vector<Shape> shapes_;
  std::vector<int> planes_;
  BoxTree tree_;
};

}  // namespace deadeye
