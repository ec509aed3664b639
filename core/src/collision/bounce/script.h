#pragma once

#include <optional>

#include "deadeye/core/aim/projectile.h"

namespace deadeye::bounce {

// Which of a tick's velocities a contact acts on.
enum class Impact { kOfMove, kAtContact, kAtTickEnd };

// What becomes of the rest of a tick after a contact.
enum class Remainder {
  kCoast,  // It is flown straight, at the new velocity.
  kFall,   // It is flown as a short tick of its own.
  kLost,   // The ball waits where it is.
};

// A bounce's settings, with its rule's defaults filled in.
struct Script {
  double restitution = 0;
  std::optional<double> tangent_retention;  // Unset: a rigid ball, with Coulomb's friction.
  double stop_speed = 0;
  double floor_slope_degrees = 45;
  double lift = 0;
  Impact impact = Impact::kOfMove;
  Remainder on_floor = Remainder::kCoast;
  Remainder on_wall = Remainder::kCoast;
  bool halts_on_walls = false;  // Under the stop speed, a wall takes all of its velocity.
  bool slides = false;          // Once it no longer hops, with friction of 1 - tangent_retention.

  // Whether a surface slows it at every touch, so that it never slides or rolls freely.
  bool scrapes() const { return tangent_retention.value_or(1) < 1 && !slides; }
};

Script ScriptOf(const Bounce& bounce);

}  // namespace deadeye::bounce
