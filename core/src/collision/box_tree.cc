#include "core/src/collision/box_tree.h"

#include <algorithm>
#include <cstddef>

namespace deadeye {
namespace {

// Terrain has no bottom, so boxes are sorted by the middle of their tops.
Vec3 SortPoint(const Bounds& bounds) {
  const Vec3 middle = (bounds.low + bounds.high) / 2;
  return {middle.x, bounds.high.y, middle.z};
}

}  // namespace

BoxTree::BoxTree(std::vector<Node> leaves) {
  nodes_.reserve(2 * leaves.size());
  if (!leaves.empty()) Build(leaves);
}

// Halves the leaves along the axis on which they spread most.
void BoxTree::Build(std::span<Node> leaves) {
  if (leaves.size() == 1) return nodes_.push_back(leaves[0]);
  Bounds bounds = leaves[0].bounds;
  Bounds spread{SortPoint(bounds), SortPoint(bounds)};
  for (const Node& leaf : leaves) {
    bounds = bounds.With(leaf.bounds);
    spread = spread.With({SortPoint(leaf.bounds), SortPoint(leaf.bounds)});
  }
  const auto [x, y, z] = spread.size();
  const auto axis = x >= std::max(y, z) ? &Vec3::x : y >= z ? &Vec3::y : &Vec3::z;
  const size_t half = leaves.size() / 2;
  std::ranges::nth_element(leaves, leaves.begin() + static_cast<ptrdiff_t>(half), {},
                           [&](const Node& leaf) { return SortPoint(leaf.bounds).*axis; });

  const size_t index = nodes_.size();
  nodes_.push_back({.bounds = bounds});
  Build(leaves.first(half));
  nodes_[index].second = static_cast<int>(nodes_.size());
  Build(leaves.subspan(half));
}

}  // namespace deadeye
