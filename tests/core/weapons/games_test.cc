// Small games that move their own vehicles and fly their own shots, and ask Deadeye only to aim.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "deadeye/core/deadeye.h"
#include "tests/core/support/dice.h"
#include "tests/core/support/game.h"
#include "tests/core/support/trials.h"

namespace deadeye {
namespace {

constexpr double kTick = 0.02;
constexpr Vec3 kGravity{0, -9.81, 0};

World Arena() { return {.gravity = kGravity, .engine = Engine::kUnity3D, .time_step = kTick}; }

// Flies a shot tick by tick beside its target. The least distance between them.
double ClosestPass(const World& world, const InterceptQuery& query, double launch_time,
                   State launch, Vec3 aim, double duration) {
  game::Shell shell(world, query.projectile, kGravity, launch, aim);
  const auto gap = [&](double time) {
    return query.target.position + query.target.velocity * (launch_time + time) -
           shell.At(time).position;
  };
  double least = INFINITY;
  Vec3 before = gap(0);
  for (int tick = 1; tick * kTick < duration + 1; ++tick) {
    const Vec3 now = gap(tick * kTick);
    const Vec3 move = now - before;
    least = std::min(
        least, Norm(before + move * std::clamp(-Dot(before, move) / Dot(move, move), 0.0, 1.0)));
    before = now;
  }
  return least;
}

// Drives the turret toward the mount's angles at its rates while the hull moves on, and fires at
// the time given. The shot goes wherever the barrel then points.
double DialInAndFire(const World& world, const InterceptQuery& query, const Solution& shot) {
  const Shooter& shooter = query.shooter;
  const game::Mount mount(shooter);
  const Vec3 rest = mount.Local(shooter.turret->aim_direction.value(), 0);
  double yaw = game::Yaw(rest);
  double pitch = game::Pitch(rest);
  const double turning = shot.launch_time - shooter.launch_delay;
  for (int tick = 0; tick * kTick < turning; ++tick) {
    const double step = std::min(kTick, turning - tick * kTick);
    const double yaw_step = *shooter.turret->yaw_rate_degrees * step;
    const double pitch_step = *shooter.turret->pitch_rate_degrees * step;
    yaw +=
        std::clamp(std::remainder(shot.mount_yaw_degrees.value() - yaw, 360), -yaw_step, yaw_step);
    pitch += std::clamp(shot.mount_pitch_degrees.value() - pitch, -pitch_step, pitch_step);
  }
  pitch = std::clamp(pitch, *shooter.min_pitch_degrees, *shooter.max_pitch_degrees);
  const Vec3 aim = game::Apply(mount.Hull(shot.launch_time), game::Pointing(yaw, pitch));
  const State launch =
      mount.Fire(shot.launch_time, aim, std::get<FixedSpeed>(query.projectile.launch).speed);
  return ClosestPass(world, query, shot.launch_time, launch, aim, shot.flight_time);
}

Quaternion Heeled(Dice& dice, double most_radians) {
  return game::Times(game::Rotation(dice.InBox(most_radians, 0)),
                     game::Rotation({0, dice.Between(-3, 3), 0}));
}

TEST(Games, TanksOnSlopesHitWithEveryShot) {
  Dice dice(1);
  const World world = Arena();
  const Scene scene = Scene::Create(world).value();
  int hits = 0;
  int out_of_limits = 0;
  for (int i = 0; i < Trials(200); ++i) {
    const InterceptQuery query{
        .projectile = {.launch = FixedSpeed{120}, .quadratic_drag = 5e-4},
        .shooter = {.velocity = dice.InBox(6, 0),
                    .velocity_inheritance = 1,
                    .barrel_length = 4,
                    .min_pitch_degrees = -5,
                    .max_pitch_degrees = 20,
                    .hand_offset = {0.5, 2, 0},
                    .turret = Turret{dice.InBox(1, 0), 40, 15},
                    .orientation = Heeled(dice, 0.25)},
        .target = {.position = dice.InBox(400, 20), .velocity = dice.InBox(8, 0)}};
    const AimResult result = ComputeIntercept(scene, query).value();
    for (const Solution& shot : result.solutions)
      EXPECT_LT(DialInAndFire(world, query, shot), 2e-3) << i;
    hits += result.outcome == Outcome::kHit;
    out_of_limits += result.outcome == Outcome::kOutOfLimits;
  }
  EXPECT_GT(hits, Trials(100));
  EXPECT_GT(out_of_limits, Trials(10));
}

TEST(Games, ARollingShipHitsWithEveryShot) {
  Dice dice(2);
  World world = Arena();
  world.air_layers = {{0, 1}, {5000, 0.6}, {11'000, 0.3}};
  const Scene scene = Scene::Create(world).value();
  int hits = 0;
  for (int i = 0; i < Trials(40); ++i) {
    const InterceptQuery query{
        .projectile = {.launch = FixedSpeed{700}, .quadratic_drag = 5e-5},
        .shooter = {.velocity = dice.InBox(12, 0),
                    .velocity_inheritance = 1,
                    .launch_delay = 0.3,
                    .barrel_length = 15,
                    .min_pitch_degrees = -5,
                    .max_pitch_degrees = 45,
                    .hand_offset = {60, 12, 0},
                    .turret = Turret{dice.InBox(1, 0), 30, 10},
                    .orientation = Heeled(dice, 0.1),
                    .angular_velocity = dice.InBox(0.03, 0.02),
                    .acceleration = dice.InBox(0.3, 0)},
        .target = {.position = dice.InBox(9000, 0), .velocity = dice.InBox(12, 0)}};
    const AimResult result = ComputeIntercept(scene, query).value();
    for (const Solution& shot : result.solutions)
      EXPECT_LT(DialInAndFire(world, query, shot), 0.05) << i;
    hits += result.outcome == Outcome::kHit;
  }
  EXPECT_GT(hits, Trials(25));
}

// It asks on every tick, and lets go on the first that the advice says to.
TEST(Games, ABomberAndItsRocketsHitWhenToldToShoot) {
  Dice dice(3);
  const World world = Arena();
  const Scene scene = Scene::Create(world).value();
  int fired = 0;
  for (int i = 0; i < Trials(12); ++i) {
    InterceptQuery query{.projectile = {.launch = FixedSpeed{0}, .quadratic_drag = 3e-4},
                         .shooter = {.position = {0, dice.Between(150, 300), 0},
                                     .velocity = {90, 0, 0},
                                     .velocity_inheritance = 1},
                         .target = {.position = {dice.Between(1500, 2000), 0, dice.Between(-3, 3)},
                                    .velocity = {dice.Between(-9, 9), 0, 0},
                                    .radius = 6},
                         .advice = AdviceOptions{},
                         .trigger = Trigger{UnitOr({1, -0.2, 0}, {}), 40}};
    if (i % 2 == 1) {
      query.projectile.launch = FixedSpeed{20};
      query.projectile.phases = {{.duration = 0.3}, {.duration = 2, .thrust = 120}};
      query.projectile.top_speed = 280;
    }
    for (int tick = 0; tick < 2000;) {
      const Advice advice = ComputeIntercept(scene, query).value().advice.value();
      if (advice.verdict == Verdict::kShoot) {
        const Vec3 aim = *query.trigger->aim_direction;
        const State launch = game::Mount(query.shooter)
                                 .Fire(0, aim, std::get<FixedSpeed>(query.projectile.launch).speed);
        EXPECT_LE(ClosestPass(world, query, 0, launch, aim, 15), 6 + 1e-3) << i;
        ++fired;
        break;
      }
      // It sleeps through all but the last ticks of the wait.
      const int ticks = std::max(1, static_cast<int>(advice.wait_time.value() / kTick) - 2);
      query.shooter.position += query.shooter.velocity * (ticks * kTick);
      query.target.position += query.target.velocity * (ticks * kTick);
      tick += ticks;
    }
  }
  EXPECT_EQ(fired, Trials(12));
}

}  // namespace
}  // namespace deadeye
