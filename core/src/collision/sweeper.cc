#include "core/src/collision/sweeper.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <variant>

#include "absl/base/attributes.h"
#include "core/src/math/constants.h"

namespace deadeye {

Knot Sweeper::KnotAt(double time) {
  budget_.Spend();
  const Knot knot = flight_.KnotAt(time);
  return {time, index_.ToLocal(knot.position), index_.ToLocal(knot.slope), knot.bend};
}

void Sweeper::Cover(const Knot& from, const Knot& to) {
  // The flight is rounded in the world's axes.
  const Envelope envelope = flight_.Between(from, to);
  const Vec3 size = Abs(index_.ToWorld(envelope.start)) + Abs(index_.ToWorld(envelope.chord)) +
                    Abs(index_.ToWorld(envelope.bulge)) + Vec3{1, 1, 1} * (envelope.blur / 4);
  const Frame& frame = index_.frame();
  const Vec3 local{Dot(size, Abs(frame.side)), Dot(size, Abs(frame.up)),
                   Dot(size, Abs(frame.forward))};
  rounding_ = Max(rounding_, local * kGapRounding);
}

std::optional<Sweeper::Hit> Sweeper::FirstHit(const Knot& from, const Knot& to,
                                              const Allowances& allowances) {
  allowances_ = &allowances;
  hit_.reset();
  const Stretch stretch = Between(from, to);
  for (const int plane : index_.planes()) {
    Approach(plane, std::get<HalfSpace>(index_.shape(plane)), stretch);
  }
  if (!index_.tree().nodes().empty()) SearchNode(0, stretch);
  return hit_;
}

bool Sweeper::HasEscaped(double time) {
  if (!flight_.model().simulated()) return false;
  const State state = flight_.At(time);
  const auto stays_beyond = [&](Vec3 outward, double offset) {
    budget_.Spend();
    return flight_.StaysBelow(state, -index_.ToWorld(outward), -offset - radius_);
  };
  for (const int obstacle : index_.planes()) {
    const auto& plane = std::get<HalfSpace>(index_.shape(obstacle));
    if (!stays_beyond(plane.normal, Dot(plane.origin, plane.normal))) return false;
  }
  if (index_.tree().nodes().empty()) return true;
  const Bounds& all = index_.tree().nodes()[0].bounds;
  return std::ranges::any_of(std::array{&Vec3::x, &Vec3::y, &Vec3::z}, [&](auto axis) {
    Vec3 unit;
    unit.*axis = 1;
    return stays_beyond(unit, all.high.*axis) || stays_beyond(-unit, -(all.low.*axis));
  });
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Sweeper::Stretch Sweeper::Between(const Knot& from,
                                                                      const Knot& to) const {
  const Envelope envelope = flight_.Between(from, to);
  return {from, to, envelope, Bounds::Of(envelope).Grown(rounding_)};
}

// Whether it could still hold the first hit.
inline bool Sweeper::IsOpen(const Stretch& stretch) {
  return (!hit_ || stretch.from.time <= hit_->knot.time) && budget_.Spend();
}

// False if the stretch is too short to halve.
template <typename Search>
bool Sweeper::Halve(const Stretch& stretch, Search search) {
  const double time = (stretch.from.time + stretch.to.time) / 2;
  const Vec3 size = stretch.bounds.size();
  if (time <= stretch.from.time || time >= stretch.to.time ||
      size.x + size.y + size.z <= 4 * Rounding({1, 1, 1})) {
    return false;
  }
  const Knot middle = KnotAt(time);
  search(Between(stretch.from, middle));
  search(Between(middle, stretch.to));
  return true;
}

void Sweeper::SearchNode(int index, const Stretch& stretch) {
  const BoxTree::Node& node = index_.tree().nodes()[index];
  if (!IsOpen(stretch) || !node.bounds.IsWithin(radius_, stretch.bounds)) return;
  if (node.item >= 0) {
    const ObstacleIndex::Shape& shape = index_.shape(node.item);
    if (const auto* terrain = std::get_if<Terrain>(&shape)) {
      return SearchTerrain(node.item, *terrain, stretch);
    }
    return Approach(node.item, std::get<RoundedBox>(shape), stretch);
  }
  const double size = node.bounds.longest() + radius_;
  if (size > 0 && stretch.bounds.longest() > size &&
      Halve(stretch, [&](const Stretch& half) { SearchNode(index, half); })) {
    return;
  }
  SearchNode(index + 1, stretch);
  SearchNode(node.second, stretch);
}

void Sweeper::SearchTerrain(int obstacle, const Terrain& terrain, const Stretch& stretch) {
  const double reach = std::max(0.0, AllowedDistance(obstacle).value_or(radius_));
  if (!IsOpen(stretch) || !terrain.MayReach(stretch.bounds, reach)) return;
  const Vec3 size = stretch.bounds.size();
  if (std::max(size.x, size.z) > terrain.cell_size() + reach &&
      Halve(stretch, [&](const Stretch& half) { SearchTerrain(obstacle, terrain, half); })) {
    return;
  }
  const Envelope& envelope = stretch.envelope;
  terrain.ForEachPrism(stretch.bounds, reach, budget_, [&](const Prism& prism) {
    // Most stretches stay above the plane of its top, which is far cheaper to know.
    const Vec3 upward = prism.Upward();
    const double length = Norm(upward);
    const double lowest =
        Dot(envelope.start - prism.origin, upward) + std::min(0.0, Dot(envelope.chord, upward));
    const double bulge = -Dot(envelope.bulge, upward);
    const double dip =
        std::max(0.0, bulge + std::abs(bulge) * envelope.doubt + envelope.blur * length) / 4;
    if (lowest - dip <= reach * length + Rounding(upward, prism.origin)) {
      Approach(obstacle, prism, stretch);
    }
  });
}

// Strides to where the ball could first reach the plane through the solid's nearest point. Like
// Newton's method it converges fast, but it cannot overshoot.
template <typename Solid>
void Sweeper::Approach(int obstacle, const Solid& solid, const Stretch& stretch) {
  const std::optional<double> allowed = AllowedDistance(obstacle);
  Knot from = stretch.from;
  Knot to = stretch.to;
  while ((!hit_ || from.time < hit_->knot.time) && budget_.Spend()) {
    const Gap gap = solid.GapTo(from.position);
    const double rounding = Rounding(gap.normal, solid.origin) + 0x1p-1000;
    const double room = gap.distance - allowed.value_or(radius_) + (allowed ? 3 * rounding : 0);
    if (room <= rounding) {
      hit_ = {obstacle, from, gap};
      return;
    }
    const Envelope envelope = flight_.Between(from, to);
    const double share = envelope.ShareToMove(-gap.normal, room - rounding / 2);
    const double span = to.time - from.time;
    // Bounds tighten as the window shortens, so it follows the length of the strides.
    double window = 4 * span;
    if (share <= 1) {
      if (!envelope.exact()) window = span * std::max(2 * share, 0.125);
      from = KnotAt(std::max(from.time + share * span, std::nextafter(from.time, kInfinity)));
    } else if (to.time < stretch.to.time) {
      from = to;
    } else {
      return;
    }
    if (from.time > stretch.to.time) return;
    const double end = from.time + std::max(window, from.time * 0x1p-50);
    to = end < stretch.to.time ? KnotAt(end) : stretch.to;
  }
}

inline std::optional<double> Sweeper::AllowedDistance(int obstacle) const {
  std::optional<double> least;
  for (const Allowance& allowance : *allowances_) {
    if (allowance.obstacle == obstacle) {
      least = std::min(allowance.distance, least.value_or(kInfinity));
    }
  }
  return least;
}

}  // namespace deadeye
