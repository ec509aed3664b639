// Follows one throw, and says how near it comes to arriving.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "core/src/solve/problem.h"
#include "deadeye/core/tactics/throws.h"

namespace deadeye {

struct Attempt {
  Shot shot;  // Its flight time is that of the arrival.
  State arrival;
  Vec3 miss;  // From the target to the projectile, then.
  double distance = kInfinity;
  // How many conditions other than the distance it fails: each bounce too few or too many is one.
  int faults = 0;
  int contacts = 0;    // As far as it was followed.
  uint64_t route = 0;  // Tells apart throws that first meet different surfaces.

  bool flew() const { return distance < kInfinity; }
  bool IsNearerThan(const Attempt& other) const {
    return flew() &&
           (!other.flew() || std::tie(faults, distance) < std::tie(other.faults, other.distance));
  }
};

class Thrower {
 public:
  // The query is valid, and the problem is its own. Both must outlive the thrower.
  Thrower(const Problem& problem, const ThrowQuery& query);

  // A rough attempt leaves out the smallest hops, and gives up on a ball that is slow and far off.
  // The shot's flight time is not read.
  Attempt Follow(const Shot& shot, Accuracy accuracy) const;

  bool Arrives(const Attempt& attempt) const {
    return attempt.faults == 0 && attempt.distance <= reach_;
  }

  // An exact attempt in full. Nothing if the engine's speed cap forbids it.
  std::optional<Throw> Describe(const Attempt& attempt) const;

  const Problem& problem() const { return problem_; }
  const ThrowQuery& query() const { return query_; }
  double reach() const { return reach_; }
  double distance() const { return distance_; }  // To the target, now.

 private:
  class Follower;

  // Unset for a ball that is followed until it rests.
  std::optional<double> TimeLimit(double speed) const;

  const Problem& problem_;
  const ThrowQuery& query_;
  Projectile projectile_;  // Without the fuse, where a rest before it must show.
  double reach_;
  double distance_;
  double scene_size_;
};

}  // namespace deadeye
