#include "server/level_files/polygon.h"

#include <algorithm>
#include <numeric>

namespace deadeye::level_files {

// Ear clipping. tinyobjloader's own cuts a quad along its shorter diagonal, even one that is
// outside.
std::vector<std::array<int, 3>> Triangulate(std::span<const Vec3> corners) {
  Vec3 normal;
  for (size_t i = 2; i < corners.size(); ++i) {
    normal += Cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
  }
  const auto turn = [&](int a, int b, int c) {
    return Dot(Cross(corners[b] - corners[a], corners[c] - corners[b]), normal);
  };
  std::vector<int> left(corners.size());
  std::iota(left.begin(), left.end(), 0);
  std::vector<std::array<int, 3>> triangles;
  for (size_t at = 1, refused = 0; left.size() >= 3;) {
    at %= left.size();
    const int a = left[(at + left.size() - 1) % left.size()];
    const int b = left[at];
    const int c = left[(at + 1) % left.size()];
    const auto intrudes = [&](int other) {
      return corners[other] != corners[a] && corners[other] != corners[b] &&
             corners[other] != corners[c] && turn(a, b, other) >= 0 && turn(b, c, other) >= 0 &&
             turn(c, a, other) >= 0;
    };
    // An outline that crosses itself has no ear, and the rest of it becomes a fan.
    const double bend = turn(a, b, c);
    if (refused > left.size() || bend == 0 || (bend > 0 && std::ranges::none_of(left, intrudes))) {
      triangles.push_back({a, b, c});
      left.erase(left.begin() + static_cast<ptrdiff_t>(at));
      if (refused <= left.size() + 1) refused = 0;
    } else {
      ++at;
      ++refused;
    }
  }
  return triangles;
}

}  // namespace deadeye::level_files
