#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/src/query/best_shot/figure.h"

namespace deadeye {

struct BestFound {
  // kHit with a shot that seems to do good, or else why there is none.
  Outcome outcome = Outcome::kOutOfReach;
  std::optional<Shot> shot;   // Also with kUnsafe.
  std::optional<Course> aim;  // What it was solved for.
  bool is_clear = false;      // As Scorer::Rate takes it.
};

// Draws every figure's futures, and then searches for the shot that is worth the most. The
// problem's course is not read.
absl::StatusOr<BestFound> FindBestShot(const Problem& problem, const BestShotQuery& query,
                                       std::span<Figure> figures);

}  // namespace deadeye
