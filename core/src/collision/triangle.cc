#include "core/src/collision/triangle.h"

#include <algorithm>
#include <cmath>

namespace deadeye {
namespace {

// Of its length: a width, or a distance beside an edge, that is only rounding.
constexpr double kNoWidth = 0x1p-48;

// In a triangle's plane.
struct Flat {
  double x;
  double y;
};

// To `point` from the nearest point of the segment from the origin to `edge`.
Flat OffsetFromEdge(Flat point, Flat edge) {
  const double along = point.x * edge.x + point.y * edge.y;
  const double square = edge.x * edge.x + edge.y * edge.y;
  if (along <= 0) return point;
  if (along >= square) return {point.x - edge.x, point.y - edge.y};
  // A multiple of the edge's normal keeps even a tiny offset square to it.
  const double beside = (point.y * edge.x - point.x * edge.y) / square;
  return {-edge.y * beside, edge.x * beside};
}

}  // namespace

Triangle::Triangle(const Corners& corners) {
  const auto square = [&](int from) {
    const Vec3 edge = corners[(from + 1) % 3] - corners[from];
    return Dot(edge, edge);
  };
  const std::array squares{square(0), square(1), square(2)};
  const auto first = std::ranges::max_element(squares) - squares.begin();
  origin = corners[first];
  const Vec3 base = corners[(first + 1) % 3] - origin;
  const Vec3 third = corners[(first + 2) % 3] - origin;
  length = Norm(base);
  along = length > 1e-280 ? base * (1 / length) : Vec3{1, 0, 0};
  apex = Dot(third, along);
  // Taking away what lies along the base first keeps the normal square to it.
  normal = Cross(along, third - along * apex);
  width = Norm(normal);
  if (width > kNoWidth * length + 1e-280) {
    normal = normal * (1 / width);
  } else {
    width = 0;
    normal = UnitOr(Cross(along, std::abs(along.y) < 0.5 ? Vec3{0, 1, 0} : Vec3{1, 0, 0}), {});
  }
  across = Cross(normal, along);
}

Gap Triangle::GapTo(Vec3 point) const {
  const Vec3 offset = point - origin;
  const double x = Dot(offset, along);
  const double y = Dot(offset, across);
  const double height = Dot(offset, normal);
  // The nearest edge is told by region: comparing distances would blur it by a root of rounding.
  const bool beyond_left = y * apex > x * width;
  const bool beyond_right = y * (length - apex) > (length - x) * width;
  Flat aside{0, 0};
  if (y <= 0 || width == 0) {
    aside = {x - std::clamp(x, 0.0, length), y};
  } else if (beyond_left && (!beyond_right || (x - apex) * apex + (y - width) * width < 0)) {
    aside = OffsetFromEdge({x, y}, {apex, width});
  } else if (beyond_right) {
    aside = OffsetFromEdge({x - length, y}, {apex - length, width});
  }
  if (width > 0 && std::abs(aside.x) + std::abs(aside.y) <= kNoWidth * length) {
    return {std::abs(height), height < 0 ? -normal : normal};
  }
  const Vec3 away = along * aside.x + across * aside.y + normal * height;
  return {Norm(away), UnitOr(away, normal), true};
}

double Triangle::HeightOver(const HalfSpace& plane) const {
  const double rise = Dot(along, plane.normal);
  return plane.GapTo(origin).distance +
         std::max({0.0, rise * length, rise * apex + Dot(across, plane.normal) * width});
}

double Triangle::ShareToLeave(const Envelope& path, double overhang) const {
  const auto leave = [&](Vec3 corner, Vec3 outward) {
    const double room = std::max(0.0, Dot(corner - path.start, outward));
    return path.ShareToMove(outward, room + overhang * Norm(outward));
  };
  return std::min({leave(origin, -across), leave(origin, across * apex - along * width),
                   leave(origin + along * length, across * (length - apex) + along * width)});
}

}  // namespace deadeye
