#pragma once

#include <array>
#include <span>
#include <vector>

#include "deadeye/core/math/vec3.h"

namespace deadeye::level_files {

// Triangles that cover a polygon and nothing else, as places in `corners`. A convex one gives a fan
// from its first corner, as in engines.
std::vector<std::array<int, 3>> Triangulate(std::span<const Vec3> corners);

}  // namespace deadeye::level_files
