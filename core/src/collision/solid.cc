#include "core/src/collision/solid.h"

#include <algorithm>
#include <cmath>

#include "core/src/math/rotation.h"

namespace deadeye {
namespace {

// To `point` from the nearest point of the segment from the origin to `edge`.
Vec3 OffsetFromSegment(Vec3 point, Vec3 edge) {
  const double along = Dot(point, edge);
  const double square = Dot(edge, edge);
  if (along <= 0) return point;
  if (along >= square || square < 1e-300) return point - edge;
  // Crossing twice keeps even a tiny offset square to the edge.
  return Cross(Cross(edge, point), edge) * (1 / square);
}

// The same, from the wall that hangs below the segment.
Vec3 OffsetFromWall(Vec3 point, Vec3 edge) {
  const Vec3 flat_point{point.x, 0, point.z};
  const Vec3 flat_edge{edge.x, 0, edge.z};
  const double square = Dot(flat_edge, flat_edge);
  const bool below =
      point.y * square < std::clamp(Dot(flat_point, flat_edge), 0.0, square) * edge.y;
  return below ? OffsetFromSegment(flat_point, flat_edge) : OffsetFromSegment(point, edge);
}

}  // namespace

RoundedBox SolidOf(const Box& box, bool planar) {
  Vec3 half = box.half_extents;
  // Deep enough that the nearest face is never one that looks out of the plane.
  if (planar) half.z = std::max(half.x, half.y);
  const Vec3 x = Rotate(box.rotation, {1, 0, 0});
  const Vec3 y = Rotate(box.rotation, {0, 1, 0});
  return {box.center, {x, y, Cross(x, y)}, half};
}

RoundedBox SolidOf(const Sphere& sphere, bool /*planar*/) {
  return {.origin = sphere.center, .radius = sphere.radius};
}

RoundedBox SolidOf(const Capsule& capsule, bool /*planar*/) {
  const Vec3 half = (capsule.end - capsule.start) / 2;
  const Vec3 x = UnitOr(half, {1, 0, 0});
  const Vec3 y = UnitOr(Cross({0, 0, 1}, x), {0, 1, 0});
  return {capsule.start + half, {x, y, Cross(x, y)}, {Norm(half), 0, 0}, capsule.radius};
}

Gap RoundedBox::GapTo(Vec3 point) const {
  const Vec3 offset = point - origin;
  const Vec3 local{Dot(offset, axes[0]), Dot(offset, axes[1]), Dot(offset, axes[2])};
  const Vec3 beyond = Abs(local) - half_extents;
  Vec3 outward = Max(beyond, {});
  double distance = Norm(outward);
  const bool sharp = radius == 0 && distance > std::max({outward.x, outward.y, outward.z});
  if (distance > 0) {
    outward = outward / distance;
  } else {
    distance = std::max({beyond.x, beyond.y, beyond.z});
    (distance == beyond.y ? outward.y : distance == beyond.x ? outward.x : outward.z) = 1;
  }
  const auto part = [](Vec3 axis, double length, double side) {
    return axis * (side < 0 ? -length : length);
  };
  return {distance - radius,
          part(axes[0], outward.x, local.x) + part(axes[1], outward.y, local.y) +
              part(axes[2], outward.z, local.z),
          sharp};
}

Bounds RoundedBox::bounds() const {
  const Vec3 half = Abs(axes[0]) * half_extents.x + Abs(axes[1]) * half_extents.y +
                    Abs(axes[2]) * half_extents.z + Vec3{radius, radius, radius};
  return Bounds{origin, origin}.Grown(half + (half + Abs(origin)) * 0x1p-48);
}

bool Prism::IsBehind(const HalfSpace& plane) const {
  const Vec3 normal = Mirror(plane.normal);
  const double rise =
      std::max({0.0, Dot({size, next_rise, 0}, normal), Dot({size, opposite_rise, size}, normal)});
  return plane.GapTo(origin).distance + rise <= 0;
}

Gap Prism::GapTo(Vec3 point) const {
  const Vec3 local = Mirror(point - origin);
  const Vec3 normal = UnitOr(Upward(), {0, 1, 0});
  const double height = Dot(point - origin, normal);
  const Vec3 foot = local - Mirror(normal) * std::max(height, 0.0);
  // Neighbours overlap by a rounding error, so that nothing falls between them.
  const double overlap = 0x1p-50 * (std::abs(origin.x) + std::abs(origin.z) + size);
  if (foot.z >= -overlap && foot.z <= foot.x + overlap && foot.x <= size + overlap) {
    return {height, normal};
  }
  const Vec3 next{size, next_rise, 0};
  const Vec3 opposite{size, opposite_rise, size};
  // The nearest point is on a side that the point or its foot is beyond.
  Vec3 offset{kInfinity, 0, 0};
  const auto measure = [&](Vec3 start, Vec3 edge) {
    const Vec3 other = OffsetFromWall(local - start, edge);
    if (Dot(other, other) < Dot(offset, offset)) offset = other;
  };
  if (!(std::min(foot.z, local.z) > 0)) measure({}, next);
  if (foot.z > foot.x || local.z > local.x) measure({}, opposite);
  if (std::max(foot.x, local.x) > size) measure(next, opposite - next);
  return {Norm(offset), UnitOr(Mirror(offset), normal), true};
}

}  // namespace deadeye
