#include "core/src/query/volley/rows.h"

#include <array>
#include <string>
#include <variant>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/src/scene/planar.h"
#include "core/src/scene/validate.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

struct ColumnRule {
  const char* name;
  size_t size;
  size_t width;
  const char* field = nullptr;  // The one that it takes the place of.
  bool field_is_set = false;
};

// The speed that `speeds` takes the place of, if the mode has one.
double* SpeedOf(Launch& launch) {
  if (std::holds_alternative<std::monostate>(launch)) launch = FixedSpeed{};
  if (auto* mode = std::get_if<FixedSpeed>(&launch)) return &mode->speed;
  if (auto* mode = std::get_if<LateralLaunch>(&launch)) return &mode->speed;
  return nullptr;
}

std::array<ColumnRule, 16> RulesOf(const VolleyQuery& query) {
  const Shooter& shooter = query.shooter;
  Launch launch = query.projectile.launch;
  const double* speed = SpeedOf(launch);
  const bool lateral = std::holds_alternative<LateralLaunch>(launch);
  return {{
      {"shooter_positions", query.shooter_positions.size(), 3, "shooter.position",
       !IsZero(shooter.position)},
      {"target_velocities", query.target_velocities.size(), 3},
      {"target_accelerations", query.target_accelerations.size(), 3},
      {"speeds", query.speeds.size(), 1, lateral ? "projectile.lateral.speed" : "projectile.speed",
       speed && *speed != 0},
      {"shooter_velocities", query.shooter_velocities.size(), 3, "shooter.velocity",
       !IsZero(shooter.velocity)},
      {"shooter_facings", query.shooter_facings.size(), 3, "shooter.facing",
       shooter.facing.has_value()},
      {"shooter_aims", query.shooter_aims.size(), 3, "shooter.turret.aim_direction",
       shooter.turret && shooter.turret->aim_direction},
      {"launch_delays", query.launch_delays.size(), 1, "shooter.launch_delay",
       shooter.launch_delay != 0},
      {"row_ids", query.row_ids.size(), 1},
      {"shooter_obstacles", query.shooter_obstacles.size(), 1},
      {"target_obstacles", query.target_obstacles.size(), 1},
      {"shooter_orientations", query.shooter_orientations.size(), 4, "shooter.orientation",
       shooter.orientation.has_value()},
      {"shooter_angular_velocities", query.shooter_angular_velocities.size(), 3,
       "shooter.angular_velocity", !IsZero(shooter.angular_velocity)},
      {"path_indices", query.path_indices.size(), 1},
      {"path_distances", query.path_distances.size(), 1},
      {"path_speeds", query.path_speeds.size(), 1},
  }};
}

// Checks the shared fields as if every column were a field with some ordinary value.
void ValidateShared(const SceneData& scene, const VolleyQuery& query, Validator& check) {
  const Vec3 ordinary = scene.frame().forward;
  Projectile projectile = query.projectile;
  Shooter shooter = query.shooter;
  if (!query.speeds.empty() || RowCount(query) == 0) {
    double* speed = SpeedOf(projectile.launch);
    if (speed && *speed == 0) *speed = 1;
    if (!speed && !query.speeds.empty()) {
      check.Fail("speeds",
                 "is set; it needs projectile.speed, projectile.lateral or no launch mode");
    }
  }
  if (!query.shooter_velocities.empty() && IsZero(shooter.velocity)) shooter.velocity = ordinary;
  if (!query.shooter_facings.empty() && !shooter.facing) shooter.facing = ordinary;
  if (!query.shooter_orientations.empty() && !shooter.orientation) shooter.orientation.emplace();
  if (!query.shooter_angular_velocities.empty() && IsZero(shooter.angular_velocity))
    shooter.angular_velocity = {0, 0, 1};
  if (!query.launch_delays.empty() && shooter.launch_delay == 0) shooter.launch_delay = 1;
  if (!query.shooter_aims.empty()) {
    if (!shooter.turret) return check.Fail("shooter_aims", "is set; it needs shooter.turret");
    if (!shooter.turret->aim_direction) shooter.turret->aim_direction = ordinary;
  }
  ValidateFlight(scene, projectile, check);
  Constraint::Of(projectile.launch)->Validate(scene, projectile, check);
  ValidateShooter(scene, shooter, check);
}

