#include "core/src/collision/sweeper.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <type_traits>
#include <utility>
#include <variant>

#include "absl/base/attributes.h"
#include "core/src/math/constants.h"
#include "core/src/math/overloaded.h"

namespace deadeye {
namespace {

// A stretch is halved once its sag is more than this share of the node or the cell that it is in.
constexpr double kSagOfNode = 1.0 / 16;
constexpr double kDoubtOfCell = 1.0 / 8;
// A window is this many times as long as it would take to close a gap in a straight line.
constexpr double kStridesInWindow = 1.5;
// Keeps a box that is a point from falling between two others.
constexpr double kLeastRounding = 0x1p-1000;

double Largest(Vec3 v) { return std::max(std::max(v.x, v.y), v.z); }

// Cuts `shares` to where the point of an envelope may be at most `limit` along `axis` from its
// start. `length` is that of the axis. False if it never is.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline bool KeepWithin(const Envelope& envelope, Vec3 axis,
                                                    double length, double limit, Shares& shares) {
  const double bulge = -Dot(envelope.bulge, axis);
  const double bow = bulge + std::abs(bulge) * envelope.doubt + envelope.blur * length;
  const double rate = Dot(envelope.chord, axis) - bow;
  const auto [from, to] = shares;
  const double first = from * (rate + bow * from) - limit;
  const double last = to * (rate + bow * to) - limit;
  if (std::min(first, last) > std::max(bow, 0.0) * (to - from) * (to - from) / 4) return false;
  if (first > 0) shares.from += FirstCrossing(-rate - 2 * bow * from, bow, first);
  if (last > 0) shares.to -= FirstCrossing(rate + 2 * bow * to, bow, last);
  if (first > 0 && last > 0) return !shares.empty();
  // An end that is within the limit stays, whatever the rounding.
  shares = {std::min(shares.from, to), std::max(shares.to, from)};
  return true;
}

}  // namespace

Knot Sweeper::KnotAt(double time) {
  budget_.Spend();
  const Knot knot = flight_.KnotAt(time);
  const LocalAxes& axes = obstacles_.axes();
  return {time, axes.ToLocal(knot.position) - drift_ * (sweep_.launch_time + time),
          axes.ToLocal(knot.slope), knot.bend};
}

