#include "core/src/scene/scene_data.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"

namespace deadeye {
namespace {

constexpr int kMaxSubsteps = 1024;

void ValidateStepRule(const Path& path, const StepRule& rule, Validator& check) {
  check.Within(path.Dot("velocity_from_velocity"), rule.velocity_from_velocity, 0, 1);
  check.NonNegative(path.Dot("velocity_from_gravity"), rule.velocity_from_gravity);
  check.NonNegative(path.Dot("position_from_velocity"), rule.position_from_velocity);
  check.NonNegative(path.Dot("position_from_gravity"), rule.position_from_gravity);
}

void ValidateAirLayers(const World& world, Validator& check) {
  const Path layers = "world.air_layers";
  if (!world.air_layers.empty() && world.view == View::kTopDown) {
    check.Fail(layers, "is set; it has no meaning in a top-down view");
  }
  for (size_t i = 0; i < world.air_layers.size(); ++i) {
    const auto [height, density] = world.air_layers[i];
    check.Number(layers[i].Dot("height"), height);
    check.NonNegative(layers[i].Dot("density"), density);
    if (i > 0 && height <= world.air_layers[i - 1].height) {
      check.FailValue(layers[i].Dot("height"), height, "above the layer before");
    }
  }
}

Physics ResolveEngine(const World& world, Validator& check) {
  const EnginePreset& preset = PresetOf(world.engine);
  const bool continuous = world.engine == Engine::kContinuous;
  if (world.time_step) {
    check.Positive("world.time_step", *world.time_step);
    if (*world.time_step < 1e-100) {
      check.FailValue("world.time_step", *world.time_step, "at least 1e-100, or ticks overflow");
    }
    if (continuous) check.Warn("world.time_step", "has no effect without world.engine");
    if (preset.fixed && *world.time_step != preset.time_step) {
      check.FailValue("world.time_step", *world.time_step, "unset: this engine's step is fixed");
    }
  }
  Physics physics = preset.Defaults(continuous ? std::nullopt : world.time_step);
  if (world.substeps) {
    check.Within("world.substeps", *world.substeps, 1, kMaxSubsteps);
    if (preset.substeps > 0) {
      physics.substeps = *world.substeps;
    } else if (*world.substeps == 1 || continuous) {
      check.Warn("world.substeps", "has no effect: this engine has no substeps");
    } else {
      check.FailValue("world.substeps", *world.substeps,
                      "unset: this engine has none, so give the length of each as world.time_step");
    }
  }
  if (world.speed_cap) {
    check.NonNegative("world.speed_cap", *world.speed_cap);
    physics.speed_cap = *world.speed_cap;
  }

  const bool custom = world.engine == Engine::kCustom;
  if (custom && !world.step_rule)
    check.Fail("world.step_rule", "is missing; ENGINE_CUSTOM needs it");
  for (const auto& [path, rule] : {std::pair{"world.step_rule", world.step_rule},
                                   std::pair{"world.first_step_rule", world.first_step_rule}}) {
    if (!rule) continue;
    if (!custom) check.Fail(path, "is set; it needs world.engine to be ENGINE_CUSTOM");
    ValidateStepRule(path, *rule, check);
  }
  return physics;
}

Vec3 ResolveGravity(const World& world, Vec3 preset, Validator& check) {
  const Vec3 gravity = world.gravity.value_or(world.view == View::kTopDown ? Vec3{} : preset);
  if (!world.gravity && check.planar() && gravity.z != 0) {
    check.Fail("world.gravity", "is missing; a side view needs it, as this engine's lies along Z");
  }
  check.Vector("world.gravity", gravity);
  if (world.view == View::kTopDown && !IsZero(gravity)) {
    check.Fail("world.gravity",
               "is not zero; a top-down view has none: for a steady push, use "
               "projectile.acceleration");
  }
  return gravity;
}

Frame ResolveFrame(const World& world, Vec3 gravity, Validator& check) {
  constexpr Vec3 kX{1, 0, 0};
  constexpr Vec3 kY{0, 1, 0};
  constexpr Vec3 kZ{0, 0, 1};
  Frame frame;
  if (world.view == View::kTopDown) {
    frame.up = kZ;
    if (world.up && !(IsFinite(*world.up) && UnitOr(*world.up, {}) == kZ)) {
      check.Fail("world.up", "is not +Z; in a top-down view it must be");
    }
  } else {
    if (world.up) check.Direction("world.up", *world.up);
    frame.up = UnitOr(world.up.value_or(Vec3{} - gravity), kY);
    if (!world.gravity && Dot(frame.up, UnitOr(gravity, {})) > -1 + 1e-9) {
      check.Warn("world.up",
                 "does not turn the default gravity, which is not against it: set world.gravity");
    }
  }

  Vec3 forward = world.view == View::k3D && !frame.IsVertical(kZ) ? kZ : kX;
  if (frame.IsVertical(forward)) forward = kY;
  if (world.forward) {
    forward = *world.forward;
    check.Direction("world.forward", forward);
    if (frame.IsVertical(forward))
      check.Fail("world.forward", "lies along up; must point across it");
  }
  return frame.Facing(forward);
}

void CheckSameAxes(const SceneData& scene, const SceneData& level, Validator& check) {
  constexpr double kRounding = 1e-14;
  constexpr std::array kViews{"3D", "VIEW_SIDE", "VIEW_TOP_DOWN"};
  const auto differs = [&](const Path& path, const std::string& here, const std::string& there) {
    check.Fail(path, absl::StrCat("is ", here, "; must be the level's, which is ", there));
  };
  if (scene.view() != level.view()) {
    differs("world.view", kViews[static_cast<size_t>(scene.view())],
            kViews[static_cast<size_t>(level.view())]);
  }
  const auto spell = [](Vec3 v) {
    return absl::StrCat("(", v.x + 0.0, ", ", v.y + 0.0, ", ", v.z + 0.0, ")");
  };
  for (const auto& [path, axis] :
       {std::pair{"world.up", &Frame::up}, {"world.forward", &Frame::forward}}) {
    const Vec3 here = scene.frame().*axis;
    const Vec3 there = level.frame().*axis;
    if (Distance(here, there) > kRounding) differs(path, spell(here), spell(there));
  }
}

void FlattenAxes(World& world, Validator& check) {
  const auto flatten = [&](const Path& path, Vec3& v) {
    check.Vector(path, v);
    v.z = 0;
  };
  flatten("world.wind", world.wind);
  if (world.gravity) flatten("world.gravity", *world.gravity);
  if (world.forward) flatten("world.forward", *world.forward);
  if (world.up && world.view == View::kSide) flatten("world.up", *world.up);
}

}  // namespace

absl::Status SceneData::Load(World world) {
  Validator check(world.view != View::k3D);
  check.Known("world.view", world.view, View::kTopDown);
  check.Known("world.engine", world.engine, EnginePresets().back().engine);
  if (!check.ok()) return check.status();

  view_ = world.view;
  if (planar()) FlattenAxes(world, check);
  physics_ = ResolveEngine(world, check);
  physics_.gravity = ResolveGravity(world, physics_.gravity, check);
  frame_ = ResolveFrame(world, physics_.gravity, check);
  check.Vector("world.wind", world.wind);
  ValidateAirLayers(world, check);
  if (check.ok()) ValidateObstacles(world.obstacles, frame_, check);
  if (!check.ok()) return check.status();

  wind_ = world.wind;
  air_layers_ = std::move(world.air_layers);
  step_rule_ = world.step_rule;
  first_step_rule_ = world.first_step_rule;
  if (!world.obstacles.empty()) {
    own_obstacles_ = ObstacleSet(std::move(world.obstacles), frame_, planar());
  }
  ignore_ = std::move(world.ignore);
  warnings_ = std::move(check.warnings());
  return PlaceOn(world.level);
}

absl::Status SceneData::PlaceOn(const Level& level) {
  const SceneData* under = level.data();
  if (under == nullptr && ignore_.empty()) {
    obstacles_ = own_obstacles_;
    return absl::OkStatus();
  }
  Validator check = NewValidator();
  if (under != nullptr) CheckSameAxes(*this, *under, check);
  if (!check.ok()) return check.status();
  // A name that the level has takes away the level's only, so that a door can be put in its place.
  ObstacleSet own = own_obstacles_;
  ObstacleSet stored = under != nullptr ? under->obstacles_ : ObstacleSet();
  std::vector<std::string> own_names = ignore_;
  std::erase_if(own_names, [&](const std::string& name) { return stored.HasName(name); });
  own.Remove(own_names);
  stored.Remove(ignore_);
  obstacles_ = under != nullptr ? own.Over(stored) : own;
  std::erase_if(check.warnings(),
                [](const std::string& warning) { return warning.starts_with("world.ignore["); });
  obstacles_.CheckNames("world.ignore", ignore_, check);
  warnings_ = std::move(check.warnings());
  return absl::OkStatus();
}

absl::Status SceneData::LoadLevel(World world, std::span<const HeightPatch> patches) {
  const SceneData* under = world.level.data();
  if (under != nullptr && !world.gravity && !world.up && !world.forward &&
      world.view == View::k3D && world.engine == Engine::kContinuous) {
    world.view = under->view_;
    world.gravity = Vec3{};
    world.up = under->frame_.up;
    world.forward = under->frame_.forward;
  }
  // A level has no physics, so its up need not come with a gravity to match.
  if (world.up && !world.gravity) world.gravity = Vec3{};
  const std::array unkept{std::pair{"world.air_layers", !world.air_layers.empty()},
                          std::pair{"world.wind", !IsZero(world.wind)},
                          std::pair{"world.time_step", world.time_step.has_value()},
                          std::pair{"world.substeps", world.substeps.has_value()},
                          std::pair{"world.speed_cap", world.speed_cap.has_value()},
                          std::pair{"world.engine", world.engine != Engine::kContinuous}};
  // Keeps the level under it alive, for its axes.
  const Level base = world.level;
  if (absl::Status status = Load(std::move(world)); !status.ok()) return status;
  if (under != nullptr) frame_ = under->frame_;

  Validator check = NewValidator();
  for (const auto& [path, set] : unkept) {
    if (set)
      check.Warn(path, "is not kept: a level has axes and obstacles, and each query its physics");
  }
  if (!own_obstacles_.empty()) obstacles_.Compact();
  own_obstacles_ = {};
  obstacles_.Patch(patches, check);
  warnings_ = std::move(check.warnings());
  return check.status();
}

Validator SceneData::NewValidator() const {
  Validator check(planar());
  check.warnings() = warnings_;
  return check;
}

Physics SceneData::PhysicsOf(const Projectile& projectile) const {
  Physics physics = physics_;
  physics.linear_damping = projectile.linear_damping.value_or(physics.linear_damping);
  return physics;
}

FlightModel SceneData::ModelOf(const Projectile& projectile) const {
  const Physics physics = PhysicsOf(projectile);
  const EnginePreset& preset = PresetOf(physics.engine);
  FlightModel model{
      .law = FlightLaw(physics.linear_damping),
      .gravity = physics.gravity * projectile.gravity_scale.value_or(1),
      .push = projectile.acceleration,
      .air = {wind_, projectile.quadratic_drag, projectile.magnus, projectile.spin},
      .speed_cap = physics.speed_cap,
      .top_speed = projectile.top_speed.value_or(kInfinity),
      .up = frame_.up,
      .layers = air_layers_,
      .phases = projectile.phases,
      .unscaled_gravity = physics.gravity,
  };
  double pull = physics.linear_damping;
  if (step_rule_) {
    model.law = FlightLaw(physics.time_step, *step_rule_, first_step_rule_.value_or(*step_rule_));
  } else if (physics.engine != Engine::kContinuous) {
    model.law = FlightLaw(physics.time_step, preset.Rule(physics), preset.FirstRule(physics));
    pull = std::min(pull, 1 / physics.time_step);  // Where 1 - k h stops at 0.
  }
  if (preset.damps_toward_wind) model.push += wind_ * pull;
  return model;
}

}  // namespace deadeye