void ValidatePaths(const VolleyQuery& query, Validator& check) {
  const Path paths = "paths";
  for (const auto& [name, set] : {std::pair{"paths", !query.paths.empty()},
                                  {"path_distances", !query.path_distances.empty()},
                                  {"path_speeds", !query.path_speeds.empty()}}) {
    if (set && query.path_indices.empty() && RowCount(query) > 0)
      check.Warn(name, "has no effect without path_indices");
  }
  for (size_t i = 0; i < query.paths.size(); ++i) {
    const auto& [waypoints, speed] = query.paths[i];
    const Path path = paths[i];
    const Path points = path.Dot("waypoints");
    if (query.path_speeds.empty() || speed != 0) check.Positive(path.Dot("speed"), speed);
    if (waypoints.empty()) check.Fail(points, "is empty; must have at least one");
    for (size_t j = 0; j < waypoints.size(); ++j) check.Vector(points[j], waypoints[j]);
  }
}

// Their lengths must be right.
void WarnOfMotionOnPaths(const VolleyQuery& query, Validator& check) {
  for (const auto& [name, column] : {std::pair{"target_velocities", query.target_velocities},
                                     {"target_accelerations", query.target_accelerations}}) {
    for (size_t row = 0; row < query.path_indices.size() && !column.empty(); ++row) {
      if (query.path_indices[row] < 0 || IsZero(VectorAt(column, row))) continue;
      check.Warn(name, "has no effect on the rows that are on a path");
      break;
    }
  }
}

class RowReader {
 public:
  RowReader(const SceneData& scene, size_t row) : scene_(scene), row_(row) {}

  Vec3 Vector(const Path& column, Column values) {
    if (values.empty()) return {};
    const size_t at = VectorStart(values, row_);
    for (size_t i = at; i < at + 3; ++i) check.Number(column[i], values[i]);
    Vec3 vector = VectorAt(values, row_);
    if (!scene_.planar()) return vector;
    check.InPlane(column[at + 2], vector.z, std::abs(vector.x) + std::abs(vector.y));
    vector.z = 0;
    return vector;
  }

  Vec3 AngularVelocity(const Path& column, Column values) {
    const size_t at = 3 * row_;
    for (size_t i = at; i < at + 3; ++i) check.Number(column[i], values[i]);
    for (size_t i = at; i < at + 2; ++i)
      check.InPlane(column[i], values[i], std::abs(values[at + 2]));
    return VectorAt(values, row_);
  }

  Quaternion Orientation(const Path& column, Column values) {
    const size_t at = 4 * row_;
    const Quaternion turn{values[at], values[at + 1], values[at + 2], values[at + 3]};
    ValidateOrientation(scene_, {column[at], column[at + 1], column[at + 2], column[at + 3]},
                        column[at], turn, check);
    return turn;
  }

  Course TargetCourse(const VolleyQuery& query, std::span<const Route> routes) {
    const int32_t index = query.path_indices.empty() ? -1 : query.path_indices[row_];
    if (index == -1 && !query.target_positions.empty()) {
      const Vec3 position = Vector("target_positions", query.target_positions);
      const Vec3 velocity = Vector("target_velocities", query.target_velocities);
      return Course(position, velocity, Vector("target_accelerations", query.target_accelerations));
    }
    if (index < 0 || index >= std::ssize(routes)) {
      check.FailValue(Path("path_indices")[row_], index,
                      absl::StrCat("the index of one of the ", routes.size(),
                                   " paths, or -1 with target_positions"));
      return Course(Vec3{});
    }
    const double distance = query.path_distances.empty() ? 0 : query.path_distances[row_];
    const double speed =
        query.path_speeds.empty() ? query.paths[index].speed : query.path_speeds[row_];
    check.NonNegative(Path("path_distances")[row_], distance);
    check.NonNegative(Path("path_speeds")[row_], speed);
    return check.ok() ? routes[index].CourseFrom(distance, speed) : Course(Vec3{});
  }

  int Obstacle(const Path& column, std::span<const int32_t> indices) {
    if (indices.empty()) return -1;
    check.Within(column[row_], indices[row_], -1, scene_.obstacles().size() - 1);
    return indices[row_];
  }

