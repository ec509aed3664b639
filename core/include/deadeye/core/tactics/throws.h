#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

enum class Arrival {
  kTouch = 0,   // It passes within the radius, flying or rolling.
  kAtFuse = 1,  // It is within the radius when the fuse ends.
  kAtRest = 2,  // It comes to rest within the radius.
};

struct ThrowQuery {
  Projectile projectile;  // With FixedSpeed, SpeedRange or LeastSpeed.
  Shooter shooter;
  Target target;
  Arrival arrival = Arrival::kTouch;
  double radius = 0;  // From the projectile's centre. The target's own radius adds to it.
  int min_bounces = 0;
  std::optional<int> max_bounces;
  double aim_error_degrees = 0;  // The standard deviation along each of two axes.
  int max_throws = 0;            // Up to 16. 0 means 3.
};

// One route to the target.
struct Throw {
  Solution solution;              // Its flight time and impact are those of the arrival.
  std::vector<Contact> contacts;  // Up to the arrival.
  double distance = 0;            // From the target's centre, at the arrival.
  double success_share = 0;       // Of throws with the aim error, those that still arrive.
};

struct ThrowResult {
  Outcome outcome = Outcome::kMiss;  // A miss is no proof that there is no throw.
  std::vector<Throw> throws;         // Distinct routes, the surest first.
  std::optional<Throw> nearest;      // With no hit: the best try.
  Physics physics;
  std::vector<std::string> warnings;
};

// Throws that reach a target through bounces and rolling.
absl::StatusOr<ThrowResult> ComputeThrow(const Scene& scene, const ThrowQuery& query,
                                         Budget* budget = nullptr);

}  // namespace deadeye
