#pragma once

#include <vector>

#include "core/src/query/range/landing.h"
#include "deadeye/core/aim/range.h"

namespace deadeye {

// The reach on each of `bearings` even bearings from the pivot, less those on which nothing lands.
// It means nothing once the budget is exhausted.
std::vector<Reach> DangerZone(const FiringRange& range, int bearings);

}  // namespace deadeye
