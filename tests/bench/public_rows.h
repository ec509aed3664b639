// Rows that go through ComputeIntercept and ComputeVolley, validation and all.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/world.h"
#include "deadeye/core/tactics/intercept.h"
#include "tests/bench/table.h"
#include "tests/core/kernel/scenes.h"

namespace deadeye::bench {

InterceptQuery QueryOf(const Chase& chase, Projectile projectile);

// Each chase in a call of its own. Every one must be a hit, or else every one out of reach.
Row InterceptRow(std::string name, std::string beside, const World& world,
                 const Projectile& projectile, std::span<const Chase> chases, Outcome expected);

// All in one call. The note gives the hits, and the memory that the call takes.
Row VolleyRow(std::string name, std::string beside, const World& world,
              const Projectile& projectile, std::span<const Chase> chases);

// The ordinary chases that are within reach under `law`, or those that are not.
std::vector<Chase> OrdinaryChases(const FlightLaw& law, bool within_reach, size_t count);

}  // namespace deadeye::bench
