#include "core/src/collision/obstacle_index.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/src/math/constants.h"
#include "core/src/math/overloaded.h"

namespace deadeye {
namespace {

Vec3 Rotate(const Quaternion& rotation, Vec3 v) {
  const Vec3 imaginary{rotation.x, rotation.y, rotation.z};
  const double length = std::hypot(Norm(imaginary), rotation.w);
  const Vec3 axis = imaginary / length;
  return v + 2 * Cross(axis, Cross(axis, v) + v * (rotation.w / length));
}

}  // namespace

ObstacleIndex::ObstacleIndex(std::vector<Obstacle> obstacles, const Frame& frame, bool planar)
    : obstacles_(std::move(obstacles)), frame_(frame) {
  std::vector<BoxTree::Node> leaves;
  shapes_.reserve(obstacles_.size());
  for (const Obstacle& obstacle : obstacles_) {
    const int index = static_cast<int>(shapes_.size());
    std::visit(Overloaded{[&](const HalfSpace&) { planes_.push_back(index); },
                          [&](const auto& solid) {
                            leaves.push_back({.bounds = solid.bounds(), .item = index});
                          }},
               shapes_.emplace_back(ShapeOf(obstacle, planar)));
  }
  tree_ = BoxTree(std::move(leaves));
}

ObstacleIndex::Shape ObstacleIndex::ShapeOf(const Obstacle& obstacle, bool planar) const {
  const auto rounded = [&](Vec3 center, Vec3 x, Vec3 y, Vec3 half_extents, double radius) {
    return RoundedBox{
        ToLocal(center), {ToLocal(x), ToLocal(y), ToLocal(Cross(x, y))}, half_extents, radius};
  };
  return std::visit<Shape>(
      Overloaded{
          [](std::monostate) { return RoundedBox{}; },
          [&](const Box& box) {
            Vec3 half = box.half_extents;
            // Deep enough that the nearest face is never one that looks out of the plane.
            if (planar) half.z = std::max(half.x, half.y);
            return rounded(box.center, Rotate(box.rotation, {1, 0, 0}),
                           Rotate(box.rotation, {0, 1, 0}), half, 0);
          },
          [&](const Sphere& sphere) {
            return rounded(sphere.center, {1, 0, 0}, {0, 1, 0}, {}, sphere.radius);
          },
          [&](const Capsule& capsule) {
            const Vec3 half = (capsule.end - capsule.start) / 2;
            const Vec3 x = UnitOr(half, {1, 0, 0});
            return rounded(capsule.start + half, x, UnitOr(Cross({0, 0, 1}, x), {0, 1, 0}),
                           {Norm(half), 0, 0}, capsule.radius);
          },
          [&](const Plane& plane) {
            return HalfSpace{ToLocal(plane.point), ToLocal(UnitOr(plane.normal, frame_.up))};
          },
          [&](const HeightField& field) {
            return Terrain(ToLocal(field.origin), field.cell_size, field.columns, field.heights);
          },
      },
      obstacle.shape);
}

double ObstacleIndex::Horizon(Vec3 point) const {
  if (tree_.nodes().empty()) return kInfinity;
  Bounds all = tree_.nodes()[0].bounds;
  if (std::isinf(all.low.y)) all.low.y = all.high.y;
  const double span = all.With({point, point}).longest();
  return span > 0 ? 16 * span : kInfinity;
}

Touches ObstacleIndex::Near(Vec3 point, double reach, Budget& budget) const {
  Touches touches;
  const Bounds spot{point, point};
  const auto visit = [&](int obstacle) {
    const auto measure = [&](const auto& solid) {
      budget.Spend();
      const Gap gap = solid.GapTo(point);
      if (gap.distance > reach) return;
      const double rounding = kGapRounding * Dot(Abs(gap.normal), Abs(point) + Abs(solid.origin));
      touches.push_back({obstacle, gap.distance, gap.normal, gap.sharp, rounding});
    };
    std::visit(Overloaded{measure,
                          [&](const Terrain& terrain) {
                            terrain.ForEachPrism(spot, reach, budget, [&](const Prism& prism) {
                              const Vec3 upward = prism.Upward();
                              if (Dot(point - prism.origin, upward) <= reach * Norm(upward))
                                measure(prism);
                            });
                          }},
               shapes_[obstacle]);
  };
  for (const int plane : planes_) visit(plane);
  tree_.ForEach(spot, reach, budget, visit);
  std::ranges::sort(touches, {}, [](const Touch& touch) {
    return std::tuple(touch.distance, touch.obstacle_index);
  });
  return touches;
}

}  // namespace deadeye