  void Fail(const Path& column, std::string_view problem) { check.Fail(column[3 * row_], problem); }

  Validator check;

 private:
  const SceneData& scene_;
  size_t row_;
};

}  // namespace

void ValidateVolley(const SceneData& scene, const VolleyQuery& query, Validator& check) {
  if (query.target_positions.size() % 3 != 0) {
    check.Fail("target_positions", absl::StrCat("has ", query.target_positions.size(),
                                                " numbers; must have 3 for each shot"));
  }
  check.Known("arc", query.arc, Arc::kSoonestClear);
  ValidateShared(scene, query, check);
  ValidatePaths(query, check);
  for (const auto& [name, size, width, field, field_is_set] : RulesOf(query)) {
    if (size == 0) continue;
    const bool may_be_one = name == std::string_view("shooter_positions");
    if (size != width * RowCount(query) && !(may_be_one && size == 3)) {
      check.Fail(name, absl::StrCat("has ", size, " numbers; must have ", width * RowCount(query),
                                    " (", width, " for each shot of ",
                                    query.target_positions.empty() && RowCount(query) > 0
                                        ? "path_indices)"
                                        : "target_positions)",
                                    may_be_one ? ", 3" : "", " or none"));
    }
    if (!field) continue;
    for (std::string& warning : check.warnings()) {
      if (absl::StartsWith(warning, absl::StrCat(field, ":")))
        warning.replace(0, warning.find(':'), name);
    }
    if (field_is_set) check.Warn(field, absl::StrCat("has no effect beside ", name));
  }
  if (check.ok()) WarnOfMotionOnPaths(query, check);
  if (!query.row_ids.empty() && !query.scatter)
    check.Warn("row_ids", "has no effect without scatter");
  if (query.arc == Arc::kLatest && Constraint::Of(query.projectile.launch)->preference) {
    check.Warn("arc", "has no effect where the launch mode chooses the arc");
  }
  if (query.projectile.radius > 0 && scene.obstacles().empty()) {
    check.Warn("projectile.radius", "has no effect without obstacles");
  }
}

absl::Status ReadRow(const SceneData& scene, const VolleyQuery& query,
                     std::span<const Route> routes, size_t index, VolleyRow& row) {
  RowReader read(scene, index);
  Shooter& shooter = row.shooter;
  if (!query.shooter_positions.empty()) {
    shooter.position = read.Vector("shooter_positions", query.shooter_positions);
  }
  row.course = read.TargetCourse(query, routes);
  if (!query.speeds.empty()) {
    read.check.Positive(Path("speeds")[index],
                        *SpeedOf(row.projectile.launch) = query.speeds[index]);
  }
  if (!query.shooter_velocities.empty()) {
    shooter.velocity = read.Vector("shooter_velocities", query.shooter_velocities);
  }
  if (!query.shooter_facings.empty()) {
    shooter.facing = read.Vector("shooter_facings", query.shooter_facings);
    if (scene.frame().IsVertical(*shooter.facing)) {
      read.Fail("shooter_facings",
                "starts a vector that is zero or along up; must point across up");
    }
  }
  if (!query.shooter_aims.empty()) {
    shooter.turret->aim_direction = read.Vector("shooter_aims", query.shooter_aims);
    if (IsZero(*shooter.turret->aim_direction)) {
      read.Fail("shooter_aims", "starts a vector that is zero; must be a direction");
    }
  }
  if (!query.launch_delays.empty()) {
    shooter.launch_delay = query.launch_delays[index];
    read.check.NonNegative(Path("launch_delays")[index], shooter.launch_delay);
  }
  if (!query.shooter_orientations.empty())
    shooter.orientation = read.Orientation("shooter_orientations", query.shooter_orientations);
  if (!query.shooter_angular_velocities.empty())
    shooter.angular_velocity =
        read.AngularVelocity("shooter_angular_velocities", query.shooter_angular_velocities);
  if (scene.planar()) {
    Flatten(shooter);
  }
  row.bodies = {read.Obstacle("shooter_obstacles", query.shooter_obstacles),
                read.Obstacle("target_obstacles", query.target_obstacles)};
  return read.check.status();
}

}  // namespace deadeye
