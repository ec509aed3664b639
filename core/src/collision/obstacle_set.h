#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/src/collision/local_axes.h"
#include "core/src/collision/obstacle_index.h"
#include "core/src/collision/triangle.h"
#include "core/src/flight/flight.h"
#include "core/src/math/validator.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/frame.h"

namespace deadeye {

// Of coordinates: how far a game's single precision may put a point from the surface that it is on.
inline constexpr double kSkinOfPosition = 5e-7;
// The cosine of the steepest triangle that is a floor. A point on a floor is on top of it.
inline constexpr double kSteepestFloor = 0.5;

// The obstacles that one shot passes through.
struct Ignored {
  std::span<const std::string> names;
  std::array<int, 2> indices{-1, -1};
};

// When a shot is among the obstacles, and which of them it does not meet.
struct Passage {
  double time = 0;  // From now.
  Ignored ignored;

  Passage After(double elapsed) const { return {time + elapsed, ignored}; }
};

// A ball carried along a flight, from launch. Leaving a surface that it starts on is no contact,
// so long as its centre goes no deeper.
struct Sweep {
  double until = 0;
  double radius = 0;
  bool arrives = false;    // It ends at a target: reaching a surface there is forgiven likewise.
  bool forgives = true;    // False: every touch is a contact, even at the ends.
  double own_time = 1;     // With no target: a time in which the flight does not dwarf the scene.
  double launch_time = 0;  // From now, which is when moving obstacles are where they were given.
  Ignored ignored;
  bool knows_side = false;  // Of every triangle that it starts near, however near: after a bounce.
  // In local axes: a plane that faces up, and that the ball stays clear of. Terrain that stands
  // still behind it is not searched.
  const HalfSpace* ground = nullptr;
};

// The nearest point of a solid, or of one triangle of a height field or a mesh.
struct Touch {
  int obstacle_index = 0;
  double distance = 0;               // Below 0 from inside.
  Vec3 normal;                       // Out of the obstacle.
  bool sharp = false;                // It is on an edge or a corner.
  double rounding = 0;               // Distances that differ by less cannot be told apart here.
  Vec3 velocity;                     // Of the obstacle.
  int face = -1;                     // Tells a mesh's triangles apart.
  std::optional<Triangle> triangle;  // Of a mesh, where it is at that time.
};
using Touches = absl::InlinedVector<Touch, 4>;

// Each reports a bad shape as the field of `item` that is named for it.
void ValidateShape(const Path& item, const Box& box, Validator& check);
void ValidateShape(const Path& item, const Sphere& sphere, Validator& check);
void ValidateShape(const Path& item, const Capsule& capsule, Validator& check);

// Reports a bad shape as "world.obstacles[i]...".
void ValidateObstacles(std::span<const Obstacle> obstacles, const Frame& frame, Validator& check);

// Obstacles, indexed once for many sweeps. Cheap to copy, and safe to share between threads.
class ObstacleSet {
 public:
  // A run of obstacles that other sets may share.
  struct Layer {
    std::shared_ptr<const ObstacleIndex> index;
    int first = 0;  // The number of its first obstacle in this set.
  };

  ObstacleSet() = default;
  // The obstacles must be valid.
  ObstacleSet(std::vector<Obstacle> obstacles, const Frame& frame, bool planar);

  // These obstacles and then a level's, which must have the same axes. Nothing is indexed again.
  ObstacleSet Over(const ObstacleSet& level) const;
  // Indexes the first layers as one where they are alike in size, so that a level that is added to
  // n times has about log n of them.
  void Compact();
  // Takes away the obstacles of those names. The others keep their numbers.
  void Remove(std::span<const std::string> names);
  // Reports a bad patch as "height_patches[i]...", and then applies no more.
  void Patch(std::span<const HeightPatch> patches, Validator& check);

  bool empty() const { return layers_.empty(); }
  int size() const { return empty() ? 0 : layers_.back().first + layers_.back().index->size(); }
  const std::string& name(int obstacle) const { return entry(obstacle).name; }
  const Terrain* terrain(int obstacle) const;  // Null for any other shape.
  bool HasName(std::string_view name) const;
  // Warns of each name that no obstacle has.
  void CheckNames(const Path& path, std::span<const std::string> names, Validator& check) const;
  // The planes that a shot can meet, with unit normals, where they are now.
  std::vector<Plane> Planes(const Ignored& ignored) const;
  // The least height of the terrain that a shot can meet, and of the meshes that stand still.
  double LowestGround(const Ignored& ignored) const;
  // Whether a shot can meet anything that stands still.
  bool HasStill(const Ignored& ignored) const;
  // Heights in it are along up.
  const ObstacleIndex::Extent& extent() const { return extent_; }
  size_t bytes() const;
  size_t own_bytes() const { return gone_ ? BytesOf(*gone_) : 0; }  // Without its layers.

  // Means nothing once the budget is exhausted.
  std::optional<Contact> FirstContact(Flight& flight, const Sweep& sweep, Budget& budget) const;

  // A distance from a point that is far beyond every obstacle with an end; infinity if none has
  // one.
  double Horizon(Vec3 point) const;

  // The span of a point and every obstacle with an end, or the distance to the farthest plane.
  double Size(Vec3 point) const;

  // Every surface within `reach` of a point, nearest first.
  Touches Near(Vec3 point, double reach, const Passage& passage, Budget& budget) const;

  // The triangle of a mesh or of terrain whose face `point` is over, at a touch that Near gave.
  std::optional<Triangle> FaceOf(const Touch& touch, Vec3 point, double time) const;

  // The rest is in local axes, for sweeps.
  Touches NearLocal(Vec3 point, double reach, const Passage& passage, Budget& budget) const;
  const LocalAxes& axes() const { return axes_; }
  std::span<const Layer> layers() const { return layers_; }
  const ObstacleIndex::Entry& entry(int obstacle) const {
    const Layer& layer = layers_[LayerOf(obstacle)];
    return layer.index->entry(obstacle - layer.first);
  }
  bool Skips(int obstacle, const Ignored& ignored, Budget& budget) const {
    return obstacle == ignored.indices[0] || obstacle == ignored.indices[1] ||
           ((gone_ || !ignored.names.empty()) && SkipsByName(obstacle, ignored, budget));
  }

 private:
  size_t LayerOf(int obstacle) const {
    size_t layer = 0;
    while (layer + 1 < layers_.size() && layers_[layer + 1].first <= obstacle) ++layer;
    return layer;
  }
  bool IsGone(int obstacle) const { return gone_ && std::ranges::binary_search(*gone_, obstacle); }
  bool SkipsByName(int obstacle, const Ignored& ignored, Budget& budget) const;
  std::vector<int> Named(std::string_view name) const;
  void MeasureExtent();

  LocalAxes axes_;
  absl::InlinedVector<Layer, 2> layers_;
  std::shared_ptr<const std::vector<int>> gone_;  // In order; null for none.
  ObstacleIndex::Extent extent_;
};

}  // namespace deadeye
