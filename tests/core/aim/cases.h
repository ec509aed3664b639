// Random aiming problems, and the reference's view of them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "deadeye/core/deadeye.h"
#include "tests/core/support/dice.h"
#include "tests/core/support/reference.h"

namespace deadeye::testing {

enum class Mode {
  kSpeed,
  kLateral,
  kLateralApex,
  kLateralMidflight,
  kTime,
  kPitch,
  kApex,
  kLeast,
  kSoonestInRange,
  kLeastInRange
};
inline constexpr int kModeCount = 10;

struct Case {
  World world;
  InterceptQuery query;

  // Fails the test on an error.
  AimResult Solve() const;

  Vec3 Pivot(double time) const;
  Vec3 TargetAt(double time) const { return ReferencePosition(query.target, time); }
  Vec3 Inherited() const { return query.shooter.velocity * query.shooter.velocity_inheritance; }
  Vec3 Gravity() const { return *world.gravity * query.projectile.gravity_scale.value_or(1); }
  ReferenceFlight Flight(Vec3 gravity) const { return {world, query.projectile, gravity}; }

  // The height that `asked` means from one point to another.
  double AskedHeight(double asked, Vec3 from, Vec3 to) const;
  double TurnTime(Vec3 aim) const;
  bool WithinLimits(Vec3 aim, double speed, double slack) const;

  // The weapon's own velocity that arrives after `time`, if the flight is linear in its launch.
  // Nothing if the barrel is in the way.
  std::optional<Vec3> Needed(double launch_time, double time) const;
};

// Any flight model with a closed form, any launcher and any course.
Case RandomCase(Mode mode, Dice& dice);
void AddAir(Case& c, Dice& dice);

// The solutions and the rejected shots.
std::vector<Solution> EveryShot(const Shots& shots);

// Checks by the reference that the shot hits, and does what its mode and its launcher ask.
void ExpectSound(const Case& c, const Solution& shot, double relative_tolerance);

double PitchOf(Vec3 v);
double YawOf(Vec3 v);

}  // namespace deadeye::testing
