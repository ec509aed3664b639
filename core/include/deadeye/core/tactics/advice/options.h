#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deadeye/core/aim/solution.h"
#include "deadeye/core/geometry/obstacle.h"

namespace deadeye {

// What a target can do once it sees a shot. One of the first two is required.
struct Dodge {
  std::optional<double> acceleration;  // Unset: its velocity changes at once.
  std::optional<double> speed;         // The most that its velocity changes by. Unset: no limit.
  double reaction_time = 0;
};

struct AdviceOptions {
  std::optional<double> speed_tolerance;         // The share of top speed it may lack. Unset: 0.1.
  std::optional<double> turn_tolerance_degrees;  // How far it may turn before impact. Unset: 10.
  std::vector<Polygon> walkable_area;            // None: anywhere.
  std::vector<std::string> allies;               // Names of obstacles.
  std::optional<Dodge> dodge;
  std::optional<double> blast_radius;  // Unset: the projectile's radius.
};

enum class Verdict { kShoot = 1, kHold = 2 };

enum class Reason {
  kNoShot = 1,
  kSpeedingUp = 2,          // Its speed, against the speed that counts as its top.
  kTurning = 3,             // Degrees of heading before impact, against the tolerance.
  kLeavesWalkableArea = 4,  // When it leaves, against the impact time.
  kBlocked = 5,             // When the shot is stopped, against its flight time.
  kAllyInTheWay = 6,        // Likewise.
  kCanDodge = 7,            // How far it can get, against the hit radius.
  kGoalKnown = 8,           // When it arrives, against when a shot fired now would.
};

struct HoldReason {
  Reason reason = Reason::kNoShot;
  double value = 0;
  double threshold = 0;
  std::optional<double> wait_time;  // Until this reason passes, where that can be known.
  std::optional<Vec3> point;
  std::string obstacle_name;
};

// Shoot or hold, for the soonest usable shot.
struct Advice {
  Verdict verdict = Verdict::kShoot;
  std::vector<HoldReason> reasons;
  std::optional<double> wait_time;    // Until every reason has passed, where that can be known.
  std::optional<Solution> goal_shot;  // Lands on the target's goal as it arrives.
};

}  // namespace deadeye
