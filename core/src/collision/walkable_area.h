#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/src/collision/box_tree.h"
#include "core/src/math/validator.h"
#include "core/src/motion/course.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/frame.h"

namespace deadeye {

// Reports a bad ring as `path`[i].outline or `path`[i].holes[j].
void ValidatePolygons(const Path& path, std::span<const Polygon> polygons, const Frame& frame,
                      Validator& check);

// The union of polygons, seen from above, edges included. In a side view each ring is the stretch
// of ground that it spans.
class WalkableArea {
 public:
  // The polygons must be valid. With none, everywhere is walkable.
  WalkableArea(std::span<const Polygon> polygons, const Frame& frame);

  // When the course first leaves the area, if it does before `until`: 0 if it starts outside. Means
  // nothing once the budget is exhausted.
  std::optional<double> ExitTime(const Course& course, double until, Budget& budget) const;

 private:
  // Points are flattened: X along the frame's side, Y zero and Z forward.
  struct Edge {
    Vec3 start;
    Vec3 end;
    int ring;
  };

  Vec3 Flatten(Vec3 v) const { return {Dot(v, frame_.side), 0, Dot(v, frame_.forward)}; }
  void AddRing(const Ring& ring, int outline);
  bool Contains(Vec3 point, Budget& budget) const;
  // Adds the times, within one leg, at which the course may cross an edge.
  void FindCrossings(const Course& course, double from, double to, Budget& budget,
                     std::vector<double>& times) const;

  Frame frame_;
  std::vector<Edge> edges_;
  std::vector<int> outline_of_ring_;  // An outline comes first, then its holes.
  BoxTree tree_;
  double crack_ = 0;  // Polygons this close together are joined.
};

}  // namespace deadeye
