#include "core/src/collision/walkable_area.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// Of the coordinates: a mesh in single precision has such cracks where a corner meets an edge.
constexpr double kCrack = 2.5e-7;
// A turn is followed by parabolas that are right to this share of a crack.
constexpr double kTurnError = 1e-4;

// The roots of a s^2 + b s + c; not finite where there are none.
std::array<double, 2> QuadraticRoots(double a, double b, double c) {
  const double q = -(b + std::copysign(std::sqrt(b * b - 4 * a * c), b)) / 2;
  return {c / q, q / a};
}

double DistanceToSegment(Vec3 point, Vec3 start, Vec3 end) {
  const Vec3 edge = end - start;
  const double share = std::fmin(std::fmax(Dot(point - start, edge) / Dot(edge, edge), 0), 1);
  return Distance(point, start + edge * share);
}

}  // namespace

WalkableArea::WalkableArea(std::span<const Polygon> polygons, const Frame& frame) : frame_(frame) {
  for (const Polygon& polygon : polygons) {
    const int outline = static_cast<int>(outline_of_ring_.size());
    AddRing(polygon.outline, outline);
    for (const Ring& hole : polygon.holes) AddRing(hole, outline);
  }
  BoxTree::Items items;
  items.reserve(edges_.size());
  for (const auto& [start, end, ring] : edges_) {
    items.emplace_back(Bounds{Min(start, end), Max(start, end)}, static_cast<int>(items.size()));
    crack_ = std::max(crack_, kCrack * Norm(start));
  }
  tree_ = BoxTree(items);
}

void WalkableArea::AddRing(const Ring& ring, int outline) {
  std::vector<Vec3> corners;
  corners.reserve(ring.points.size());
  for (const Vec3 point : ring.points) corners.push_back(Flatten(point));
  if (std::ranges::all_of(corners, [](Vec3 corner) { return corner.x == 0; })) {
    // A side view: any width will do.
    const auto [back, front] = std::ranges::minmax(corners, {}, &Vec3::z);
    const Vec3 half_width{front.z - back.z, 0, 0};
    corners = {back - half_width, back + half_width, front + half_width, front - half_width};
  }
  for (size_t i = 0; i < corners.size(); ++i) {
    edges_.push_back(
        {corners[i], corners[(i + 1) % corners.size()], static_cast<int>(outline_of_ring_.size())});
  }
  outline_of_ring_.push_back(outline);
}

// A ray from the point crosses each ring around it an odd number of times.
bool WalkableArea::Contains(Vec3 point, Budget& budget) const {
  absl::InlinedVector<int, 32> crossed;
  absl::InlinedVector<int, 4> touched;
  tree_.ForEach({point, {kInfinity, 0, point.z}}, crack_, budget, [&](int index) {
    const auto& [start, end, ring] = edges_[index];
    if (DistanceToSegment(point, start, end) <= crack_) {
      touched.push_back(ring);
    } else if ((start.z > point.z) != (end.z > point.z) &&
               std::lerp(start.x, end.x, (point.z - start.z) / (end.z - start.z)) > point.x) {
      crossed.push_back(ring);
    }
  });
  // On its edge, a point is inside an outline and outside a hole.
  std::ranges::sort(crossed);
  std::ranges::sort(touched);
  absl::InlinedVector<int, 8> around;
  for (const int ring : crossed) {
    if (!around.empty() && around.back() == ring) {
      around.pop_back();
    } else if (!std::ranges::binary_search(touched, ring)) {
      around.push_back(ring);
    }
  }
  for (const int ring : touched) {
    if (outline_of_ring_[ring] == ring) around.push_back(ring);
  }
  std::ranges::sort(around);
  for (size_t i = 0; i < around.size(); ++i) {
    const bool last = i + 1 == around.size() || outline_of_ring_[around[i + 1]] != around[i];
    if (outline_of_ring_[around[i]] == around[i] && last) return true;
  }
  return false;
}

void WalkableArea::FindCrossings(const Course& course, double from, double to, Budget& budget,
                                 std::vector<double>& times) const {
  if (!budget.Spend(2)) return;
  // The parabola start + s rate + s^2 curve is the course's to within `error`: its greatest jerk,
  // 2 w a + w^2 v under a turn w, times span^3 / 6.
  const Course::Leg leg = course.At(from);
  const double span = to - from;
  const double turn = std::abs(course.turn_rate()) * span;
  const Vec3 start = Flatten(leg.position);
  const Vec3 rate = Flatten(leg.velocity) * span;
  const Vec3 gain = Flatten(leg.acceleration) * (span * span);
  const Vec3 curve = (gain + Cross({0, course.turn_rate() * span, 0}, rate)) / 2;
  const double error = turn * (2 * Norm(gain) + turn * (Norm(rate) + Norm(gain))) / 6;
  const bool exact = error <= kTurnError * crack_ || span <= 0x1p-48 * to;

  bool near_edge = false;
  const Bounds bounds = Bounds::Of({.start = start, .chord = rate + curve, .bulge = -curve});
  tree_.ForEach(bounds, error + crack_, budget, [&](int index) {
    const Edge& edge = edges_[index];
    const Vec3 across = UnitOr(Cross({0, 1, 0}, edge.end - edge.start), {});
    const double a = Dot(curve, across);
    const double b = Dot(rate, across);
    const double c = Dot(start - edge.start, across);
    if (std::abs(c) > std::abs(a) + std::abs(b) + error + crack_) return;
    near_edge = true;
    if (!exact) return;
    for (const double root : QuadraticRoots(a, b, c)) {
      // A root just off either end may be missed by the neighbouring stretch too.
      const double s = std::clamp(root, 0.0, 1.0);
      if (std::abs(root - s) < 1e-3 &&
          DistanceToSegment(start + (rate + curve * s) * s, edge.start, edge.end) <= crack_) {
        times.push_back(from + s * span);
      }
    }
  });
  if (exact || !near_edge) return;
  FindCrossings(course, from, from + span / 2, budget, times);
  FindCrossings(course, from + span / 2, to, budget, times);
}

// Between one crossing and the next, a course is wholly in or wholly out.
std::optional<double> WalkableArea::ExitTime(const Course& course, double until,
                                             Budget& budget) const {
  if (edges_.empty()) return std::nullopt;
  const auto inside = [&](double time) { return Contains(Flatten(course.Position(time)), budget); };
  if (!inside(0)) return 0;

  const double period = 2 * std::numbers::pi / std::abs(course.turn_rate());
  const std::span<const Course::Leg> legs = course.legs();
  double since = 0;  // The last crossing, or change of leg.
  std::vector<double> times;
  for (size_t i = 0; i < legs.size(); ++i) {
    double end = i + 1 < legs.size() ? std::min(legs[i + 1].start, until) : until;
    // A steady turn goes round one circle.
    if (IsZero(Flatten(legs[i].acceleration))) end = std::min(end, legs[i].start + period);
    since = legs[i].start;
    for (double from = since; from < end && !budget.exhausted();) {
      const double to = std::min(end, from + period / 8);
      times.clear();
      FindCrossings(course, from, to, budget, times);
      std::ranges::sort(times);
      double checked = from;
      for (size_t next = 0; next <= times.size(); ++next) {
        const double time = next < times.size() ? times[next] : to;
        if (!inside((checked + time) / 2) || !inside(time)) return since;
        if (next < times.size()) since = checked = time;
      }
      from = to;
    }
  }
  return std::nullopt;
}

}  // namespace deadeye
