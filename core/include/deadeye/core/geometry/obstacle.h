#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "deadeye/core/math/vec3.h"

namespace deadeye {

// Any length but zero.
struct Quaternion {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  friend constexpr bool operator==(const Quaternion&, const Quaternion&) = default;
};

struct Box {
  Vec3 center;
  Vec3 half_extents;
  Quaternion rotation;  // From its own axes to the world's.
};

struct Sphere {
  Vec3 center;
  double radius = 0;
};

struct Capsule {
  Vec3 start;
  Vec3 end;
  double radius = 0;
};

// Solid behind its normal.
struct Plane {
  Vec3 point;
  Vec3 normal;
};

// Solid below. Columns advance along up x forward, and rows along forward.
struct HeightField {
  Vec3 origin;
  double cell_size = 0;
  int columns = 0;              // In a side view, a profile of one column.
  std::vector<double> heights;  // Row after row.
};

// Thin and two-sided. In a 2D view, the triangles' edges are the walls.
struct Mesh {
  std::vector<double> vertices;  // x, y, z for each.
  std::vector<int32_t> indices;  // Three for each triangle.
};

// The hull of its points, solid.
struct Convex {
  std::vector<Vec3> points;
};

struct Obstacle {
  std::string name;
  std::variant<std::monostate, Box, Sphere, Capsule, Plane, HeightField, Mesh, Convex> shape;
  // The points of a mesh or a hull are scaled, then turned, then moved.
  Vec3 position;
  Quaternion rotation;
  std::optional<Vec3> scale;
  Vec3 velocity;  // It moves on from now, without turning.
};

// New heights for a rectangle of a height field's samples.
struct HeightPatch {
  std::string obstacle_name;
  int row = 0;
  int column = 0;
  int columns = 0;
  std::vector<double> heights;  // Row after row.
};

// A closed outline, seen from above.
struct Ring {
  std::vector<Vec3> points;
};

struct Polygon {
  Ring outline;
  std::vector<Ring> holes;
};

// A projectile touching an obstacle.
struct Contact {
  std::string obstacle_name;
  int obstacle_index = 0;
  double time = 0;        // From launch.
  Vec3 point;             // On the obstacle's surface.
  Vec3 normal;            // Out of the obstacle.
  Vec3 position;          // The projectile's centre.
  Vec3 velocity;          // As it arrives.
  Vec3 rebound_velocity;  // As it leaves; zero where it does not bounce.
};

}  // namespace deadeye
