#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/base/attributes.h"
#include "core/src/collision/bounds.h"
#include "core/src/collision/box_tree.h"

namespace deadeye {

// A box that moves evenly along a chord. It is in single precision, so that one vector meets the
// four children of a node, and is grown by more than that can err.
class MovingBox {
 public:
  using Lanes = std::array<float, BoxTree::kWidth>;
  // The shares of the chord at which it enters and leaves each child. It misses where `from > to`.
  struct Overlaps {
    Lanes from;
    Lanes to;
  };

  ABSL_ATTRIBUTE_ALWAYS_INLINE MovingBox(const Bounds& box, Vec3 chord) {
    Set(0, box.low.x, box.high.x, chord.x);
    Set(1, box.low.y, box.high.y, chord.y);
    Set(2, box.low.z, box.high.z, chord.z);
  }

  ABSL_ATTRIBUTE_ALWAYS_INLINE Overlaps Meet(const BoxTree::Node& node) const {
    Overlaps met{{0, 0, 0, 0}, {1, 1, 1, 1}};
    Narrow(axes_[0], node, met);
    Narrow(axes_[1], node, met);
    Narrow(axes_[2], node, met);
    return met;
  }

 private:
  struct Axis {
    int near;  // The side that it comes to first.
    int far;
    float front;
    float back;
    float inverse;
  };

  ABSL_ATTRIBUTE_ALWAYS_INLINE static void Narrow(Axis axis, const BoxTree::Node& node,
                                                  Overlaps& met) {
    const Lanes near = node.sides[axis.near];
    const Lanes far = node.sides[axis.far];
    for (int i = 0; i < BoxTree::kWidth; ++i) {
      const float enter = (near[i] - axis.front) * axis.inverse;
      const float leave = (far[i] - axis.back) * axis.inverse;
      met.from[i] = enter > met.from[i] ? enter : met.from[i];
      met.to[i] = leave < met.to[i] ? leave : met.to[i];
    }
  }

  ABSL_ATTRIBUTE_ALWAYS_INLINE void Set(int axis, double low, double high, double chord) {
    // Between these, no step of Narrow gives NaN.
    constexpr double kLeast = 1e-30;
    constexpr double kMost = 1e37;
    const double margin = (std::abs(low) + std::abs(high) + std::abs(chord)) * 0x1p-20 + 2 * kLeast;
    const bool endless = !(margin < kMost * 0x1p-21);
    const auto lowest = static_cast<float>(endless ? -kMost : low - margin);
    const auto highest = static_cast<float>(endless ? kMost : high + margin);
    const float inverse =
        1 / static_cast<float>(endless ? kLeast : std::max(std::abs(chord), kLeast));
    axes_[axis] = chord < 0 ? Axis{axis + 3, axis, lowest, highest, -inverse}
                            : Axis{axis, axis + 3, highest, lowest, inverse};
  }

  std::array<Axis, 3> axes_;
};

}  // namespace deadeye
