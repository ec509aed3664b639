#pragma once

#include "absl/container/inlined_vector.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// A launch, and how long it flies.
struct Shot {
  double launch_time = 0;
  double flight_time = 0;
  Vec3 direction;    // A unit vector.
  double speed = 0;  // The weapon's own.
  Vec3 gravity;      // The model's, unless it was solved for.
  double speed_change = 0;
  // A lob high enough is vertical to rounding, but still has a yaw: this vector's, if not zero.
  Vec3 bearing;

  double impact_time() const { return launch_time + flight_time; }
};

using ShotList = absl::InlinedVector<Shot, 4>;

inline Shot ShotOf(const Solution& solution) {
  return {solution.launch_time,  solution.flight_time, solution.aim_direction,
          solution.launch_speed, solution.gravity,     solution.speed_change};
}

// How a search for shots ended.
enum class Search {
  kComplete,
  kCutShort,      // There may be more shots than it found.
  kPointBlank,    // The target is inside the barrel's swing.
  kNoLeastSpeed,  // Every later shot is slower still.
};

struct Found {
  ShotList shots;
  Search search = Search::kComplete;
};

}  // namespace deadeye
