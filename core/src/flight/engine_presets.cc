#include "core/src/flight/engine_presets.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/src/math/validator.h"

namespace deadeye {
namespace {

using enum Engine;
using enum StepOrder;
using enum DampingForm;

// clang-format off
constexpr auto kPresets = std::to_array<EnginePreset>({
  {.engine = kContinuous,        .order = kVerlet,          .damping_form = kLinear, .time_step = 0, .damps_toward_wind = true},
  {.engine = kSemiImplicitEuler, .order = kDampGravityMove, .damping_form = kLinear, .damps_toward_wind = true},
  {.engine = kExplicitEuler,     .order = kMoveDampGravity, .damping_form = kLinear, .damps_toward_wind = true},
  {.engine = kVelocityVerlet,    .order = kVerlet,          .damping_form = kNone},
  {.engine = kCustom,            .order = kVerlet,          .damping_form = kNone},
  {.engine = kPhysX,             .order = kGravityDampMove, .damping_form = kLinear},
  {.engine = kJolt,              .order = kGravityDampMove, .damping_form = kLinear, .damping = 0.05, .substeps = 1, .speed_cap = 500},
  {.engine = kBullet,            .order = kDampGravityMove, .damping_form = kLostPerSecond, .gravity = {0, -10, 0}},
  {.engine = kBox2D2,            .order = kGravityDampMove, .damping_form = kReciprocal, .move_cap = 2},
  {.engine = kBox2D3,            .order = kDampGravityMove, .damping_form = kReciprocal, .substeps = 4, .gravity = {0, -10, 0}, .speed_cap = 400},
  {.engine = kRapier,            .order = kGravityMoveDamp, .damping_form = kReciprocal, .substeps = 4, .speed_cap = 400},
  {.engine = kCannonEs,          .order = kDampGravityMove, .damping_form = kLostPerSecond, .damping = 0.01},
  {.engine = kChipmunk,          .order = kMoveDampGravity, .damping_form = kKeptPerSecond, .damping = 1},
  {.engine = kOde,               .order = kGravityMoveDamp, .damping_form = kLostPerStep},
  {.engine = kHavokBabylon,      .order = kGravityMoveDamp, .damping_form = kLinear, .substeps = 4, .speed_cap = 200},
  {.engine = kGodot3In2D,        .order = kDampGravityMove, .damping_form = kLinear, .damping = 0.1, .gravity = {0, 98, 0}},
  {.engine = kGodot3In3D,        .order = kDampGravityMove, .damping_form = kLinear, .damping = 0.1, .gravity = {0, -9.8, 0}, .coasts_first_tick = true},
  {.engine = kGodot4In3D,        .order = kDampGravityMove, .damping_form = kLinear, .damping = 0.1, .gravity = {0, -9.8, 0}},
  {.engine = kUnity3D,           .order = kGravityDampMove, .damping_form = kLinear, .time_step = 0.02},
  {.engine = kUnity2D,           .order = kGravityDampMove, .damping_form = kReciprocal, .time_step = 0.02},
  {.engine = kUnrealProjectile,  .order = kVerlet,          .damping_form = kNone, .gravity = {0, 0, -980}},
  {.engine = kMinecraftArrow,    .order = kMoveDampGravity, .damping_form = kLostPerStep, .damping = 0.01, .time_step = 1, .gravity = {0, -0.05, 0}, .fixed = true},
  {.engine = kGodot4In2D,        .order = kDampGravityMove, .damping_form = kLinear, .damping = 0.1, .gravity = {0, 980, 0}},
  {.engine = kGodot4Jolt,        .order = kDampGravityMove, .damping_form = kLinear, .damping = 0.1, .gravity = {0, -9.8, 0}, .speed_cap = 500},
  {.engine = kUnrealChaos,       .order = kGravityDampMove, .damping_form = kLinear, .damping = 0.01, .gravity = {0, 0, -980}},
  {.engine = kUnityDots,         .order = kGravityMoveDamp, .damping_form = kLinear},
  {.engine = kAvian,             .order = kDampGravityMove, .damping_form = kReciprocal, .substeps = 6, .time_step = 1.0 / 64},
  {.engine = kMinecraftThrown,   .order = kGravityDampMove, .damping_form = kLostPerStep, .damping = 0.01, .time_step = 1, .gravity = {0, -0.03, 0}, .fixed = true},
  {.engine = kSource,            .order = kVerlet,          .damping_form = kNone, .time_step = 0.015, .gravity = {0, 0, -800}, .speed_cap = 3500},
  {.engine = kQuake3,            .order = kVerlet,          .damping_form = kNone, .time_step = 0.05, .gravity = {0, 0, -800}},
});
// clang-format on

static_assert(std::ranges::all_of(kPresets, [](const EnginePreset& preset) {
  return &preset == &kPresets[static_cast<size_t>(preset.engine)];
}));

double KeptShare(DampingForm form, double k, double h) {
  switch (form) {
    case kNone:
      return 1;
    case kLinear:
      return std::max(0.0, 1 - k * h);
    case kReciprocal:
      return 1 / (1 + k * h);
    case kLostPerSecond:
      return std::pow(1 - k, h);
    case kKeptPerSecond:
      return std::pow(k, h);
    case kLostPerStep:
      return 1 - k;
  }
  return 1;
}

}  // namespace

StepRule StepRule::Then(const StepRule& next) const {
  const auto [a, b, c, d] = next;
  return {a * velocity_from_velocity, a * velocity_from_gravity + b,
          position_from_velocity + c * velocity_from_velocity,
          position_from_gravity + c * velocity_from_gravity + d};
}

double EnginePreset::MaxDamping() const {
  if (damping_form == kNone) return 0;
  return damping_form == kLinear || damping_form == kReciprocal ? kMaxMagnitude : 1;
}

double EnginePreset::DampingThatKeeps(double share, const Physics& physics) const {
  const int count = order == kGravityMoveDamp ? 1 : std::max(1, physics.substeps);
  const double h = physics.time_step / count;
  const double kept = std::pow(share, 1.0 / count);
  switch (damping_form) {
    case kNone:
      return 0;
    case kLinear:
      return std::min((1 - kept) / h, MaxDamping());
    case kReciprocal:
      return std::min((1 / kept - 1) / h, MaxDamping());
    case kLostPerSecond:
      return 1 - std::pow(kept, 1 / h);
    case kKeptPerSecond:
      return std::pow(kept, 1 / h);
    case kLostPerStep:
      return 1 - kept;
  }
  return 0;
}

Physics EnginePreset::Defaults(std::optional<double> step) const {
  const double h = step.value_or(time_step);
  const double cap = move_cap > 0 ? std::min(move_cap / h, kMaxMagnitude) : speed_cap;
  return {engine, gravity, damping, h, substeps, cap};
}

StepRule EnginePreset::Rule(const Physics& physics) const {
  const int count = std::max(1, physics.substeps);
  const double h = physics.time_step / count;
  const auto damp_over = [&](double step) {
    return StepRule{KeptShare(damping_form, physics.linear_damping, step), 0, 0, 0};
  };
  const StepRule damp = damp_over(h);
  const StepRule fall{1, h, 0, 0};
  const StepRule move{1, 0, h, 0};

  StepRule substep{1, h, h, h * h / 2};
  if (order == kGravityDampMove) substep = fall.Then(damp).Then(move);
  if (order == kDampGravityMove) substep = damp.Then(fall).Then(move);
  if (order == kGravityMoveDamp) substep = fall.Then(move);
  if (order == kMoveDampGravity) substep = move.Then(damp).Then(fall);

  StepRule tick = substep;
  for (int i = 1; i < count; ++i) tick = tick.Then(substep);
  // These engines damp once a tick, however many substeps it has.
  return order == kGravityMoveDamp ? tick.Then(damp_over(physics.time_step)) : tick;
}

StepRule EnginePreset::FirstRule(const Physics& physics) const {
  return coasts_first_tick ? StepRule{1, 0, physics.time_step, 0} : Rule(physics);
}

std::span<const EnginePreset> EnginePresets() { return kPresets; }

}  // namespace deadeye
