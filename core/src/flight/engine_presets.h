// The engine presets: how each steps a free body, and its defaults.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "deadeye/core/flight/engine.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// The order in which a tick adds gravity, damps the velocity and moves the body.
enum class StepOrder {
  kGravityDampMove,
  kDampGravityMove,
  kGravityMoveDamp,
  kMoveDampGravity,
  kVerlet
};

// What a damping setting k leaves of the velocity after a step of length h.
enum class DampingForm {
  kNone,           // 1
  kLinear,         // 1 - k h, stopping at 0
  kReciprocal,     // 1 / (1 + k h)
  kLostPerSecond,  // (1 - k)^h
  kKeptPerSecond,  // k^h
  kLostPerStep,    // 1 - k
};

struct EnginePreset {
  Engine engine;
  StepOrder order;
  DampingForm damping_form;
  double damping = 0;
  int substeps = 0;  // 0 where there are none to set.
  double time_step = 1.0 / 60;
  Vec3 gravity{0, -9.81, 0};
  double speed_cap = 0;
  double move_cap = 0;             // The farthest move in one tick, where that is the cap.
  bool damps_toward_wind = false;  // Real engines damp toward rest.
  bool coasts_first_tick = false;  // The first tick only moves the body.
  bool fixed = false;              // The step and the damping cannot be set.

  // The greatest damping setting that has a meaning.
  double MaxDamping() const;

  // The damping setting under which a tick keeps this share of the velocity.
  double DampingThatKeeps(double share, const Physics& physics) const;

  // The defaults, for the given step or the default one.
  Physics Defaults(std::optional<double> step = std::nullopt) const;

  // The rule of every tick after the first, and of the first. Not for kContinuous or kCustom.
  StepRule Rule(const Physics& physics) const;
  StepRule FirstRule(const Physics& physics) const;
};

// Every engine, in the order of the enum.
std::span<const EnginePreset> EnginePresets();
inline const EnginePreset& PresetOf(Engine engine) {
  return EnginePresets()[static_cast<size_t>(engine)];
}

}  // namespace deadeye
