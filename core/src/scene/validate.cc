#include "core/src/scene/validate.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/src/flight/engine_presets.h"
#include "core/src/scene/planar.h"

namespace deadeye {
namespace {

void ValidateDamping(const SceneData& scene, double damping, Validator& check) {
  const Path path = "projectile.linear_damping";
  const EnginePreset& preset = PresetOf(scene.engine());
  if (preset.fixed && damping != preset.damping) {
    check.FailValue(path, damping, "unset: this engine's damping is fixed");
  } else if (preset.damping_form == DampingForm::kNone && damping != 0) {
    check.FailValue(path, damping, "unset: this engine takes no damping");
  } else if (preset.damping_form == DampingForm::kKeptPerSecond && damping == 0) {
    check.FailValue(path, damping, "above 0: it is the share kept each second, so 1 is no damping");
  } else if (preset.damping_form == DampingForm::kLinear && damping == -1) {
    check.FailValue(path, damping, "the damping in effect: for Godot 3's -1, give the project's");
  }
  check.Within(path, damping, 0, preset.MaxDamping());
}

void ValidateBounce(const SceneData& scene, const Bounce& bounce, Validator& check) {
  const Path path = "projectile.bounce";
  check.Within(path.Dot("restitution"), bounce.restitution, 0, 1);
  check.NonNegative(path.Dot("friction"), bounce.friction);
  check.NonNegative(path.Dot("rolling_resistance"), bounce.rolling_resistance);
  if (bounce.fuse_time) check.Positive(path.Dot("fuse_time"), *bounce.fuse_time);
  if (const auto factor = bounce.inertia_factor; factor && !(*factor > 0 && *factor <= 1)) {
    check.FailValue(path.Dot("inertia_factor"), *factor, "above 0 and at most 1");
  }
  check.Within(path.Dot("tangent_retention"), bounce.tangent_retention.value_or(1), 0, 1);
  check.NonNegative(path.Dot("stop_speed"), bounce.stop_speed);
  check.NonNegative(path.Dot("lift"), bounce.lift);
  check.Known(path.Dot("rule"), bounce.rule, BounceRule::kUnreal);
  const bool has_rule = bounce.rule != BounceRule::kUnspecified;
  const bool scripted = has_rule || bounce.tangent_retention;
  if (bounce.floor_slope_degrees) {
    const Path slope = path.Dot("floor_slope_degrees");
    check.Within(slope, *bounce.floor_slope_degrees, 0, 180);
    RefuseTopDown(scene, slope, check);
    if (!scripted && bounce.stop_speed == 0) check.Warn(slope, "has no effect without stop_speed");
  }
  for (const auto& [name, set] : {std::pair{"friction", bounce.friction > 0},
                                  {"rolling_resistance", bounce.rolling_resistance > 0},
                                  {"inertia_factor", bounce.inertia_factor.has_value()}}) {
    if (set && scripted) {
      check.Fail(path.Dot(name),
                 absl::StrCat("is set beside ", has_rule ? "rule" : "tangent_retention",
                              ", which takes its place; give one"));
    }
  }
  for (const auto& [name, set] :
       {std::pair{"tangent_retention", bounce.tangent_retention.has_value()},
        {"stop_speed", bounce.stop_speed > 0 && scene.view() != View::kTopDown},
        {"lift", bounce.lift > 0},
        {"rule", has_rule}}) {
    if (set && scene.obstacles().empty()) {
      check.Warn(path.Dot(name), "has no effect without world.obstacles");
    }
  }
}

void ValidateAboutZ(const Path& path, Vec3 turn, Validator& check) {
  for (const auto& [name, value] : {std::pair{"x", turn.x}, {"y", turn.y}}) {
    check.Number(path.Dot(name), value);
    check.InPlane(path.Dot(name), value, std::abs(turn.z), "0: in a 2D view, it lies along Z");
  }
  check.Number(path.Dot("z"), turn.z);
}

void ValidatePhases(const SceneData& scene, const Projectile& projectile, Validator& check) {
  constexpr size_t kMostPhases = 16;
  if (projectile.top_speed) check.Positive("projectile.top_speed", *projectile.top_speed);
  const Path phases = "projectile.phases";
  const size_t count = projectile.phases.size();
  if (count > kMostPhases) {
    return check.Fail(phases,
                      absl::StrCat("has ", count, " items; must have at most ", kMostPhases));
  }
  for (size_t i = 0; i < count; ++i) {
    const Phase& phase = projectile.phases[i];
    const Path path = phases[i];
    if (phase.duration) {
      check.Positive(path.Dot("duration"), *phase.duration);
    } else if (i + 1 < count) {
      check.Fail(path.Dot("duration"), "is missing; only the last phase can go on to the end");
    }
    check.Number(path.Dot("thrust"), phase.thrust);
    if (phase.along_velocity && phase.thrust == 0) {
      check.Warn(path.Dot("along_velocity"), "has no effect without thrust");
    }
    if (!phase.gravity_scale) continue;
    check.Number(path.Dot("gravity_scale"), *phase.gravity_scale);
    if (IsZero(scene.PhysicsOf(projectile).gravity) &&
        !std::holds_alternative<LateralLaunch>(projectile.launch)) {
      check.Warn(path.Dot("gravity_scale"), "has no effect without gravity");
    }
  }
}

void ValidateSpin(const Projectile& projectile, Validator& check) {
  const Vec3 spin = projectile.spin;
  ValidateAboutZ("projectile.spin", spin, check);
  check.NonNegative("projectile.magnus", projectile.magnus);
  if (projectile.magnus > 0 && IsZero(spin)) {
    check.Warn("projectile.magnus", "has no effect without projectile.spin");
  }
  if (projectile.magnus == 0 && !IsZero(spin) && !projectile.bounce) {
    check.Warn("projectile.spin", "has no effect without projectile.magnus or projectile.bounce");
  }
}

void ValidatePitchLimits(const SceneData& scene, const Shooter& shooter, Validator& check) {
  const double low = shooter.min_pitch_degrees.value_or(-90);
  check.Within("shooter.min_pitch_degrees", low, -90, 90);
  check.Within("shooter.max_pitch_degrees", shooter.max_pitch_degrees.value_or(90), low, 90);
  if (shooter.min_pitch_degrees) RefuseTopDown(scene, "shooter.min_pitch_degrees", check);
  if (shooter.max_pitch_degrees) RefuseTopDown(scene, "shooter.max_pitch_degrees", check);
}

void ValidateHandOffset(const SceneData& scene, const HandOffset& offset, Validator& check) {
  const Path path = "shooter.hand_offset";
  check.Number(path.Dot("forward"), offset.forward);
  check.Number(path.Dot("up"), offset.up);
  check.Number(path.Dot("side"), offset.side);
  if (offset.up != 0) RefuseTopDown(scene, path.Dot("up"), check);
  if (offset.side != 0 && scene.view() == View::kSide) {
    check.FailValue(path.Dot("side"), offset.side, "0 in a side view");
  }
}

void ValidateTurret(const SceneData& scene, const Shooter& shooter, Validator& check) {
  const Path path = "shooter.turret";
  const Turret& turret = *shooter.turret;
  if (turret.aim_direction) {
    check.Direction(path.Dot("aim_direction"), *turret.aim_direction);
  } else if (!shooter.facing && !shooter.orientation) {
    check.Fail(path.Dot("aim_direction"), "is missing; give it, or shooter.facing or orientation");
  }
  if (turret.yaw_rate_degrees)
    check.Positive(path.Dot("yaw_rate_degrees"), *turret.yaw_rate_degrees);
  if (turret.pitch_rate_degrees) {
    check.Positive(path.Dot("pitch_rate_degrees"), *turret.pitch_rate_degrees);
    if (scene.view() == View::kTopDown) {
      check.Warn(path.Dot("pitch_rate_degrees"), "has no effect in a top-down view");
    }
  } else if (!turret.yaw_rate_degrees) {
    check.Warn(path, "has no effect without a turn rate");
  }
}

void ValidateSwerve(const Shooter& shooter, bool waits, Validator& check) {
  check.Vector("shooter.acceleration", shooter.acceleration);
  ValidateAboutZ("shooter.angular_velocity", shooter.angular_velocity, check);
  if (waits) return;
  if (!IsZero(shooter.acceleration)) {
    check.Warn("shooter.acceleration",
               "has no effect without a launch delay, a turret or a trigger");
  }
  const auto [forward, up, side] = shooter.hand_offset;
  const bool swings = shooter.velocity_inheritance > 0 && (forward != 0 || up != 0 || side != 0);
  if (!IsZero(shooter.angular_velocity) && !swings) {
    check.Warn("shooter.angular_velocity",
               "has no effect without a launch delay, a turret, a trigger, or a hand offset whose "
               "swing is inherited");
  }
}

// A path or samples say all that there is to say about a target's motion.
void ValidateRoute(const Path& path, const Target& target, Validator& check) {
  if (target.path && !target.samples.empty()) {
    check.Fail(path.Dot("samples"), "is set beside target.path; give one");
  }
  for (const auto& [name, set] : {std::pair{"acceleration", !IsZero(target.acceleration)},
                                  {"max_speed", target.max_speed.has_value()},
                                  {"braking", target.braking != 0},
                                  {"floor_height", target.floor_height.has_value()},
                                  {"turn_rate_degrees", target.turn_rate_degrees != 0}}) {
    if (set)
      check.Fail(path.Dot(name),
                 "is set; it cannot be combined with target.path or target.samples");
  }
  if (!IsZero(target.velocity)) {
    check.Warn(path.Dot("velocity"), "has no effect beside target.path or target.samples");
  }

  if (target.path) {
    const Path route = path.Dot("path");
    const Path waypoints = route.Dot("waypoints");
    check.Positive(route.Dot("speed"), target.path->speed);
    if (target.path->waypoints.empty()) check.Fail(waypoints, "is empty; must have at least one");
    for (size_t i = 0; i < target.path->waypoints.size(); ++i) {
      check.Vector(waypoints[i], target.path->waypoints[i]);
    }
  }
  const Path samples = path.Dot("samples");
  for (size_t i = 0; i < target.samples.size(); ++i) {
    const auto& [time, position] = target.samples[i];
    check.NonNegative(samples[i].Dot("time"), time);
    check.Vector(samples[i].Dot("position"), position);
    if (i > 0 && time <= target.samples[i - 1].time) {
      check.FailValue(samples[i].Dot("time"), time, "later than the sample before");
    }
    if (time == 0 && position != target.position && !IsZero(target.position)) {
      check.Warn(path.Dot("position"), "has no effect beside a sample at time 0");
    }
  }
}

}  // namespace

void RefuseTopDown(const SceneData& scene, const Path& path, Validator& check) {
  if (scene.view() == View::kTopDown) {
    check.Fail(path, "is set; it has no meaning in a top-down view");
  }
}

void ValidateFlight(const SceneData& scene, const Projectile& projectile, Validator& check) {
  if (projectile.linear_damping) ValidateDamping(scene, *projectile.linear_damping, check);
  check.NonNegative("projectile.quadratic_drag", projectile.quadratic_drag);
  check.NonNegative("projectile.radius", projectile.radius);
  check.Vector("projectile.acceleration", projectile.acceleration);
  if (projectile.max_flight_time)
    check.Positive("projectile.max_flight_time", *projectile.max_flight_time);
  ValidatePhases(scene, projectile, check);
  ValidateSpin(projectile, check);
  if (projectile.bounce) ValidateBounce(scene, *projectile.bounce, check);

  const Physics physics = scene.PhysicsOf(projectile);
  if (projectile.gravity_scale) {
    check.Number("projectile.gravity_scale", *projectile.gravity_scale);
    if (IsZero(physics.gravity))
      check.Warn("projectile.gravity_scale", "has no effect without gravity");
  }
  const bool lifts = projectile.magnus > 0 && !IsZero(projectile.spin);
  if (scene.has_air_layers() && projectile.quadratic_drag == 0 && !lifts) {
    check.Warn("world.air_layers", "has no effect without quadratic drag or spin");
  }
  if (!IsZero(scene.wind()) && projectile.quadratic_drag == 0 && !lifts) {
    if (physics.linear_damping == 0) {
      check.Warn(
          "world.wind",
          "has no effect without drag or spin: for a steady push, use projectile.acceleration");
    } else if (!PresetOf(physics.engine).damps_toward_wind) {
      check.Warn("world.wind", "has no effect: this engine's damping pulls toward rest");
    }
  }
}

void WarnOfIdleBounce(const SceneData& scene, const Projectile& projectile, Validator& check) {
  if (!projectile.bounce) return;
  const Path path = "projectile.bounce";
  const Bounce& bounce = *projectile.bounce;
  const bool spins = !IsZero(projectile.spin);
  const char* no_turning =
      scene.obstacles().empty() ? "has no effect without world.obstacles"
      : projectile.radius == 0  ? "has no effect without projectile.radius: a point does not roll"
      : bounce.friction == 0    ? "has no effect without projectile.bounce.friction"
                                : nullptr;
  if (no_turning == nullptr) return;
  if (scene.obstacles().empty()) {
    if (bounce.restitution > 0) check.Warn(path.Dot("restitution"), no_turning);
    if (bounce.friction > 0) check.Warn(path.Dot("friction"), no_turning);
  }
  const bool may_start_rolling = spins && projectile.radius > 0 && !scene.obstacles().empty();
  if (bounce.rolling_resistance > 0 && !may_start_rolling) {
    check.Warn(path.Dot("rolling_resistance"), no_turning);
  }
  if (bounce.inertia_factor) check.Warn(path.Dot("inertia_factor"), no_turning);
  if (spins && projectile.magnus == 0 && !(may_start_rolling && bounce.rolling_resistance > 0)) {
    check.Warn("projectile.spin", no_turning);
  }
}

void ValidateOrientation(const SceneData& scene, const std::array<Path, 4>& parts,
                         const Path& whole, const Quaternion& turn, Validator& check) {
  const std::array values{turn.x, turn.y, turn.z, turn.w};
  const bool turned_over = scene.view() == View::kSide && IsTurnedOver(turn);
  const double size = std::abs(turn.x) + std::abs(turn.y) + std::abs(turn.z) + std::abs(turn.w);
  for (size_t i = 0; i < values.size(); ++i) {
    check.Number(parts[i], values[i]);
    if ((i < 2) == turned_over) continue;
    check.InPlane(parts[i], values[i], size, "0: in a 2D view, a mount turns about Z");
  }
  Shooter flat{.orientation = turn};
  if (scene.planar()) Flatten(flat);
  if (const auto [x, y, z, w] = *flat.orientation; x == 0 && y == 0 && z == 0 && w == 0) {
    check.Fail(whole, "is zero; must be a rotation: for none, give w = 1");
  }
}

void ValidateShooter(const SceneData& scene, const Shooter& shooter, Validator& check,
                     bool has_trigger) {
  const bool waits = has_trigger || shooter.launch_delay != 0 || shooter.turret;
  check.Vector("shooter.position", shooter.position);
  check.Vector("shooter.velocity", shooter.velocity);
  check.NonNegative("shooter.velocity_inheritance", shooter.velocity_inheritance);
  check.NonNegative("shooter.launch_delay", shooter.launch_delay);
  check.NonNegative("shooter.barrel_length", shooter.barrel_length);
  if (shooter.max_speed) check.Positive("shooter.max_speed", *shooter.max_speed);
  ValidatePitchLimits(scene, shooter, check);
  ValidateHandOffset(scene, shooter.hand_offset, check);
  if (shooter.yaw_limits) {
    check.Number("shooter.yaw_limits.center_degrees", shooter.yaw_limits->center_degrees);
    check.Within("shooter.yaw_limits.half_width_degrees", shooter.yaw_limits->half_width_degrees, 0,
                 180);
  }
  if (shooter.turret) ValidateTurret(scene, shooter, check);
  if (shooter.orientation) {
    const Path path = "shooter.orientation";
    ValidateOrientation(scene, {path.Dot("x"), path.Dot("y"), path.Dot("z"), path.Dot("w")}, path,
                        *shooter.orientation, check);
  }
  const bool swerves = !IsZero(shooter.acceleration) || !IsZero(shooter.angular_velocity);
  if (swerves) ValidateSwerve(shooter, waits, check);
  scene.obstacles().CheckNames("shooter.ignore", shooter.ignore, check);

  if (shooter.facing) {
    check.Direction("shooter.facing", *shooter.facing);
    if (scene.frame().IsVertical(*shooter.facing)) {
      check.Fail("shooter.facing", "lies along up; must point across it");
    }
    const bool aims_turret = shooter.turret && !shooter.turret->aim_direction;
    if (shooter.orientation) {
      check.Warn("shooter.facing", "has no effect beside shooter.orientation");
    } else if (shooter.hand_offset.forward == 0 && shooter.hand_offset.side == 0 &&
               !shooter.yaw_limits && !aims_turret) {
      check.Warn("shooter.facing", "has no effect without a hand offset or yaw limits");
    }
  }
  if (IsZero(shooter.velocity) && !swerves && shooter.velocity_inheritance > 0) {
    check.Warn("shooter.velocity_inheritance", "has no effect without shooter.velocity");
  }
  if (!IsZero(shooter.velocity) && shooter.velocity_inheritance == 0 && !waits) {
    check.Warn("shooter.velocity",
               "has no effect without velocity_inheritance, a launch delay or a turret");
  }
}

void ValidateTarget(const SceneData& scene, const Path& path, const Target& target,
                    Validator& check) {
  check.Vector(path.Dot("position"), target.position);
  check.Vector(path.Dot("velocity"), target.velocity);
  check.Vector(path.Dot("acceleration"), target.acceleration);
  check.NonNegative(path.Dot("radius"), target.radius);
  check.NonNegative(path.Dot("braking"), target.braking);
  check.Number(path.Dot("turn_rate_degrees"), target.turn_rate_degrees);
  if (target.max_speed) check.Positive(path.Dot("max_speed"), *target.max_speed);
  if (target.floor_height) {
    check.Number(path.Dot("floor_height"), *target.floor_height);
    RefuseTopDown(scene, path.Dot("floor_height"), check);
  }
  if (target.path || !target.samples.empty()) return ValidateRoute(path, target, check);

  const bool accelerates = target.floor_height ? !scene.frame().IsVertical(target.acceleration)
                                               : !IsZero(target.acceleration);
  if (target.braking > 0 && accelerates) {
    check.Fail(path.Dot("braking"),
               "is set beside target.acceleration; give one, or a floor_height for a jump");
  }
  const Frame& frame = scene.frame();
  if (target.floor_height && frame.Height(target.velocity) == 0 &&
      frame.Height(target.acceleration) == 0) {
    check.Warn(path.Dot("floor_height"), "has no effect on a target that neither rises nor falls");
  }
  if (target.max_speed && !accelerates) {
    check.Warn(path.Dot("max_speed"), "has no effect without target.acceleration");
  }
  if (target.turn_rate_degrees != 0 && scene.view() == View::kSide) {
    check.FailValue(path.Dot("turn_rate_degrees"), target.turn_rate_degrees, "0 in a side view");
  }
}

}  // namespace deadeye
