#include "core/src/collision/box_tree.h"

#include <algorithm>
#include <cstddef>
#include <limits>

namespace deadeye {
namespace {

using Item = BoxTree::Item;
using Floats = std::array<float, 4>;

constexpr float kEmpty = std::numeric_limits<float>::infinity();
// Stands for a side with no end, such as the bottom of terrain. Sums of two stay finite.
constexpr float kEndless = 1e38F;
constexpr int kBins = 8;
// Deeper than this, items are halved by count, which bounds the recursion whatever they are.
constexpr int kDeepestByArea = 32;

// Strictly above the value, by more than rounding to a float can take back.
float Above(double value) {
  const double raised = value + std::abs(value) * 0x1p-22 + std::numeric_limits<float>::min();
  return static_cast<float>(std::min<double>(raised, kEndless));
}

struct Extent {
  Floats low{kEmpty, kEmpty, kEmpty, kEmpty};
  Floats high{-kEmpty, -kEmpty, -kEmpty, -kEmpty};

  void Add(Floats other_low, Floats other_high) {
    for (int a = 0; a < 4; ++a) low[a] = low[a] < other_low[a] ? low[a] : other_low[a];
    for (int a = 0; a < 4; ++a) high[a] = high[a] > other_high[a] ? high[a] : other_high[a];
  }
  double Side(int axis) const { return high[axis] - low[axis]; }
  double Area() const { return Side(0) * Side(1) + (Side(0) + Side(1)) * Side(2); }
};

float TwiceMiddle(const Item& item, int axis) { return item.low[axis] + item.high[axis]; }

struct Group {
  std::span<Item> items;
  Extent extent;
};

Group GroupOf(std::span<Item> items) {
  Extent extent;
  for (const Item& item : items) extent.Add(item.low, item.high);
  return {items, extent};
}

// Sorts items by their middles into equal slices along each axis.
class Slicer {
 public:
  explicit Slicer(std::span<const Item> items) {
    for (const Item& item : items) {
      Floats middle;
      for (int a = 0; a < 4; ++a) middle[a] = TwiceMiddle(item, a);
      spread_.Add(middle, middle);
    }
    for (int a = 0; a < 3; ++a)
      scale_[a] = spread_.Side(a) > 0 ? (kBins - 0.01) / spread_.Side(a) : 0;
  }

  int BinOf(const Item& item, int axis) const {
    return static_cast<int>((TwiceMiddle(item, axis) - spread_.low[axis]) * scale_[axis]);
  }
  int WidestAxis() const {
    return std::ranges::max({0, 1, 2}, {}, [&](int axis) { return spread_.Side(axis); });
  }

 private:
  Extent spread_;
  std::array<double, 3> scale_;
};

struct Cut {
  double cost = kInfinity;
  int axis = 0;
  int bin = 0;  // The first of the second group.
  std::array<Group, 2> groups;
};

// A query meets a box in proportion to its area, so the best cut has the least area times count.
void Improve(Cut& best, std::span<Item> items, const Slicer& slicer, int axis) {
  std::array<Extent, kBins> bins;
  std::array<size_t, kBins> counts{};
  for (const Item& item : items) {
    const int bin = slicer.BinOf(item, axis);
    bins[bin].Add(item.low, item.high);
    ++counts[bin];
  }
  std::array<Extent, kBins> from_bin = bins;
  for (int i = kBins - 2; i > 0; --i) from_bin[i].Add(from_bin[i + 1].low, from_bin[i + 1].high);
  Extent before;
  size_t count = 0;
  for (int i = 1; i < kBins; ++i) {
    if (counts[i - 1] == 0) continue;
    before.Add(bins[i - 1].low, bins[i - 1].high);
    count += counts[i - 1];
    if (count == items.size()) return;
    const double cost = before.Area() * static_cast<double>(count) +
                        from_bin[i].Area() * static_cast<double>(items.size() - count);
    if (cost >= best.cost) continue;
    best = {cost, axis, i, {{{items.first(count), before}, {items.subspan(count), from_bin[i]}}}};
  }
}

std::array<Group, 2> Split(const Group& group, bool by_area) {
  const std::span<Item> items = group.items;
  const Slicer slicer(items);
  Cut cut;
  for (int axis = 0; by_area && axis < 3; ++axis) Improve(cut, items, slicer, axis);
  if (cut.bin > 0) {
    std::ranges::partition(
        items, [&](const Item& item) { return slicer.BinOf(item, cut.axis) < cut.bin; });
    return cut.groups;
  }
  const size_t half = items.size() / 2;
  const int axis = slicer.WidestAxis();
  std::ranges::nth_element(items, items.begin() + static_cast<ptrdiff_t>(half), {},
                           [&](const Item& item) { return TwiceMiddle(item, axis); });
  return {GroupOf(items.first(half)), GroupOf(items.subspan(half))};
}

}  // namespace

BoxTree::Item::Item(const Bounds& bounds, int id)
    : low{-Above(-bounds.low.x), -Above(-bounds.low.y), -Above(-bounds.low.z), 0},
      high{Above(bounds.high.x), Above(bounds.high.y), Above(bounds.high.z), 0},
      id(id) {}

class BoxTree::Builder {
 public:
  Builder(const Items& items, int leaf_size, std::vector<Node>& nodes)
      : items_(items), leaf_size_(leaf_size), nodes_(nodes) {}

  int Build(const Group& whole, int depth) {
    std::array<Group, kWidth> groups{whole};
    const auto urge = [&](const Group& group) { return IsLeaf(group) ? -1 : group.extent.Area(); };
    for (int count = 1; count < kWidth; ++count) {
      Group& widest = *std::ranges::max_element(groups, {}, urge);
      if (IsLeaf(widest)) break;
      const auto [first, second] = Split(widest, depth < kDeepestByArea);
      widest = first;
      groups[count] = second;
    }

    const int index = static_cast<int>(nodes_.size());
    nodes_.emplace_back();
    Node node{};
    for (int a = 0; a < 3; ++a) {
      const auto side = static_cast<float>(whole.extent.Side(a));
      if (side < kEndless / 2) node.size = std::max(node.size, side);
    }
    for (int i = 0; i < kWidth; ++i) {
      const auto& [items, extent] = groups[i];
      for (int a = 0; a < 3; ++a) {
        node.sides[a][i] = extent.low[a];
        node.sides[a + 3][i] = extent.high[a];
      }
      if (!IsLeaf(groups[i])) {
        node.first[i] = Build(groups[i], depth + 1);
      } else if (!items.empty()) {
        node.first[i] =
            leaf_size_ == 1 ? items[0].id : static_cast<int>(items.data() - items_.data());
        node.count[i] = static_cast<uint8_t>(items.size());
      }
    }
    nodes_[index] = node;
    return index;
  }

 private:
  bool IsLeaf(const Group& group) const { return std::ssize(group.items) <= leaf_size_; }

  const Items& items_;
  int leaf_size_;
  std::vector<Node>& nodes_;
};

BoxTree::BoxTree(Items& items, int leaf_size) {
  if (items.empty()) return;
  Builder(items, leaf_size, nodes_).Build(GroupOf(items), 0);
  nodes_.shrink_to_fit();
}

}  // namespace deadeye
