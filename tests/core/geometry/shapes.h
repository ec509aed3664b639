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

enum Kind { kBox, kSphere, kCapsule, kPlane, kTerrain, kMesh, kConvex, kKinds };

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

// Loose triangles, among them a sliver, a repeat, a line and a point.
inline Mesh Scraps(Dice& dice) {
  Mesh mesh;
  const auto add = [&](Vec3 v) { mesh.vertices.insert(mesh.vertices.end(), {v.x, v.y, v.z}); };
  const Vec3 a = dice.InCube(5);
  const Vec3 b = dice.InCube(5);
  for (const Vec3 v : {a, b, Lerp(a, b, 0.3) + dice.InCube(1e-5)}) add(v);
  for (int i = 0; i < 9; ++i) add(dice.InCube(6));
  mesh.indices = {0, 1, 2, 3, 4, 5, 5, 4, 3, 6, 7, 8, 9, 10, 11, 3, 7, 11, 0, 9, 9, 4, 4, 4};
  return mesh;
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
    case kMesh:
      return {"mesh", Scraps(dice)};
    case kConvex: {
      Convex rock;
      for (int i = 4 + dice.Below(5); i > 0; --i) rock.points.push_back(center + dice.InCube(5));
      return {"convex", rock};
    }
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

inline Vec3 VertexOf(const Mesh& mesh, size_t corner) {
  const double* v = &mesh.vertices[3 * static_cast<size_t>(mesh.indices[corner])];
  return {v[0], v[1], v[2]};
}

inline double ToMesh(const Mesh& mesh, Vec3 point) {
  double nearest = HUGE_VAL;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    nearest = std::min(nearest, ToTriangle(point, VertexOf(mesh, i), VertexOf(mesh, i + 1),
                                           VertexOf(mesh, i + 2)));
  }
  return nearest;
}

// To the nearest triangle of any three points; 0 if no plane through three parts it from the rest.
inline double ToConvex(const Convex& convex, Vec3 point) {
  const std::vector<Vec3>& points = convex.points;
  double nearest = HUGE_VAL;
  bool outside = false;
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      for (size_t k = 0; k < j; ++k) {
        nearest = std::min(nearest, ToTriangle(point, points[i], points[j], points[k]));
        Vec3 normal = UnitOr(Cross(points[j] - points[i], points[k] - points[i]), {});
        if (Dot(point - points[i], normal) < 0) normal = -normal;
        outside |= !IsZero(normal) && std::ranges::all_of(points, [&](Vec3 other) {
          return Dot(other - points[i], normal) < 1e-12;
        });
      }
    }
  }
  return outside ? nearest : 0;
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
          [&](const Mesh& mesh) { return ToMesh(mesh, point); },
          [&](const Convex& convex) { return ToConvex(convex, point); },
      },
      obstacle.shape);
}

}  // namespace deadeye::shapes
