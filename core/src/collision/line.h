#pragma once

#include <optional>

#include "core/src/collision/obstacle_set.h"

namespace deadeye {

// The first contact of a ball that goes straight between two points, so briefly that nothing moves
// meanwhile. The contact's time is its share of the way. The sweep's `until` is not read.
inline std::optional<Contact> ContactOnLine(const ObstacleSet& obstacles, Vec3 from, Vec3 to,
                                            Sweep sweep, Budget& budget) {
  constexpr double kInstant = 0x1p-30;
  static const FlightModel straight;
  if (from == to) return std::nullopt;
  Flight flight(straight, {from, (to - from) / kInstant}, budget);
  sweep.until = kInstant;
  std::optional<Contact> contact = obstacles.FirstContact(flight, sweep, budget);
  if (contact) contact->time /= kInstant;
  return contact;
}

}  // namespace deadeye
