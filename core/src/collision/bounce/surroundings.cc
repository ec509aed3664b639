#include "core/src/collision/bounce/surroundings.h"

#include <algorithm>

namespace deadeye::bounce {

Touches SurfacesOf(const Touches& touches, double reach, double flush, Budget& budget) {
  Touches surfaces;
  for (const bool sharp : {false, true}) {
    for (const Touch& touch : touches) {
      const auto hides = [&](const Touch& surface) {
        if (Distance(touch.normal, surface.normal) < kLevel)
          return surface.distance <= touch.distance + flush;
        return sharp &&
               surface.distance - touch.distance * Dot(touch.normal, surface.normal) <= flush;
      };
      if (touch.sharp == sharp && touch.distance <= reach && budget.Spend(std::ssize(surfaces)) &&
          std::ranges::none_of(surfaces, hides)) {
        surfaces.push_back(touch);
      }
    }
  }
  // Solving for their limits takes longer than finding them.
  budget.Spend(std::ssize(surfaces) * std::ssize(surfaces));
  return surfaces;
}

Limits LimitsOf(const Touches& surfaces, Vec3 frame) {
  Limits limits;
  for (const Touch& surface : surfaces) {
    limits.push_back({surface.normal, -SpeedFrom(surface, frame)});
  }
  return limits;
}

// Each touch is of a convex piece, all of which lies behind the plane through its nearest point.
bool Surroundings::LeaveRoom(Vec3 from, Vec3 to, double radius) const {
  const auto has_room_at = [&](Vec3 move) {
    return Norm(move) + radius < reach &&
           std::ranges::all_of(
               touches,
               [&](const Touch& touch) {
                 return touch.distance + Dot(move, touch.normal) > radius + 2 * touch.rounding;
               });
  };
  return has_room_at(from - centre) && has_room_at(to - centre);
}

void Facets::Meet(const ObstacleSet& obstacles, const Touch& surface) {
  constexpr double kRoughAngle = 0.2;  // In radians. A sharper crease is taken as meant.
  const Terrain* terrain = obstacles.terrain(surface.obstacle_index);
  if (terrain == nullptr) {
    *this = {};
  } else if (!surface.sharp) {
    const double angle = Distance(surface.normal, last_normal_.value_or(surface.normal));
    last_normal_ = surface.normal;
    error_ = std::max(error_, terrain->cell_size() * std::min(angle, kRoughAngle));
  }
}

}  // namespace deadeye::bounce
