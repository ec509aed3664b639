// The exact solver: every launch mode, launcher, course and flight model.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "core/src/solve/shot.h"
#include "core/src/solve/shot_family.h"
#include "deadeye/core/aim/solution.h"

namespace deadeye {

// Whether the mode leaves the arc free, so that the solver picks the best usable one.
bool IsFreeMode(const Launch& launch);

// The mode's shots by impact time, usable or not. A free mode gives its best usable shot, and the
// better one that it had to pass over.
Found FindShots(const Problem& problem);

// Sorts shots into solutions and rejected shots, and names the outcome.
absl::StatusOr<Shots> Judge(const Problem& problem, const Found& found);

struct Choice {
  Outcome outcome = Outcome::kOutOfReach;
  std::optional<Shot> shot;  // With a hit, or the one that is blocked.
  int obstacle_index = -1;   // What blocks it.
};

// Judges only as many shots as it must.
absl::StatusOr<Choice> Choose(const Problem& problem, const Found& found, Arc arc);

}  // namespace deadeye
