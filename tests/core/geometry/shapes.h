// Random obstacles, and distances to them that share no code with the core.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <variant>

#include "core/src/math/overloaded.h"
#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/frame.h"
#include "tests/core/support/dice.h"

namespace deadeye::shapes {

enum Kind { kBox, kSphere, kCapsule, kPlane, kTerrain, kKinds };

// Rough hills, centred on the origin.
inline HeightField Hills(Dice& dice, int columns, int rows, double cell_size, double height) {
  HeightField field{
      {-cell_size * (columns - 1) / 2, 0, -cell_size * (rows - 1) / 2}, cell_size, columns};
  const double phase = dice.Between(0, 6);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      field.heights.push_back(height * (std::sin(0.3 * row + phase) * std::cos(0.2 * column) +
                                        dice.Between(-0.1, 0.1)));
    }
  }
  return field;
}

inline Obstacle RandomObstacle(Dice& dice, int kind) {
  const Vec3 center = dice.InCube(3);
  const Vec3 axis = dice.InCube(1);
  switch (kind) {
    case kBox:
      return {"box", Box{center,
                         {dice.Size(2), dice.Between(1, 5), dice.Between(1, 5)},
                         {axis.x, axis.y, axis.z, dice.Between(-1, 1)}}};
    case kSphere:
      return {"sphere", Sphere{center, dice.Between(0.1, 4)}};
    case kCapsule:
      return {"capsule", Capsule{center - axis * 5, center + axis * 5, dice.Between(0.01, 2)}};
    case kPlane:
      return {"plane", Plane{center, axis}};
    default:
      return {"terrain",
              Hills(dice, 2 + dice.Below(12), 2 + dice.Below(12), dice.Between(1, 3), 3)};
  }
}

inline double ToSegment(Vec3 point, Vec3 a, Vec3 b) {
  if (a == b) return Distance(point, a);
  return Distance(point,
                  Lerp(a, b, std::clamp(Dot(point - a, b - a) / Dot(b - a, b - a), 0.0, 1.0)));
}

inline double ToTriangle(Vec3 point, Vec3 a, Vec3 b, Vec3 c) {
  const Vec3 normal = Cross(b - a, c - a);
  const auto within = [&](Vec3 from, Vec3 to) {
    return Dot(Cross(to - from, point - from), normal) > 0;
  };
  if (within(a, b) && within(b, c) && within(c, a))
    return std::abs(Dot(point - a, normal)) / Norm(normal);
  return std::min({ToSegment(point, a, b), ToSegment(point, b, c), ToSegment(point, c, a)});
}

// The height of a field in the default frame, above a point that is over it.
inline double GroundHeight(const HeightField& field, Vec3 point) {
  const int rows = static_cast<int>(field.heights.size()) / field.columns;
  const Vec3 grid = (point - field.origin) / field.cell_size;
  const int column = std::clamp(static_cast<int>(grid.x), 0, field.columns - 2);
  const int row = std::clamp(static_cast<int>(grid.z), 0, rows - 2);
  const double u = grid.x - column;
  const double v = grid.z - row;
  const auto at = [&](int across, int along) {
    return field.heights[(row + along) * field.columns + column + across];
  };
  return field.origin.y + (1 - std::max(u, v)) * at(0, 0) + std::min(u, v) * at(1, 1) +
         std::abs(u - v) * (u > v ? at(1, 0) : at(0, 1));
}

// To the nearest triangle of its top and of its four walls; 0 inside.
inline double ToTerrain(const HeightField& field, Vec3 point) {
  const int columns = field.columns;
  const int rows = static_cast<int>(field.heights.size()) / columns;
  const Vec3 grid = (point - field.origin) / field.cell_size;
  if (grid.x >= 0 && grid.x <= columns - 1 && grid.z >= 0 && grid.z <= rows - 1 &&
      point.y <= GroundHeight(field, point)) {
    return 0;
  }
  const auto at = [&](int column, int row) {
    return field.origin + Vec3{column * field.cell_size, field.heights[row * columns + column],
                               row * field.cell_size};
  };
  double nearest = HUGE_VAL;
  const auto quad = [&](Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    if (std::hypot(point.x - a.x, point.z - a.z) - 1.5 * field.cell_size > nearest) return;
    nearest = std::min({nearest, ToTriangle(point, a, b, c), ToTriangle(point, a, c, d)});
  };
  const Vec3 depth{0, -1000, 0};
  const auto wall = [&](Vec3 a, Vec3 b) { quad(a, b, b + depth, a + depth); };
  for (int row = 0; row + 1 < rows; ++row) {
    for (int column = 0; column + 1 < columns; ++column) {
      quad(at(column, row), at(column + 1, row), at(column + 1, row + 1), at(column, row + 1));
    }
    for (const int column : {0, columns - 1}) wall(at(column, row), at(column, row + 1));
  }
  for (int column = 0; column + 1 < columns; ++column) {
    for (const int row : {0, rows - 1}) wall(at(column, row), at(column + 1, row));
  }
  return nearest;
}

// Rodrigues' formula.
inline Vec3 Turn(const Quaternion& rotation, Vec3 v, double direction = 1) {
  const Vec3 imaginary{rotation.x, rotation.y, rotation.z};
  const double angle = 2 * direction * std::atan2(Norm(imaginary), rotation.w);
  const Vec3 axis = UnitOr(imaginary, {0, 1, 0});
  return v * std::cos(angle) + Cross(axis, v) * std::sin(angle) +
         axis * (Dot(axis, v) * (1 - std::cos(angle)));
}

// 0 or less inside.
inline double DistanceTo(const Obstacle& obstacle, Vec3 point) {
  return std::visit(
      Overloaded{
          [](std::monostate) { return HUGE_VAL; },
          [&](const Box& box) {
            const Vec3 local = Turn(box.rotation, point - box.center, -1);
            const auto [x, y, z] = box.half_extents;
            return Distance(local, {std::clamp(local.x, -x, x), std::clamp(local.y, -y, y),
                                    std::clamp(local.z, -z, z)});
          },
          [&](const Sphere& sphere) { return Distance(point, sphere.center) - sphere.radius; },
          [&](const Capsule& capsule) {
            return ToSegment(point, capsule.start, capsule.end) - capsule.radius;
          },
          [&](const Plane& plane) {
            return Dot(point - plane.point, plane.normal) / Norm(plane.normal);
          },
          [&](const HeightField& field) { return ToTerrain(field, point); },
      },
      obstacle.shape);
}

}  // namespace deadeye::shapes
