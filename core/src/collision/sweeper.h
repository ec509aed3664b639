#pragma once

#include <optional>

#include "absl/container/inlined_vector.h"
#include "core/src/collision/obstacle_index.h"
#include "core/src/flight/flight.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// Finds when a ball that follows a flight first touches an obstacle, in the index's local axes.
// Stretches of flight are halved against bounding boxes, then advanced up to each convex solid.
class Sweeper {
 public:
  struct Hit {
    int obstacle;
    Knot knot;
    Gap gap;
  };

  // Lets the ball's centre come as close to one obstacle as `distance`, instead of its radius.
  struct Allowance {
    int obstacle;
    double distance;
  };
  using Allowances = absl::InlinedVector<Allowance, 4>;

  Sweeper(const ObstacleIndex& index, Flight& flight, double radius, Budget& budget)
      : index_(index), flight_(flight), radius_(radius), budget_(budget) {}

  Knot KnotAt(double time);

  // Widens the allowance for rounding to suit a stretch. Call it before searching there.
  void Cover(const Knot& from, const Knot& to);

  // Distances along `normal` that differ by less than this cannot be told apart.
  double Rounding(Vec3 normal, Vec3 solid_origin = {}) const {
    return Dot(Abs(normal), rounding_ + Abs(solid_origin) * kGapRounding) + radius_ * kGapRounding;
  }

  std::optional<Hit> FirstHit(const Knot& from, const Knot& to, const Allowances& allowances);

  // Whether the ball is known never to come back to any obstacle after `time`.
  bool HasEscaped(double time);

 private:
  struct Stretch {
    const Knot& from;
    const Knot& to;
    Envelope envelope;
    Bounds bounds;
  };

  Stretch Between(const Knot& from, const Knot& to) const;
  bool IsOpen(const Stretch& stretch);
  template <typename Search>
  bool Halve(const Stretch& stretch, Search search);
  void SearchNode(int index, const Stretch& stretch);
  void SearchTerrain(int obstacle, const Terrain& terrain, const Stretch& stretch);
  template <typename Solid>
  void Approach(int obstacle, const Solid& solid, const Stretch& stretch);
  std::optional<double> AllowedDistance(int obstacle) const;

  const ObstacleIndex& index_;
  Flight& flight_;
  double radius_;
  Budget& budget_;
  Vec3 rounding_;  // Along each axis.
  const Allowances* allowances_ = nullptr;
  std::optional<Hit> hit_;
};

}  // namespace deadeye