void Sweeper::Cover(const Knot& from, const Knot& to) {
  // The flight is rounded in the world's axes.
  const LocalAxes& axes = obstacles_.axes();
  const Envelope envelope = flight_.Between(from, to);
  const Vec3 size = Abs(axes.ToWorld(envelope.start)) + Abs(axes.ToWorld(envelope.chord)) +
                    Abs(axes.ToWorld(envelope.bulge)) + Vec3{1, 1, 1} * (envelope.blur / 4);
  const Frame& frame = axes.frame;
  const Vec3 local{Dot(size, Abs(frame.side)), Dot(size, Abs(frame.up)),
                   Dot(size, Abs(frame.forward))};
  rounding_ = Max(rounding_, local * kGapRounding);
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Sweeper::Stretch Sweeper::Between(const Knot& from,
                                                                      const Knot& to) const {
  const Envelope envelope = flight_.Between(from, to);
  const auto bow = [&](Vec3 bulge) {
    return Max({envelope.Bow(bulge.x), envelope.Bow(bulge.y), envelope.Bow(bulge.z)}, {}) * 0.25;
  };
  const Vec3 size = rounding_ + Vec3{reach_, reach_, reach_};
  Bounds bent{-bow(-envelope.bulge), bow(envelope.bulge)};
  const Bounds girth = bent.Grown(size);
  const double bulge = Norm(envelope.bulge);
  // The box follows the upright part of the bulge by itself.
  bent.high.y = (std::abs(envelope.bulge.y) * envelope.doubt + envelope.blur) / 4;
  bent.low.y = -bent.high.y;
  return {from,
          to,
          envelope,
          girth,
          MovingBox(bent.Grown(size).Moved(envelope.start), envelope.chord, envelope.bulge.y),
          Largest(bent.size()),
          bulge,
          (bulge * envelope.doubt + envelope.blur) / 4};
}

std::optional<Sweeper::Hit> Sweeper::FirstHit(const Knot& from, const Knot& to, Footings footings) {
  footings_ = footings;
  double margin = kLeastRounding;
  for (const Footing* footing : footings) margin = std::max(margin, footing->margin());
  reach_ = radius_ * (1 + kGapRounding) + margin;
  hit_.reset();
  const Stretch stretch = Between(from, to);
  for (const ObstacleSet::Layer& layer : obstacles_.layers()) {
    const ObstacleIndex& index = *layer.index;
    for (const int plane : index.planes()) SearchMoving(layer, plane, stretch);
    if (!index.solids().empty()) {
      SearchTree(index.solids(), 0, stretch, [&](int obstacle, const Stretch& part, Shares) {
        SearchObstacle(layer, obstacle, part);
      });
    }
    SearchMesh(index.triangles(), layer.first, stretch);
  }
  // Last, since a wall may have cut the flight short.
  for (const ObstacleSet::Layer& layer : obstacles_.layers()) SearchMovers(layer, stretch);
  return hit_;
}

bool Sweeper::HasEscaped(double time) {
  if (!flight_.model().simulated()) return false;
  const auto stays_beyond = [&](Vec3 outward, double offset) {
    budget_.Spend();
    return flight_.StaysBelow(time, -obstacles_.axes().ToWorld(outward), -offset - radius_);
  };
  for (const auto& [index, first] : obstacles_.layers()) {
    for (const int obstacle : index->planes()) {
      const ObstacleIndex::Entry& entry = index->entry(obstacle);
      const auto& [origin, normal] = std::get<HalfSpace>(entry.shape);
      if (obstacles_.Skips(first + obstacle, sweep_.ignored, budget_)) continue;
      if (Dot(entry.velocity, normal) > 0 || !stays_beyond(normal, Dot(origin, normal))) {
        return false;
      }
    }
  }
  const Bounds& all = obstacles_.extent().ever;
  return all.empty() ||
         std::ranges::any_of(std::array{&Vec3::x, &Vec3::y, &Vec3::z}, [&](auto axis) {
           Vec3 unit;
           unit.*axis = 1;
           return stays_beyond(unit, all.high.*axis) || stays_beyond(-unit, -(all.low.*axis));
         });
}

// False if the stretch is too short to halve.
template <typename Search>
bool Sweeper::Halve(const Stretch& stretch, const Search& search) {
  const double time = (stretch.from.time + stretch.to.time) / 2;
  if (time <= stretch.from.time || time >= stretch.to.time ||
      stretch.envelope.Sag() <= 4 * Rounding({1, 1, 1})) {
    return false;
  }
  const Knot middle = KnotAt(time);
  search(Between(stretch.from, middle));
  if (IsOpen(time)) search(Between(middle, stretch.to));
  return true;
}

template <typename Leaf>
void Sweeper::SearchTree(const BoxTree& tree, int index, const Stretch& stretch, const Leaf& leaf) {
  if (!budget_.Spend()) return;
  const BoxTree::Node& node = tree.node(index);
  const auto last = static_cast<float>(std::min(1.0, OpenShare(stretch) + 0x1p-20));
  const MovingBox::Overlaps overlaps = stretch.box.Meet(node, last);
  const auto& [from, to, children] = overlaps;
  unsigned met = children;
  if (met != 0 && stretch.sag > kSagOfNode * node.size + radius_ &&
      Halve(stretch, [&](const Stretch& half) { SearchTree(tree, index, half, leaf); })) {
    return;
  }
  while (met != 0) {
    int soonest = std::countr_zero(met);
    for (unsigned rest = met & (met - 1); rest != 0; rest &= rest - 1) {
      const int other = std::countr_zero(rest);
      soonest = from[other] < from[soonest] ? other : soonest;
    }
    met ^= 1U << soonest;
    if (hit_ && !IsOpen(stretch.TimeAt(from[soonest]))) return;
    const int first = node.first[soonest];
    const int count = node.count[soonest];
    if (count == 0) SearchTree(tree, first, stretch, leaf);
    for (int item = first; item < first + count; ++item) {
      leaf(item, stretch, Shares{from[soonest], to[soonest]});
    }
  }
}

// Most are passed by far, which shows from where the two are at the stretch's ends.
void Sweeper::SearchMovers(const ObstacleSet::Layer& layer, const Stretch& stretch) {
  const std::span<const ObstacleIndex::Mover> movers = layer.index->movers();
  if (movers.empty() || !budget_.Spend(1 + std::ssize(movers) / 4)) return;
  const double duration = stretch.to.time - stretch.from.time;
  const double share = OpenShare(stretch);
  const double start_time = sweep_.launch_time + stretch.from.time;
  const double end_time = start_time + duration * share;
  const Vec3 end = stretch.envelope.start + stretch.envelope.chord * share;
  for (const auto& [bounds, velocity, obstacle] : movers) {
    const Vec3 first = stretch.envelope.start - velocity * start_time;
    const Vec3 last = end - velocity * end_time;
    const Vec3 gap = Max(bounds.low - stretch.girth.high - Max(first, last),
                         Min(first, last) + stretch.girth.low - bounds.high);
    if (Largest(gap) <= 0) SearchMoving(layer, obstacle, stretch);
  }
}

void Sweeper::SearchMoving(const ObstacleSet::Layer& layer, int index, const Stretch& stretch) {
  const Vec3 velocity = layer.index->entry(index).velocity;
  if (IsZero(velocity)) return SearchObstacle(layer, index, stretch);
  const auto seen_from_it = [&](Knot knot) {
    knot.position -= velocity * (sweep_.launch_time + knot.time);
    return knot;
  };
  const Vec3 travel = Abs(velocity) * (sweep_.launch_time + stretch.to.time);
  const Vec3 rounding = std::exchange(rounding_, rounding_ + travel * kGapRounding);
  drift_ = velocity;
  SearchObstacle(layer, index, Between(seen_from_it(stretch.from), seen_from_it(stretch.to)));
  drift_ = {};
  rounding_ = rounding;
}

void Sweeper::SearchObstacle(const ObstacleSet::Layer& layer, int index, const Stretch& stretch) {
  const int obstacle = layer.first + index;
  if (obstacles_.Skips(obstacle, sweep_.ignored, budget_)) return;
  std::visit(
      Overloaded{
          [&](const auto& solid) { Approach(obstacle, solid, AllowedDistance(obstacle), stretch); },
          [](ObstacleIndex::StillMesh) {},
          [&](const ObstacleIndex::MovingMesh& mesh) { SearchMesh(*mesh, obstacle, stretch); },
          [&](ObstacleIndex::TerrainSlot slot) {
            SearchTerrain(obstacle, layer.index->terrain(slot), stretch);
          },
      },
      layer.index->entry(index).shape);
}

void Sweeper::SearchMesh(const TriangleMesh& mesh, int first, const Stretch& stretch) {
  if (mesh.tree().empty()) return;
  SearchTree(mesh.tree(), 0, stretch, [&](int face, const Stretch& part, Shares shares) {
    SearchTriangle(first + mesh.obstacle(face), mesh.corners(face), part, shares);
  });
}

// First cuts the stretch to where it is near the triangle's plane and inside its edges. Each cut is
// along an axis on which all three corners are measured, so a sliver's rough normal does no harm.
void Sweeper::SearchTriangle(int obstacle, const Corners& corners, const Stretch& stretch,
                             Shares shares) {
  budget_.Spend();
  const Envelope& envelope = stretch.envelope;
  const Vec3 start = envelope.start - corners[0];
  const Vec3 b = corners[1] - corners[0];
  const Vec3 c = corners[2] - corners[0];
  const double reach = reach_ + Rounding({1, 1, 1}, Abs(corners[0]) + Abs(b) + Abs(c));
  const auto cut = [&](Vec3 axis, double length) ABSL_ATTRIBUTE_ALWAYS_INLINE {
    const double farthest = std::max(std::max(Dot(b, axis), Dot(c, axis)), 0.0);
    return KeepWithin(envelope, axis, length, farthest + reach * length - Dot(start, axis), shares);
  };
  const Vec3 normal = Cross(b, c);
  const double area = Norm(normal);
  // The side that the ball comes from rules out the most.
  const Vec3 facing = Dot(start, normal) < 0 ? -normal : normal;
  if (!cut(facing, area) || !IsOpen(stretch.TimeAt(shares.from)) || !cut(-facing, area)) return;
  // What is left is mostly short, and so near enough to a straight line.
  shares.to = std::min(shares.to, std::max(shares.from, OpenShare(stretch)));
  const auto at = [&](double s) { return start + (envelope.chord + envelope.bulge * (1 - s)) * s; };
  const Vec3 first = at(shares.from);
  const Vec3 last = at(shares.to);
  const double span = shares.to - shares.from;
  const double margin = reach + stretch.doubt + stretch.bulge * span * span / 4;
  const auto is_beyond = [&](Vec3 edge) ABSL_ATTRIBUTE_ALWAYS_INLINE {
    const Vec3 outward = Cross(edge, normal);
    const double farthest = std::max(std::max(Dot(b, outward), Dot(c, outward)), 0.0);
    return std::min(Dot(first, outward), Dot(last, outward)) - farthest > margin * Norm(outward);
  };
  if (is_beyond(b) || is_beyond(c - b) || is_beyond(-c) ||
      obstacles_.Skips(obstacle, sweep_.ignored, budget_)) {
    return;
  }

  Triangle triangle(corners);
  std::optional<Leeway> leeway;
  const auto closest = [](const Leeway& one) { return one.distance - Norm(one.setback); };
  for (const Footing* footing : footings_) {
    Triangle then = triangle;
    then.origin += drift_ * (sweep_.launch_time + footing->time);
    const std::optional<Leeway> own = footing->LeewayFor(then);
    if (own && (!leeway || closest(*own) < closest(*leeway))) leeway = own;
  }
  if (leeway) triangle.origin -= leeway->setback;
  const auto allowed = leeway ? std::optional(leeway->distance) : std::nullopt;
  if (!Approach(obstacle, triangle, allowed, stretch, shares)) return;
  hit_->on_triangle = true;
  hit_->had_leeway = leeway.has_value();
  hit_->set_back = leeway && !IsZero(leeway->setback);
  const Gap& gap = hit_->gap;
  const double aside = Norm(Cross(gap.normal, triangle.normal)) * gap.distance;
  const double rounding = Rounding({1, 1, 1}, triangle.origin);
  hit_->may_be_at_seam =
      gap.sharp && !leeway && aside * aside <= 4 * rounding * (gap.distance + rounding);
  if (leeway) hit_->gap.distance -= Dot(leeway->setback, hit_->gap.normal);
}

// A stretch goes to the terrain once it is close to a parabola in an upright plane.
void Sweeper::SearchTerrain(int obstacle, const Terrain& terrain, const Stretch& stretch) {
  const std::optional<double> allowed = AllowedDistance(obstacle);
  const double reach = std::max(0.0, allowed.value_or(radius_));
  const Envelope& envelope = stretch.envelope;
  const Vec3 bulge = Abs(envelope.bulge);
  const Vec3 doubt =
      (bulge * envelope.doubt + Vec3{bulge.x, 0, bulge.z} + Vec3{1, 1, 1} * envelope.blur) * 0.25;
  if (Largest(doubt) > kDoubtOfCell * terrain.cell_size() + reach) {
    if (!budget_.Spend() || !terrain.MayReach(Bounds::Of(envelope).Grown(rounding_), reach) ||
        Halve(stretch, [&](const Stretch& half) { SearchTerrain(obstacle, terrain, half); })) {
      return;
    }
  }
  const Terrain::Arc arc{envelope.start, envelope.chord, envelope.bulge.y, doubt + rounding_};
  terrain.ForEachPrism(arc, reach, budget_, [&](const Prism& prism, Shares shares) {
    if (MayTouch(prism, reach, envelope, shares))
      Approach(obstacle, prism, allowed, stretch, shares);
    return OpenShare(stretch);
  });
}

// Cuts `shares` to where the ball is near the prism's top, on its side of the cell.
bool Sweeper::MayTouch(const Prism& prism, double reach, const Envelope& envelope,
                       Shares& shares) const {
  if (sweep_.ground != nullptr && IsZero(drift_) && prism.IsBehind(*sweep_.ground)) return false;
  const Vec3 size{prism.size, std::abs(prism.next_rise) + std::abs(prism.opposite_rise),
                  prism.size};
  const double margin = reach + Rounding({1, 1, 1}, Abs(prism.origin) + size);
  const auto cut = [&](Vec3 axis, double length) ABSL_ATTRIBUTE_ALWAYS_INLINE {
    const double limit = Dot(prism.origin - envelope.start, axis) + margin * length;
    return KeepWithin(envelope, axis, length, limit, shares);
  };
  return cut(prism.Diagonal(), std::numbers::sqrt2) && cut(prism.Upward(), Norm(prism.Upward()));
}

// Strides to where the ball could first reach the plane through the solid's nearest point. Like
// Newton's method it converges fast, but it cannot overshoot. True if it finds the first hit so
// far.
template <typename Solid>
bool Sweeper::Approach(int obstacle, const Solid& solid, std::optional<double> allowed,
                       const Stretch& stretch, Shares shares) {
  Knot from = shares.from > 0 ? KnotAt(stretch.TimeAt(shares.from)) : stretch.from;
  const double end = shares.to < 1 ? stretch.TimeAt(shares.to) : stretch.to.time;
  double window = kInfinity;
  while ((!hit_ || from.time < hit_->knot.time) && budget_.Spend(StepsOf(solid))) {
    const Gap gap = solid.GapTo(from.position);
    const double rounding = Rounding(gap.normal, solid.origin) + kLeastRounding;
    double room = gap.distance - allowed.value_or(radius_) + (allowed ? 3 * rounding : 0);
    // Whatever is allowed, no stride may reach the far side of what has no thickness.
    if constexpr (std::is_same_v<Solid, Triangle>) room = std::min(room, gap.distance);
    if (room <= rounding) {
      from.position += drift_ * (sweep_.launch_time + from.time);
      hit_ = {obstacle, from, gap};
      return true;
    }
    const double stride = room - rounding / 2;
    const double closing = flight_.model().simulated() ? 0 : Dot(drift_ - from.slope, gap.normal);
    double time = from.time + stride / closing;
    if (!(closing > 0 && time < flight_.StraightUntil(from))) {
      // A bound that is not exact tightens as its window shortens, so that follows the strides.
      Knot to = stretch.to;
      if (!stretch.envelope.exact()) {
        if (closing > 0) window = std::min(window, kStridesInWindow * room / closing);
        const double next = std::min(end, from.time + std::max(window, from.time * 0x1p-50));
        if (next < to.time) to = KnotAt(next);
      }
      const Envelope envelope = flight_.Between(from, to);
      const double share = envelope.ShareToMove(-gap.normal, stride);
      const double span = to.time - from.time;
      const bool bends = !IsZero(envelope.bulge) || envelope.blur > 0;
      window = span * (share <= 1 && bends ? std::max(2 * share, 0.125) : 4);
      if (!(share <= 1)) {
        if (to.time >= end) break;
        from = to;
        continue;
      }
      time = from.time + share * span;
    }
    if (time == from.time) time = std::nextafter(time, kInfinity);
    if (time > end) break;
    from = KnotAt(time);
  }
  return false;
}

inline std::optional<double> Sweeper::AllowedDistance(int obstacle) const {
  std::optional<double> least;
  for (const Footing* footing : footings_) {
    for (const Footing::Allowance& allowance : footing->allowances) {
      if (allowance.obstacle == obstacle) {
        least = std::min(allowance.distance, least.value_or(kInfinity));
      }
    }
  }
  return least;
}

}  // namespace deadeye
