#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "core/src/math/validator.h"
#include "core/src/solve/problem.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/tactics/scatter/options.h"

namespace deadeye {

inline constexpr int kMostScatteredShots = 1024;

void ValidateScatter(const Scatter& scatter, int most_shots, Validator& check);

// Fires real shots at random points around where the target is expected.
class ScatteredFire {
 public:
  // `meant` is the shot that it would fire without scatter, blocked or not. The problem and the
  // valid scatter must outlive it.
  ScatteredFire(const Problem& problem, const Scatter& scatter, const std::optional<Shot>& meant,
                Arc arc);

  // The shot that the seed and `key` decide, on a share of the budget of its own.
  absl::StatusOr<ScatteredShot> Fire(uint64_t key);

 private:
  Vec3 AimPoint(uint64_t key) const;
  absl::StatusOr<ScatteredShot> FireAt(Vec3 aim_point) const;
  // A usable shot at a still point that takes as long as the one that was meant.
  std::optional<Shot> ShotOnTime(const Problem& still) const;

  const Problem& problem_;
  const Scatter& scatter_;
  Vec3 expected_;  // Where the target will be.
  Vec3 center_;    // Where the shooter thinks so.
  Vec3 first_axis_;
  std::optional<Vec3> second_axis_;
  bool high_arc_;
  bool avoids_obstacles_;
  std::optional<double> flight_time_;  // Set where the mode alone would not keep to it.
  std::optional<absl::StatusOr<ScatteredShot>> central_;  // The shot that a cone spreads around.
};

}  // namespace deadeye
