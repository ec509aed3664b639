#pragma once

#include <vector>

#include "tests/core/kernel/drag_shots.h"

namespace deadeye::bench {

// A thousand low arcs and a thousand high ones, in turn. The first few are timed.
std::vector<DragShot> DragShots();
inline constexpr size_t kTimedDragShots = 100;

}  // namespace deadeye::bench
