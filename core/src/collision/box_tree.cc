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

// Sorts items into equal slices along the axis on which their middles spread most.
class Slicer {
 public:
  explicit Slicer(std::span<const Item> items) {
    Extent spread;
    for (const Item& item : items) {
      Floats middle;
      for (int a = 0; a < 4; ++a) middle[a] = TwiceMiddle(item, a);
      spread.Add(middle, middle);
    }
    for (int a = 1; a < 3; ++a) axis_ = spread.Side(a) > spread.Side(axis_) ? a : axis_;
    start_ = spread.low[axis_];
    scale_ = spread.Side(axis_) > 0 ? (kBins - 0.01) / spread.Side(axis_) : 0;
  }

  int axis() const { return axis_; }
  int BinOf(const Item& item) const {
    return static_cast<int>((TwiceMiddle(item, axis_) - start_) * scale_);
  }

 private:
  int axis_ = 0;
  double start_;
  double scale_;
};

// A query meets a box in proportion to its area, so the best cut has the least area times count.
std::array<Group, 2> Split(const Group& group, bool by_area) {
  const std::span<Item> items = group.items;
  const Slicer slicer(items);
  std::array<Extent, kBins> bins;
  std::array<size_t, kBins> counts{};
  for (const Item& item : items) {
    const int bin = slicer.BinOf(item);
    bins[bin].Add(item.low, item.high);
    ++counts[bin];
  }
  std::array<Extent, kBins> from_bin = bins;
  for (int i = kBins - 2; i > 0; --i) from_bin[i].Add(from_bin[i + 1].low, from_bin[i + 1].high);

  std::array<Group, 2> best;
  double least = kInfinity;
  int cut = 0;
  Extent before;
  size_t count = 0;
  for (int i = 1; by_area && i < kBins; ++i) {
    if (counts[i - 1] == 0) continue;
    before.Add(bins[i - 1].low, bins[i - 1].high);
    count += counts[i - 1];
    if (count == items.size()) break;
    const double cost = before.Area() * static_cast<double>(count) +
                        from_bin[i].Area() * static_cast<double>(items.size() - count);
    if (cost >= least) continue;
    least = cost;
    cut = i;
    best = {{{items.first(count), before}, {items.subspan(count), from_bin[i]}}};
  }
  if (cut > 0) {
    std::ranges::partition(items, [&](const Item& item) { return slicer.BinOf(item) < cut; });
    return best;
  }
  const size_t half = items.size() / 2;
  std::ranges::nth_element(items, items.begin() + static_cast<ptrdiff_t>(half), {},
                           [&](const Item& item) { return TwiceMiddle(item, slicer.axis()); });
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
