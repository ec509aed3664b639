#include "core/src/query/volley/rows.h"

#include <array>
#include <string>
#include <variant>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/src/scene/validate.h"
#include "core/src/solve/solver.h"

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

std::array<ColumnRule, 11> RulesOf(const VolleyQuery& query) {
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
  if (!query.launch_delays.empty() && shooter.launch_delay == 0) shooter.launch_delay = 1;
  if (!query.shooter_aims.empty()) {
    if (!shooter.turret) return check.Fail("shooter_aims", "is set; it needs shooter.turret");
    if (!shooter.turret->aim_direction) shooter.turret->aim_direction = ordinary;
  }
  ValidateFlight(scene, projectile, check);
  ValidateLaunch(scene, projectile, check);
  ValidateShooter(scene, shooter, check);
}

class RowReader {
 public:
  RowReader(const SceneData& scene, size_t row) : scene_(scene), row_(row) {}

  Vec3 Vector(const Path& column, Column values) {
    if (values.empty()) return {};
    const size_t at = VectorStart(values, row_);
    for (size_t i = at; i < at + 3; ++i) check.Number(column[i], values[i]);
    if (scene_.planar() && values[at + 2] != 0) {
      check.FailValue(column[at + 2], values[at + 2], "0 in a 2D view");
    }
    return VectorAt(values, row_);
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
  for (const auto& [name, size, width, field, field_is_set] : RulesOf(query)) {
    if (size == 0) continue;
    const bool may_be_one = name == std::string_view("shooter_positions");
    if (size != width * RowCount(query) && !(may_be_one && size == 3)) {
      check.Fail(name, absl::StrCat("has ", size, " numbers; must have ", width * RowCount(query),
                                    " (", width, " for each shot of target_positions)",
                                    may_be_one ? ", 3" : "", " or none"));
    }
    if (!field) continue;
    for (std::string& warning : check.warnings()) {
      if (absl::StartsWith(warning, absl::StrCat(field, ":")))
        warning.replace(0, warning.find(':'), name);
    }
    if (field_is_set) check.Warn(field, absl::StrCat("has no effect beside ", name));
  }
  if (!query.row_ids.empty() && !query.scatter)
    check.Warn("row_ids", "has no effect without scatter");
  if (query.arc == Arc::kLatest && IsFreeMode(query.projectile.launch)) {
    check.Warn("arc", "has no effect where the launch mode chooses the arc");
  }
  if (query.projectile.radius > 0 && scene.obstacles().empty()) {
    check.Warn("projectile.radius", "has no effect without obstacles");
  }
}

absl::Status ReadRow(const SceneData& scene, const VolleyQuery& query, size_t index,
                     VolleyRow& row) {
  RowReader read(scene, index);
  Shooter& shooter = row.shooter;
  if (!query.shooter_positions.empty()) {
    shooter.position = read.Vector("shooter_positions", query.shooter_positions);
  }
  const Vec3 position = read.Vector("target_positions", query.target_positions);
  const Vec3 velocity = read.Vector("target_velocities", query.target_velocities);
  row.course =
      Course(position, velocity, read.Vector("target_accelerations", query.target_accelerations));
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
  row.bodies = {read.Obstacle("shooter_obstacles", query.shooter_obstacles),
                read.Obstacle("target_obstacles", query.target_obstacles)};
  return read.check.status();
}

}  // namespace deadeye
