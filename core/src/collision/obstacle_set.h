#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/src/flight/flight.h"
#include "core/src/math/validator.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/frame.h"

namespace deadeye {

// A ball carried along a flight, from launch. Leaving a surface that it starts on is no contact,
// so long as its centre goes no deeper.
struct Sweep {
  double until = 0;
  double radius = 0;
  bool arrives = false;  // It ends at a target: reaching a surface there is forgiven likewise.
  bool forgives = true;  // False: every touch is a contact, even at the ends.
  double own_time = 1;   // With no target: a time in which the flight does not dwarf the scene.
};

// The nearest point of an obstacle, or of one triangle of a height field.
struct Touch {
  int obstacle_index = 0;
  double distance = 0;  // Below 0 from inside.
  Vec3 normal;          // Out of the obstacle.
  bool sharp = false;   // It is on an edge or a corner.
  double rounding = 0;  // Distances that differ by less cannot be told apart here.
};
using Touches = absl::InlinedVector<Touch, 8>;

class ObstacleIndex;

// Reports a bad shape as "world.obstacles[i]...".
void ValidateObstacles(std::span<const Obstacle> obstacles, const Frame& frame, Validator& check);

// Obstacles, indexed once for many sweeps. Cheap to copy, and safe to share between threads.
class ObstacleSet {
 public:
  ObstacleSet() = default;
  // The obstacles must be valid.
  ObstacleSet(std::vector<Obstacle> obstacles, const Frame& frame, bool planar);

  bool empty() const { return index_ == nullptr; }
  std::span<const Obstacle> obstacles() const;

  // Means nothing once the budget is exhausted.
  std::optional<Contact> FirstContact(Flight& flight, const Sweep& sweep, Budget& budget) const;

  // A distance from a point that is far beyond every obstacle with an end; infinity if none has
  // one.
  double Horizon(Vec3 point) const;

  // Every surface within `reach` of a point, nearest first.
  Touches Near(Vec3 point, double reach, Budget& budget) const;

 private:
  std::shared_ptr<const ObstacleIndex> index_;
};

}  // namespace deadeye
