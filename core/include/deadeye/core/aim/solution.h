#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

enum class Outcome : uint8_t {
  kHit = 1,
  kOutOfReach = 2,    // No shot exists.
  kOutOfLimits = 3,   // Shots exist, but the launcher or the engine cannot make them.
  kBlocked = 4,       // None is usable, and one within the limits meets an obstacle.
  kNotConverged = 5,  // The work budget ran out, or a method gave up: nothing is claimed.
  kPointBlank = 6,    // The target is at, or inside, the muzzle.
  kInvalid = 7,       // One row of a volley was bad.
  kMiss = 8,          // An approximate method's shot passes by, or a search found nothing.
  kUnsafe = 9,        // Every shot harms allies at least as much as enemies.
};

enum class EndReason {
  kLanded = 1,
  kObstacle = 2,
  kAtRest = 3,
  kFuse = 4,
  kTimeLimit = 5,
  kNotConverged = 6,
};

// Where and why a flight ends.
struct Ending {
  EndReason reason = EndReason::kTimeLimit;
  double time = 0;  // From launch.
  Vec3 position;
  Vec3 velocity;
};

// One shot.
struct Solution {
  Vec3 launch_position;  // The muzzle.
  Vec3 launch_velocity;  // In the world, inheritance included: assign it to the body as it is.
  Vec3 aim_direction;    // The unit vector along the barrel.
  double yaw_degrees = 0;
  double pitch_degrees = 0;
  double flight_time = 0;  // From launch.
  Vec3 impact_position;
  Vec3 impact_velocity;
  double apex_height = 0;               // The highest point of the flight, above the launch point.
  Vec3 gravity;                         // What the projectile must fly under.
  double miss_distance = 0;             // Found by flying this launch forward.
  double launch_time = 0;               // From now: the delay, and the time to turn.
  std::optional<double> angle_degrees;  // In a 2D view: atan2(y, x) of the aim.
  double launch_speed = 0;              // The weapon's own, before inheritance.
  double speed_change = 0;              // What it took to arrive on a whole tick.
  int iterations = 0;                   // Of an approximate method.
  std::optional<Ending> ending;         // With a bounce: where it ends up.
  std::optional<double> mount_yaw_degrees;  // With an orientation: in the mount's frame at launch.
  std::optional<double> mount_pitch_degrees;
};

enum class Rejection {
  kMaxSpeed = 1,
  kMinPitch = 2,
  kMaxPitch = 3,
  kYaw = 4,
  kSpeedCap = 5,
  kBlocked = 6,
};

// A shot that would hit, but cannot be used.
struct RejectedShot {
  Solution solution;
  Rejection reason = Rejection::kBlocked;
  std::optional<Contact> contact;  // What blocks it.
};

// Which one shot to take, of those within the launcher's limits.
enum class Arc { kSoonest = 0, kLatest = 1, kSoonestClear = 2 };

// The shots at one target.
struct Shots {
  Outcome outcome = Outcome::kOutOfReach;
  std::vector<Solution> solutions;           // Every usable shot, by impact time.
  std::vector<RejectedShot> rejected_shots;  // Likewise.
  std::optional<Solution> nearest;           // With no hit: the best try, if there is a best.
  std::optional<double> required_speed;      // With no hit: the least speed that would do.

  // The shot that the caller means to fire: the soonest that is usable, else the soonest that is
  // only blocked, else an approximate method's miss. Null if there is none.
  const Solution* Meant() const {
    if (!solutions.empty()) return &solutions.front();
    for (const RejectedShot& rejected : rejected_shots) {
      if (rejected.contact) return &rejected.solution;
    }
    return outcome == Outcome::kMiss && nearest ? &*nearest : nullptr;
  }
};

}  // namespace deadeye
