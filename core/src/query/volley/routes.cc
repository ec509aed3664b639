#include "core/src/query/volley/routes.h"

#include <algorithm>
#include <array>

#include "core/src/math/constants.h"

namespace deadeye {

Route::Route(const WaypointPath& path, bool planar) {
  for (Vec3 waypoint : path.waypoints) {
    if (planar) waypoint.z = 0;
    double start = 0;
    if (!legs_.empty()) {
      Leg& before = legs_.back();
      start = before.start + Distance(before.from, waypoint);
      if (start == before.start) continue;
      before.end = start;
      before.heading = UnitOr(waypoint - before.from, {});
    }
    legs_.push_back({start, kNever, waypoint, {}});
  }
}

size_t Route::LegAt(double distance) const {
  return std::ranges::upper_bound(legs_, distance, {}, &Leg::end) - legs_.begin();
}

Course Route::CourseFrom(double distance, double speed) const {
  const size_t first = LegAt(distance);
  const Leg& now = legs_[first];
  Course course(now.from + now.heading * (distance - now.start));
  for (size_t i = first + 1; i < legs_.size() && speed > 0; ++i) {
    course.Connect(std::array{TimedPosition{(legs_[i].start - distance) / speed, legs_[i].from}});
  }
  return course;
}

}  // namespace deadeye
