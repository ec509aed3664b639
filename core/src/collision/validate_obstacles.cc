#include <cmath>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/math/overloaded.h"

namespace deadeye {
namespace {

void ValidateBox(const Path& path, const Box& box, Validator& check) {
  check.Vector(path.Dot("center"), box.center);
  const Path half = path.Dot("half_extents");
  check.NonNegative(half.Dot("x"), box.half_extents.x);
  check.NonNegative(half.Dot("y"), box.half_extents.y);
  check.NonNegative(half.Dot("z"), box.half_extents.z);
  if (check.planar() && box.half_extents.z > 0)
    check.Warn(half.Dot("z"), "has no effect in a 2D view");

  const Path rotation = path.Dot("rotation");
  const auto [x, y, z, w] = box.rotation;
  for (const auto& [name, value] : {std::pair{"x", x}, {"y", y}}) {
    check.Number(rotation.Dot(name), value);
    if (check.planar() && value != 0) {
      check.FailValue(rotation.Dot(name), value, "0: in a 2D view, a box turns about Z");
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

}  // namespace

void ValidateObstacles(std::span<const Obstacle> obstacles, const Frame& frame, Validator& check) {
  const Path list = "world.obstacles";
  for (size_t i = 0; i < obstacles.size() && check.ok(); ++i) {
    const Path item = list[i];
    std::visit(Overloaded{
                   [&](std::monostate) {
                     check.Fail(
                         item.Dot("shape"),
                         "is missing; set one of box, sphere, capsule, plane and height_field");
                   },
                   [&](const Box& box) { ValidateBox(item.Dot("box"), box, check); },
                   [&](const Sphere& sphere) {
                     const Path path = item.Dot("sphere");
                     check.Vector(path.Dot("center"), sphere.center);
                     check.NonNegative(path.Dot("radius"), sphere.radius);
                   },
                   [&](const Capsule& capsule) {
                     const Path path = item.Dot("capsule");
                     check.Vector(path.Dot("start"), capsule.start);
                     check.Vector(path.Dot("end"), capsule.end);
                     check.NonNegative(path.Dot("radius"), capsule.radius);
                   },
                   [&](const Plane& plane) {
                     const Path path = item.Dot("plane");
                     check.Vector(path.Dot("point"), plane.point);
                     check.Direction(path.Dot("normal"), plane.normal);
                   },
                   [&](const HeightField& field) {
                     ValidateHeightField(item.Dot("height_field"), field, frame, check);
                   },
               },
               obstacles[i].shape);
  }
}

}  // namespace deadeye
