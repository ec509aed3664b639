#pragma once

#include <optional>
#include <vector>

#include "core/src/query/throws/thrower.h"

namespace deadeye {

struct Routes {
  std::vector<Attempt> arrivals;   // Exact attempts, each by a route of its own.
  std::optional<Attempt> nearest;  // An exact attempt, where there are none.
  bool could_aim = false;          // Some launch was within the launcher's limits.
};

// Throws a fan, and corrects the throws that come nearest. The fan grows until `wanted` routes are
// found, or more seem unlikely.
Routes FindRoutes(const Thrower& thrower, int wanted);

}  // namespace deadeye
