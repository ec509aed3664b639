#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/src/collision/bounds.h"
#include "core/src/collision/shared_part.h"
#include "core/src/math/four_floats.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// A part of a stretch of flight, as shares of its time.
struct Shares {
  double from = 0;
  double to = 1;

  bool empty() const { return from > to; }
};

// A bounding volume hierarchy with four children to a node, built by the surface area heuristic.
// Boxes are stored in single precision, rounded outward, and tested in double.
class BoxTree {
 public:
  static constexpr int kWidth = 4;

  struct Item {
    Item() = default;
    Item(const Bounds& bounds, int id);

    // The fourth of each is padding, for vector code.
    std::array<float, 4> low;
    std::array<float, 4> high;
    int id;
  };
  using Items = std::vector<Item>;

  struct Node {
    std::array<std::array<float, kWidth>, 6> sides;  // Low X, Y and Z, then high.
    // A child is a leaf of `count` items from `first`, or with no count the node at `first`.
    std::array<int32_t, kWidth> first;
    std::array<uint8_t, kWidth> count;
    float size;  // The longest side that has an end.
  };

  BoxTree() = default;
  // Each leaf is one item, and its `first` is the item's id.
  explicit BoxTree(Items& items) : BoxTree(items, 1) {}
  // With more to a leaf, `first` is a place in `items`, which are reordered.
  BoxTree(Items& items, int leaf_size);

  bool empty() const { return nodes_.empty(); }
  const Node& node(int index) const { return nodes_[index]; }  // The root is first.
  size_t bytes() const { return BytesOf(nodes_); }

  // Visits at least each item whose bounds are within `reach` of the box.
  template <typename Visit>
  void ForEach(const Bounds& box, double reach, Budget& budget, const Visit& visit) const {
    if (empty()) return;
    const Item grown(box.Grown({reach, reach, reach}), 0);
    std::array<FourFloats, 6> sides;
    for (int axis = 0; axis < 3; ++axis) {
      sides[axis] = FourFloats(grown.low[axis]);
      sides[axis + 3] = FourFloats(grown.high[axis]);
    }
    Descend(0, sides, budget, visit);
  }

 private:
  class Builder;

  template <typename Visit>
  void Descend(int index, const std::array<FourFloats, 6>& box, Budget& budget,
               const Visit& visit) const {
    if (!budget.Spend()) return;
    const Node& node = nodes_[index];
    const auto overlaps = [&](int axis) {
      return AtMost(FourFloats(node.sides[axis]), box[axis + 3]) &
             AtMost(box[axis], FourFloats(node.sides[axis + 3]));
    };
    for (unsigned met = overlaps(0) & overlaps(1) & overlaps(2); met != 0; met &= met - 1) {
      const int i = std::countr_zero(met);
      if (node.count[i] == 0) Descend(node.first[i], box, budget, visit);
      for (int k = 0; k < node.count[i]; ++k) visit(node.first[i] + k);
    }
  }

  std::vector<Node> nodes_;
};

}  // namespace deadeye
