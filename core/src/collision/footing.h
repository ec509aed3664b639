#pragma once

#include <optional>

#include "absl/container/inlined_vector.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/collision/solid.h"
#include "core/src/collision/triangle.h"
#include "core/src/flight/envelope.h"

namespace deadeye {

// How close the ball's centre may come to a triangle, in place of its radius. A triangle has no
// inside to be deep in, so it is first moved back by `setback`.
struct Leeway {
  double distance = 0;
  Vec3 setback;
};

// The surfaces that the ball touches at one end of its flight, in local axes. While it leaves them
// or arrives, its centre may come as close to them as it is at that end.
struct Footing {
  // For a solid, or for all of a height field.
  struct Allowance {
    int obstacle;
    double distance;
  };

  bool empty() const { return grounds.empty(); }
  Allowance* Find(int obstacle);

  // Takes the plane of each surface that is touched. `away` is the flight's velocity, reversed at
  // its end; it tells which side of a wall the ball is on, where it is within `doubt` of the wall.
  void FindGrounds(const Touches& touches, Vec3 away, double doubt);

  // Takes the planes of triangles that carry on from the ground. False if there is no new one.
  bool ExtendGrounds(const Touches& touches, Vec3 centre);

  // For a triangle where it is at the footing's time. Unset if the whole radius counts.
  std::optional<Leeway> LeewayFor(const Triangle& triangle) const;

  // How far beyond the radius a triangle that is set back can stop the ball.
  double margin() const;

  Vec3 position;
  double time = 0;  // From launch.
  double radius = 0;
  double skin = 0;   // A point this far inside a surface still counts as on it.
  double miss = 0;   // At a target, how much deeper than the end the ball may go.
  double depth = 0;  // The allowance for the first ground, and for whatever is flush with it.
  absl::InlinedVector<Allowance, 4> allowances;
  absl::InlinedVector<HalfSpace, 4> grounds;  // The nearest first, unless it is a thin wall.
  bool knows_side = false;                    // As Sweep's. No triangle is then set back.
  bool forgives_triangles = true;
  Knot clear;  // Where the ball, followed from that end, is first seen free.

 private:
  bool IsBehindGround(const Triangle& triangle) const;
  const HalfSpace* GroundThatLeadsTo(const Triangle& triangle) const;
};

}  // namespace deadeye
