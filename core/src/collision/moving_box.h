#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/base/attributes.h"
#include "core/src/collision/bounds.h"
#include "core/src/collision/box_tree.h"

namespace deadeye {

// A box that moves evenly along a chord, and at the share s of it is raised by s (1 - s) bow. It is
// in single precision, so that one vector meets the four children of a node, and is grown by more
// than that can err.
class MovingBox {
 public:
  using Lanes = std::array<float, BoxTree::kWidth>;
  // The children that it meets, a bit for each, and shares between which it does.
  struct Overlaps {
    Lanes from;
    Lanes to;
    unsigned children;
  };

  ABSL_ATTRIBUTE_ALWAYS_INLINE MovingBox(const Bounds& box, Vec3 chord, double bow)
      : axes_{AxisOf(box.low.x, box.high.x, chord.x, 0),
              AxisOf(box.low.y + std::min(bow, 0.0) / 4, box.high.y + std::max(bow, 0.0) / 4,
                     chord.y, 1),
              AxisOf(box.low.z, box.high.z, chord.z, 2)} {
    const double margin = MarginOf(box.low.y, box.high.y, std::abs(chord.y) + std::abs(bow));
    if (!(margin < kMostMargin)) return;
    bottom_ = Spread(box.low.y - margin);
    top_ = Spread(box.high.y + margin);
    climb_ = Spread(chord.y + bow);
    bow_ = Spread(bow);
    if (std::abs(chord.y) < std::abs(bow)) turn_ = Spread((chord.y + bow) / (2 * bow));
  }

  // Up to the share `last`.
  ABSL_ATTRIBUTE_ALWAYS_INLINE Overlaps Meet(const BoxTree::Node& node, float last) const {
    FourFloats from(0);
    FourFloats to(last);
    const auto narrow = [&](const Axis& axis) ABSL_ATTRIBUTE_ALWAYS_INLINE {
      from = Max((FourFloats(node.sides[axis.near]) - axis.front) * axis.inverse, from);
      to = Min((FourFloats(node.sides[axis.far]) - axis.back) * axis.inverse, to);
    };
    narrow(axes_[0]);
    narrow(axes_[1]);
    narrow(axes_[2]);
    // Over any part of its way, it is highest and lowest at the ends or where it turns.
    const FourFloats first = RiseAt(from);
    const FourFloats second = RiseAt(to);
    const FourFloats third = RiseAt(Min(Max(turn_, from), to));
    return {from.lanes(), to.lanes(),
            AtMost(from, to) &
                AtMost(bottom_ + Min(Min(first, second), third), FourFloats(node.sides[4])) &
                AtMost(FourFloats(node.sides[1]), top_ + Max(Max(first, second), third))};
  }

 private:
  // Between these, no share is NaN.
  static constexpr double kLeast = 1e-30;
  static constexpr double kMost = 1e37;
  static constexpr double kMostMargin = kMost * 0x1p-21;

  struct Axis {
    int near;  // The side that it comes to first.
    int far;
    FourFloats front;
    FourFloats back;
    FourFloats inverse;
  };

  static FourFloats Spread(double value) { return FourFloats(static_cast<float>(value)); }

  static double MarginOf(double low, double high, double move) {
    return (std::abs(low) + std::abs(high) + std::abs(move)) * 0x1p-20 + 2 * kLeast;
  }

  ABSL_ATTRIBUTE_ALWAYS_INLINE static Axis AxisOf(double low, double high, double chord, int axis) {
    const double margin = MarginOf(low, high, chord);
    const bool endless = !(margin < kMostMargin);
    const FourFloats lowest = Spread(endless ? -kMost : low - margin);
    const FourFloats highest = Spread(endless ? kMost : high + margin);
    const double inverse = 1 / (endless ? kLeast : std::max(std::abs(chord), kLeast));
    return chord < 0 ? Axis{axis + 3, axis, lowest, highest, Spread(-inverse)}
                     : Axis{axis, axis + 3, highest, lowest, Spread(inverse)};
  }

  FourFloats RiseAt(FourFloats share) const { return share * (climb_ - bow_ * share); }

  std::array<Axis, 3> axes_;
  FourFloats bottom_{-HUGE_VALF};
  FourFloats top_{HUGE_VALF};
  FourFloats climb_{0};
  FourFloats bow_{0};
  FourFloats turn_{0};  // The share at which it stops rising or falling, if it does.
};

}  // namespace deadeye
