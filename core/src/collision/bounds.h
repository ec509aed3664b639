#pragma once

#include <algorithm>
#include <cmath>

#include "absl/base/attributes.h"
#include "core/src/flight/envelope.h"
#include "core/src/math/constants.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// Axis by axis.
inline Vec3 Abs(Vec3 a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }
inline Vec3 Min(Vec3 a, Vec3 b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}
inline Vec3 Max(Vec3 a, Vec3 b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

// A box along the axes.
struct Bounds {
  Vec3 low;
  Vec3 high;

  // A bow b over a chord c overshoots its ends by (b - |c|)^2 / 4b, which is below (b - |c|) / 4.
  ABSL_ATTRIBUTE_ALWAYS_INLINE static Bounds Of(const Envelope& envelope) {
    const auto overshoot = [&](Vec3 bulge) {
      const Vec3 bow{envelope.Bow(bulge.x), envelope.Bow(bulge.y), envelope.Bow(bulge.z)};
      return Max(bow - Abs(envelope.chord), {}) * 0.25;
    };
    return {envelope.start + Min(envelope.chord, {}) - overshoot(-envelope.bulge),
            envelope.start + Max(envelope.chord, {}) + overshoot(envelope.bulge)};
  }

  // Holds nothing, and adds nothing to another box.
  static Bounds Empty() {
    return {{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};
  }

  bool empty() const { return low.x > high.x; }
  Vec3 size() const { return high - low; }
  double longest() const { return std::max({size().x, size().y, size().z}); }
  Bounds Grown(Vec3 margin) const { return {low - margin, high + margin}; }
  Bounds Moved(Vec3 offset) const { return {low + offset, high + offset}; }
  Bounds With(const Bounds& other) const { return {Min(low, other.low), Max(high, other.high)}; }

  bool IsWithin(double reach, const Bounds& other) const {
    const Vec3 gap = Max(Max(low - other.high, other.low - high), {});
    return Dot(gap, gap) <= reach * reach;
  }
};

}  // namespace deadeye
