// Where a body's futures crowd together, as a shot sees them.
#pragma once

#include <vector>

#include "core/src/query/best_shot/figure.h"

namespace deadeye {

// A course for the body's position to be aimed along.
struct Lead {
  Course course;
  double time = 0;    // From now, about when a shot would meet it.
  Vec3 approach;      // About that shot's velocity then.
  double chance = 1;  // A rough chance of a direct hit, with nothing in the way.
};

// Up to `most` leads, the likeliest first. `guide` is a shot at the problem's course, which runs
// near the figure's; shots at its futures are worked out from it, with no solver.
std::vector<Lead> FindLeads(const Problem& problem, const Shot& guide, const Figure& figure,
                            double aim_error_degrees, int most);

}  // namespace deadeye
