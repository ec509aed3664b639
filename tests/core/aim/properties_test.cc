// What holds of every scene: known flights come back, axes and units do not matter, a volley is
// its single calls, and nothing is ever NaN.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>

#include "tests/core/aim/cases.h"
#include "tests/core/support/trials.h"

namespace deadeye::testing {
namespace {

// Flies a shot at `pitch`, and puts a moving target where it ends.
void ExpectFoundAgain(double pitch_degrees, Dice& dice, bool general) {
  const double speed = dice.Between(20, 120);
  const double yaw = dice.Between(0, 2 * std::numbers::pi);
  const double pitch = pitch_degrees * std::numbers::pi / 180;
  const Vec3 aim{std::cos(pitch) * std::sin(yaw), std::sin(pitch), std::cos(pitch) * std::cos(yaw)};
  Case c{.world = {.gravity = Vec3{0, -9.81, 0}, .wind = dice.OneIn(2) ? dice.InBox(8, 0) : Vec3{}},
         .query = {.projectile = {.launch = FixedSpeed{speed},
                                  .quadratic_drag = dice.Between(0.001, 0.01)}}};
  if (general) {
    AddAir(c, dice);
    c.query.shooter.barrel_length = 1;
  }
  const ReferenceFlight flight = c.Flight(c.Gravity());
  const State launch{aim * c.query.shooter.barrel_length, aim * speed};
  double aloft = 2 * launch.velocity.y / 9.81;
  while (flight.Position(launch, aloft).y < -5) aloft *= 0.9;
  const double time = aloft * dice.Between(0.7, 1);
  c.query.target.velocity = dice.InBox(6, 0);
  c.query.target.position = flight.Position(launch, time) - c.query.target.velocity * time;

  const std::vector<Solution> shots = c.Solve().solutions;
  EXPECT_TRUE(std::ranges::any_of(
      shots, [&](const Solution& shot) { return Distance(shot.aim_direction, aim) < 2e-3; }));
  for (const Solution& shot : shots) {
    const Vec3 end =
        flight.Position({shot.launch_position, shot.launch_velocity}, shot.flight_time);
    EXPECT_LT(Distance(end, c.TargetAt(shot.flight_time)), 1e-3);
  }
}

TEST(QuadraticDrag, AThousandLowAndAThousandHighShotsAreFoundAgain) {
  for (int seed = 0; seed < Trials(1000); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    ExpectFoundAgain(dice.Between(3, 35), dice, false);
    ExpectFoundAgain(dice.Between(50, 85), dice, false);
  }
}

TEST(QuadraticDrag, SoAreShotsWithSpinFromABarrel) {
  for (int seed = 0; seed < Trials(150); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    ExpectFoundAgain(dice.Between(3, 88), dice, true);
  }
}

// The same scene with Z up, moved, and in other units of length.
Case Transformed(Case c, double scale) {
  const auto turn = [](Vec3 v) { return Vec3{v.z, v.x, v.y}; };
  const auto vector = [&](Vec3& v) { v = turn(v) * scale; };
  const auto point = [&](Vec3& v) { v = turn(v + Vec3{100, 20, -50}) * scale; };
  const auto length = [&](auto& value) {
    if constexpr (requires { *value; }) {
      if (value) *value *= scale;
    } else {
      value *= scale;
    }
  };
  auto& [projectile, shooter, target, method, iteration, scatter, advice, trigger] = c.query;
  for (Vec3* v : {&*c.world.gravity, &c.world.wind, &projectile.acceleration, &shooter.velocity,
                  &*shooter.facing, &target.velocity, &target.acceleration}) {
    vector(*v);
  }
  for (double* value : {&projectile.height_rule.full_height_distance, &shooter.barrel_length,
                        &shooter.hand_offset.forward, &shooter.hand_offset.up,
                        &shooter.hand_offset.side, &target.braking}) {
    length(*value);
  }
  std::visit(
      [&](auto& mode) {
        if constexpr (requires { mode.speed; }) length(mode.speed);
        if constexpr (requires { mode.apex_height; }) length(mode.apex_height);
        if constexpr (requires { mode.midflight_height; }) length(mode.midflight_height);
        if constexpr (requires { mode.max_speed; }) length(mode.max_speed), length(mode.min_speed);
      },
      projectile.launch);
  length(shooter.max_speed);
  length(target.max_speed);
  point(shooter.position);
  point(target.position);
  if (shooter.turret) vector(*shooter.turret->aim_direction);
  if (target.floor_height) *target.floor_height = (*target.floor_height + 20) * scale;
  for (TimedPosition& sample : target.samples) point(sample.position);
  if (target.path) {
    length(target.path->speed);
    for (Vec3& waypoint : target.path->waypoints) point(waypoint);
  }
  return c;
}

TEST(Invariance, AxesOriginAndUnitsChangeNothingElse) {
  for (int seed = 0; seed < Trials(600); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Case c = RandomCase(static_cast<Mode>(seed % kModeCount), dice);
    c.query.projectile.max_flight_time = 12;
    const AimResult plain = c.Solve();
    const AimResult other = Transformed(c, std::pow(10, dice.Between(-9, 9))).Solve();
    EXPECT_EQ(other.outcome, plain.outcome);
    ASSERT_EQ(other.solutions.size(), plain.solutions.size());
    for (size_t i = 0; i < plain.solutions.size(); ++i) {
      EXPECT_NEAR(other.solutions[i].flight_time, plain.solutions[i].flight_time, 1e-6);
      EXPECT_NEAR(other.solutions[i].pitch_degrees, plain.solutions[i].pitch_degrees, 1e-5);
    }
  }
}

bool IsFinite(const Solution& shot) {
  const double sum = shot.yaw_degrees + shot.pitch_degrees + shot.flight_time + shot.apex_height +
                     shot.miss_distance + shot.launch_time + shot.launch_speed;
  return std::isfinite(sum) &&
         IsFinite(shot.launch_position + shot.launch_velocity + shot.aim_direction +
                  shot.impact_position + shot.impact_velocity + shot.gravity);
}

TEST(Extremes, NothingIsEverNanAndAHitIsAHit) {
  constexpr std::array kSizes{0.0, 1e-300, 1e-30, 1e-9, 1e-3, 1.0, 1e3, 1e9};
  int answered = 0;
  for (int seed = 0; seed < Trials(1500); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Case c = RandomCase(static_cast<Mode>(seed % kModeCount), dice);
    auto& [projectile, shooter, target, method, iteration, scatter, advice, trigger] = c.query;
    if (dice.OneIn(8)) AddAir(c, dice);
    if (dice.OneIn(2)) projectile.max_flight_time.reset();
    const auto factor = [&] { return dice.OneIn(3) ? kSizes[dice.Below(kSizes.size())] : 1; };
    for (Vec3* v : {&*c.world.gravity, &c.world.wind, &shooter.position, &shooter.velocity,
                    &target.position, &target.velocity, &target.acceleration}) {
      *v = *v * factor();
    }
    for (double* value : {&*projectile.linear_damping, &projectile.quadratic_drag,
                          &shooter.barrel_length, &shooter.launch_delay}) {
      *value *= factor();
    }
    if (auto* mode = std::get_if<FixedSpeed>(&projectile.launch)) mode->speed *= factor();
    if (auto* mode = std::get_if<FixedFlightTime>(&projectile.launch))
      mode->flight_time *= factor();

    Budget budget({.steps_per_shot = 20'000});
    const auto result = ComputeIntercept(*Scene::Create(c.world), c.query, &budget);
    if (!result.ok()) continue;
    ++answered;
    for (const Solution& shot : EveryShot(*result)) {
      ASSERT_TRUE(IsFinite(shot));
      const double time = shot.flight_time;
      const double size =
          Norm(shot.launch_position) + Norm(shot.impact_position) + Norm(target.position) +
          (Norm(shot.launch_velocity) + Norm(shot.impact_velocity) + Norm(target.velocity)) * time;
      EXPECT_LE(shot.miss_distance, 1e-5 * size);
    }
    EXPECT_TRUE(IsFinite(result->nearest.value_or(Solution{})));
    EXPECT_TRUE(std::isfinite(result->required_speed.value_or(0)));
  }
  EXPECT_GE(answered, Trials(1000));
}

}  // namespace
}  // namespace deadeye::testing
