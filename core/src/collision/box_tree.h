#pragma once

#include <span>
#include <vector>

#include "core/src/collision/bounds.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// A balanced tree of bounding boxes over numbered items.
class BoxTree {
 public:
  struct Node {
    Bounds bounds;
    int item = -1;   // In a leaf.
    int second = 0;  // In a branch. The first child is the next node.
  };

  BoxTree() = default;
  explicit BoxTree(std::vector<Node> leaves);

  std::span<const Node> nodes() const { return nodes_; }  // The root is first.

  // Visits each item whose bounds are within `reach` of the box.
  template <typename Visit>
  void ForEach(const Bounds& box, double reach, Budget& budget, const Visit& visit) const {
    if (!nodes_.empty()) Descend(0, box, reach, budget, visit);
  }

 private:
  void Build(std::span<Node> leaves);

  template <typename Visit>
  void Descend(int index, const Bounds& box, double reach, Budget& budget,
               const Visit& visit) const {
    const Node& node = nodes_[index];
    if (!budget.Spend() || !node.bounds.IsWithin(reach, box)) return;
    if (node.item >= 0) return visit(node.item);
    Descend(index + 1, box, reach, budget, visit);
    Descend(node.second, box, reach, budget, visit);
  }

  std::vector<Node> nodes_;
};

}  // namespace deadeye
