// The engines that Deadeye knows, and the terms that describe how one steps a free body.
#pragma once

#include "deadeye/core/math/vec3.h"

namespace deadeye {

enum class Engine {
  kContinuous = 0,
  kSemiImplicitEuler = 1,
  kExplicitEuler = 2,
  kVelocityVerlet = 3,
  kCustom = 4,
  kPhysX = 5,
  kJolt = 6,
  kBullet = 7,
  kBox2D2 = 8,
  kBox2D3 = 9,
  kRapier = 10,
  kCannonEs = 11,
  kChipmunk = 12,
  kOde = 13,
  kHavokBabylon = 14,
  kGodot3In2D = 15,
  kGodot3In3D = 16,
  kGodot4In3D = 17,
  kUnity3D = 18,
  kUnity2D = 19,
  kUnrealProjectile = 20,
  kMinecraftArrow = 21,
  kGodot4In2D = 22,
  kGodot4Jolt = 23,
  kUnrealChaos = 24,
  kUnityDots = 25,
  kAvian = 26,
  kMinecraftThrown = 27,
  kSource = 28,
  kQuake3 = 29,
};

// One tick of a free body under gravity g: v' = a v + b g, x' = x + c v + d g.
struct StepRule {
  double velocity_from_velocity = 1;  // a
  double velocity_from_gravity = 0;   // b
  double position_from_velocity = 0;  // c
  double position_from_gravity = 0;   // d

  // This step, followed by `next`.
  StepRule Then(const StepRule& next) const;

  friend bool operator==(const StepRule&, const StepRule&) = default;
};

// The settings that an answer was computed with, defaults filled in.
struct Physics {
  Engine engine = Engine::kContinuous;
  Vec3 gravity;               // The world's, before the projectile's scale.
  double linear_damping = 0;  // In the engine's own terms.
  double time_step = 0;       // 0 for continuous physics.
  int substeps = 0;           // 0 for an engine that has none.
  double speed_cap = 0;       // 0 for none.
};

}  // namespace deadeye
