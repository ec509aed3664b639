#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/base/attributes.h"
#include "core/src/collision/bounds.h"
#include "core/src/collision/shared_part.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// A part of a stretch of flight, as shares of its time.
struct Shares {
  double from = 0;
  double to = 1;

  bool empty() const { return from > to; }
  // The most that s (1 - s) comes to in it.
  double Hump() const {
    const double middle = std::min(std::max(0.5, from), to);
    return middle * (1 - middle);
  }
};

// A box that moves evenly along a chord.
class SweptBox {
 public:
  ABSL_ATTRIBUTE_ALWAYS_INLINE SweptBox(const Bounds& box, Vec3 chord) {
    Set(0, box.low.x, box.high.x, chord.x);
    Set(1, box.low.y, box.high.y, chord.y);
    Set(2, box.low.z, box.high.z, chord.z);
  }

  // When it overlaps the box whose sides are side(0) to side(2) low, and side(3) to side(5) high.
  template <typename Side>
  ABSL_ATTRIBUTE_ALWAYS_INLINE Shares Overlap(const Side& side) const {
    const auto enter = [&](int a) { return (side(near_[a]) - front_[a]) * inverse_[a]; };
    const auto leave = [&](int a) { return (side(far_[a]) - back_[a]) * inverse_[a]; };
    return {Larger(Larger(enter(0), enter(1)), Larger(enter(2), 0)),
            Smaller(Smaller(leave(0), leave(1)), Smaller(leave(2), 1))};
  }

 private:
  // By value, unlike std::max, so that a loop over boxes becomes vector code.
  static double Larger(double a, double b) { return a > b ? a : b; }
  static double Smaller(double a, double b) { return a < b ? a : b; }

  void Set(int axis, double low, double high, double chord) {
    // Moving by less than this is standing still: its inverse is finite, and so is never NaN.
    constexpr double kLeastMove = 0x1p-1010;
    const bool backward = chord < 0;
    near_[axis] = backward ? axis + 3 : axis;
    far_[axis] = backward ? axis : axis + 3;
    front_[axis] = backward ? low : high;
    back_[axis] = backward ? high : low;
    inverse_[axis] = 1 / (backward ? std::min(chord, -kLeastMove) : std::max(chord, kLeastMove));
  }

  std::array<int, 3> near_;
  std::array<int, 3> far_;
  std::array<double, 3> front_;
  std::array<double, 3> back_;
  std::array<double, 3> inverse_;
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
    std::array<std::array<float, kWidth>, 6> sides;  // As SweptBox numbers them.
    // A child is a leaf of `count` items from `first`, or with no count the node at `first`.
    std::array<int32_t, kWidth> first;
    std::array<uint8_t, kWidth> count;
    float size;  // The longest side that has an end.
  };

  // The children of a node that a box meets, soonest first.
  struct Meetings {
    struct Child {
      Shares shares;
      int first;
      int count;
    };
    std::array<Child, kWidth> children;
    int size = 0;

    const Child* begin() const { return children.data(); }
    const Child* end() const { return children.data() + size; }
  };

  BoxTree() = default;
  // Each leaf is one item, and its `first` is the item's id.
  explicit BoxTree(Items& items) : BoxTree(items, 1) {}
  // With more to a leaf, `first` is a place in `items`, which are reordered.
  BoxTree(Items& items, int leaf_size);

  bool empty() const { return nodes_.empty(); }
  const Node& node(int index) const { return nodes_[index]; }  // The root is first.
  size_t bytes() const { return BytesOf(nodes_); }

  ABSL_ATTRIBUTE_ALWAYS_INLINE static Meetings Meet(const Node& node, const SweptBox& box) {
    std::array<double, kWidth> from;
    std::array<double, kWidth> to;
    for (int i = 0; i < kWidth; ++i) {
      const Shares shares = box.Overlap([&](int side) { return double{node.sides[side][i]}; });
      from[i] = shares.from;
      to[i] = shares.to;
    }
    Meetings met;
    for (int i = 0; i < kWidth; ++i) {
      if (from[i] > to[i]) continue;
      int place = met.size++;
      for (; place > 0 && met.children[place - 1].shares.from > from[i]; --place) {
        met.children[place] = met.children[place - 1];
      }
      met.children[place] = {{from[i], to[i]}, node.first[i], node.count[i]};
    }
    return met;
  }

  // Visits at least each item whose bounds are within `reach` of the box.
  template <typename Visit>
  void ForEach(const Bounds& box, double reach, Budget& budget, const Visit& visit) const {
    if (!empty()) Descend(0, box.Grown({reach, reach, reach}), budget, visit);
  }

 private:
  class Builder;

  template <typename Visit>
  void Descend(int index, const Bounds& box, Budget& budget, const Visit& visit) const {
    if (!budget.Spend()) return;
    const Node& node = nodes_[index];
    const auto& sides = node.sides;
    for (int i = 0; i < kWidth; ++i) {
      // One branch in place of six, which would each be a toss-up.
      const double gap =
          std::max(std::max(std::max(sides[0][i] - box.high.x, box.low.x - sides[3][i]),
                            std::max(sides[1][i] - box.high.y, box.low.y - sides[4][i])),
                   std::max(sides[2][i] - box.high.z, box.low.z - sides[5][i]));
      if (!(gap <= 0)) continue;
      if (node.count[i] == 0) Descend(node.first[i], box, budget, visit);
      for (int k = 0; k < node.count[i]; ++k) visit(node.first[i] + k);
    }
  }

  std::vector<Node> nodes_;
};

}  // namespace deadeye
