#include <cmath>
#include <tuple>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/math/overloaded.h"

namespace deadeye {
namespace {

void ValidateRotation(const Path& rotation, const Quaternion& value, const char* what,
                      Validator& check) {
  const auto [x, y, z, w] = value;
  for (const auto& [name, part] : {std::pair{"x", x}, {"y", y}}) {
    check.Number(rotation.Dot(name), part);
    if (check.planar() && part != 0) {
      check.FailValue(rotation.Dot(name), part,
                      absl::StrCat("0: in a 2D view, ", what, " turns about Z"));
    }
  }
  check.Number(rotation.Dot("z"), z);
  check.Number(rotation.Dot("w"), w);
  if (x == 0 && y == 0 && z == 0 && w == 0) {
    check.Fail(rotation, "is zero; must be a rotation: for none, leave it unset or give w = 1");
  }
}

void ValidateHeightField(const Path& path, const HeightField& field, const Frame& frame,
                         Validator& check) {
  if (check.planar() && frame.up.z != 0) {
    return check.Fail(path, "is set; it has no meaning in a top-down view");
  }
  check.Vector(path.Dot("origin"), field.origin);
  check.Positive(path.Dot("cell_size"), field.cell_size);
  if (check.planar() ? field.columns != 0 && field.columns != 1 : field.columns < 2) {
    return check.FailValue(path.Dot("columns"), field.columns,
                           check.planar() ? "1 or unset: a side view has a profile" : "at least 2");
  }
  const Path heights = path.Dot("heights");
  const size_t columns = check.planar() ? 1 : field.columns;
  const size_t count = field.heights.size();
  if (count % columns != 0 || count / columns < 2) {
    check.Fail(heights,
               absl::StrCat("has ", count, " values; must have 2 or more whole rows of ", columns));
  }
  for (size_t i = 0; i < count; ++i) {
    if (!(std::abs(field.heights[i]) <= kMaxMagnitude))
      return check.Number(heights[i], field.heights[i]);
  }
}

void ValidateMesh(const Path& path, const Mesh& mesh, Validator& check) {
  const Path vertices = path.Dot("vertices");
  const Path indices = path.Dot("indices");
  if (mesh.vertices.empty() || mesh.vertices.size() % 3 != 0) {
    return check.Fail(vertices,
                      absl::StrCat("has ", mesh.vertices.size(),
                                   " numbers; must have 3 for each of 1 or more vertices"));
  }
  if (mesh.indices.empty() || mesh.indices.size() % 3 != 0) {
    return check.Fail(indices,
                      absl::StrCat("has ", mesh.indices.size(),
                                   " numbers; must have 3 for each of 1 or more triangles"));
  }
  for (size_t i = 0; i < mesh.vertices.size(); ++i) {
    const double value = mesh.vertices[i];
    if (!(std::abs(value) <= kMaxMagnitude)) return check.Number(vertices[i], value);
    if (check.planar() && i % 3 == 2 && value != 0) {
      return check.FailValue(vertices[i], value, "0 in a 2D view");
    }
  }
  const int64_t count = std::ssize(mesh.vertices) / 3;
  for (size_t i = 0; i < mesh.indices.size(); ++i) {
    if (mesh.indices[i] < 0 || mesh.indices[i] >= count) {
      return check.Fail(indices[i], absl::StrCat("is ", mesh.indices[i],
                                                 "; must be a vertex, from 0 to ", count - 1));
    }
  }
}

void ValidateConvex(const Path& path, const Convex& convex, Validator& check) {
  const Path points = path.Dot("points");
  if (convex.points.empty()) check.Fail(points, "is empty; must have at least 1 point");
  for (size_t i = 0; i < convex.points.size(); ++i) check.Vector(points[i], convex.points[i]);
}

void ValidatePlacement(const Path& item, const Obstacle& obstacle, Validator& check) {
  if (!std::holds_alternative<Mesh>(obstacle.shape) &&
      !std::holds_alternative<Convex>(obstacle.shape)) {
    for (const auto& [name, set] :
         {std::pair{"position", !IsZero(obstacle.position)},
          {"rotation", obstacle.rotation != Quaternion{}},
          {"scale", obstacle.scale.value_or(Vec3{1, 1, 1}) != Vec3{1, 1, 1}}}) {
      if (set) check.Fail(item.Dot(name), "is set; only a mesh or a convex takes it");
    }
    return;
  }
  check.Vector(item.Dot("position"), obstacle.position);
  ValidateRotation(item.Dot("rotation"), obstacle.rotation, "an obstacle", check);
  if (!obstacle.scale) return;
  const Path scale = item.Dot("scale");
  const auto [x, y, z] = *obstacle.scale;
  for (const auto& [name, value, needed] :
       {std::tuple{"x", x, true}, {"y", y, true}, {"z", z, !check.planar()}}) {
    check.Number(scale.Dot(name), value);
    if (needed && value == 0) check.Fail(scale.Dot(name), "is 0; for no change, give 1");
  }
}

}  // namespace

void ValidateShape(const Path& item, const Box& box, Validator& check) {
  const Path path = item.Dot("box");
  check.Vector(path.Dot("center"), box.center);
  const Path half = path.Dot("half_extents");
  check.NonNegative(half.Dot("x"), box.half_extents.x);
  check.NonNegative(half.Dot("y"), box.half_extents.y);
  check.NonNegative(half.Dot("z"), box.half_extents.z);
  if (check.planar() && box.half_extents.z > 0)
    check.Warn(half.Dot("z"), "has no effect in a 2D view");
  ValidateRotation(path.Dot("rotation"), box.rotation, "a box", check);
}

void ValidateShape(const Path& item, const Sphere& sphere, Validator& check) {
  const Path path = item.Dot("sphere");
  check.Vector(path.Dot("center"), sphere.center);
  check.NonNegative(path.Dot("radius"), sphere.radius);
}

void ValidateShape(const Path& item, const Capsule& capsule, Validator& check) {
  const Path path = item.Dot("capsule");
  check.Vector(path.Dot("start"), capsule.start);
  check.Vector(path.Dot("end"), capsule.end);
  check.NonNegative(path.Dot("radius"), capsule.radius);
}

void ValidateObstacles(std::span<const Obstacle> obstacles, const Frame& frame, Validator& check) {
  const Path list = "world.obstacles";
  for (size_t i = 0; i < obstacles.size() && check.ok(); ++i) {
    const Path item = list[i];
    std::visit(
        Overloaded{
            [&](std::monostate) {
              check.Fail(
                  item.Dot("shape"),
                  "is missing; set one of box, sphere, capsule, plane, height_field, mesh and "
                  "convex");
            },
            [&](const auto& shape) { ValidateShape(item, shape, check); },
            [&](const Plane& plane) {
              const Path path = item.Dot("plane");
              check.Vector(path.Dot("point"), plane.point);
              check.Direction(path.Dot("normal"), plane.normal);
            },
            [&](const HeightField& field) {
              ValidateHeightField(item.Dot("height_field"), field, frame, check);
            },
            [&](const Mesh& mesh) { ValidateMesh(item.Dot("mesh"), mesh, check); },
            [&](const Convex& convex) { ValidateConvex(item.Dot("convex"), convex, check); },
        },
        obstacles[i].shape);
    ValidatePlacement(item, obstacles[i], check);
    check.Vector(item.Dot("velocity"), obstacles[i].velocity);
  }
}

}  // namespace deadeye
