#pragma once

#include <optional>
#include <span>

#include "core/src/collision/box_tree.h"
#include "core/src/collision/footing.h"
#include "core/src/collision/moving_box.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/flight/flight.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// Finds when a ball that follows a flight first touches an obstacle, in local axes. A stretch of
// flight goes down a tree as a box along an upright parabola, and is halved where it is too far
// from one. Then it is advanced up to each convex piece. What moves is met in its own frame, where
// it is still.
class Sweeper {
 public:
  struct Hit {
    int obstacle;
    Knot knot;
    Gap gap;
    bool on_triangle = false;     // Of a mesh.
    bool had_leeway = false;      // And came closer than that allows.
    bool set_back = false;        // Then the centre may be just through it.
    bool may_be_at_seam = false;  // It is on an edge, where a neighbour's face may be as near.
  };
  using Footings = std::span<const Footing* const>;

  Sweeper(const ObstacleSet& obstacles, Flight& flight, const Sweep& sweep, Budget& budget)
      : obstacles_(obstacles),
        flight_(flight),
        sweep_(sweep),
        radius_(sweep.radius),
        budget_(budget) {}

  Knot KnotAt(double time);

  // Widens the allowance for rounding to suit a stretch. Call it before searching there.
  void Cover(const Knot& from, const Knot& to);

  // Distances along `normal` that differ by less than this cannot be told apart.
  double Rounding(Vec3 normal, Vec3 solid_origin = {}) const {
    return Dot(Abs(normal), rounding_ + Abs(solid_origin) * kGapRounding) + radius_ * kGapRounding;
  }

  std::optional<Hit> FirstHit(const Knot& from, const Knot& to, Footings footings);

  // Whether the ball is known never to come back to any obstacle after `time`.
  bool HasEscaped(double time);

 private:
  struct Stretch {
    const Knot& from;
    const Knot& to;
    Envelope envelope;
    Bounds girth;  // Holds the ball, from the point that moves evenly along the chord.
    MovingBox box;
    double sag;    // What the box does not follow of the flight's bend.
    double bulge;  // Its length.
    double doubt;  // The farthest that the flight is from the envelope's own parabola.

    double TimeAt(double share) const { return from.time + share * (to.time - from.time); }
  };

  Stretch Between(const Knot& from, const Knot& to) const;
  bool IsOpen(double time) const { return !hit_ || time <= hit_->knot.time; }
  // The share of a stretch that comes before the first hit so far.
  double OpenShare(const Stretch& stretch) const {
    const double duration = stretch.to.time - stretch.from.time;
    return hit_ && duration > 0 ? (hit_->knot.time - stretch.from.time) / duration : 1;
  }
  template <typename Search>
  bool Halve(const Stretch& stretch, const Search& search);
  template <typename Leaf>
  void SearchTree(const BoxTree& tree, int index, const Stretch& stretch, const Leaf& leaf);
  void SearchMovers(const ObstacleSet::Layer& layer, const Stretch& stretch);
  void SearchMoving(const ObstacleSet::Layer& layer, int index, const Stretch& stretch);
  void SearchObstacle(const ObstacleSet::Layer& layer, int index, const Stretch& stretch);
  void SearchMesh(const TriangleMesh& mesh, int first, const Stretch& stretch);
  void SearchTriangle(int obstacle, const Corners& corners, const Stretch& stretch, Shares shares);
  void SearchTerrain(int obstacle, const Terrain& terrain, const Stretch& stretch);
  bool MayTouch(const Prism& prism, double reach, const Envelope& envelope, Shares& shares) const;
  template <typename Solid>
  bool Approach(int obstacle, const Solid& solid, std::optional<double> allowed,
                const Stretch& stretch, Shares shares = {});
  std::optional<double> AllowedDistance(int obstacle) const;

  const ObstacleSet& obstacles_;
  Flight& flight_;
  const Sweep& sweep_;
  double radius_;
  Budget& budget_;
  Vec3 rounding_;  // Along each axis.
  Vec3 drift_;     // The velocity of the obstacle that is being searched.
  Footings footings_;
  double reach_ = 0;  // No triangle that is farther from the ball's centre can stop it.
  std::optional<Hit> hit_;
};

}  // namespace deadeye
