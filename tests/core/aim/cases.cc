#include "tests/core/aim/cases.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>

#include "core/src/math/overloaded.h"
#include "tests/core/support/random_target.h"

namespace deadeye::testing {
namespace {

constexpr double kDegrees = 180 / std::numbers::pi;

Launch RandomLaunch(Mode mode, Dice& dice) {
  const double low = dice.Between(0, 25);
  switch (mode) {
    case Mode::kSpeed:
      return FixedSpeed{dice.Between(15, 50)};
    case Mode::kLateral:
      return LateralLaunch{dice.Between(4, 30)};
    case Mode::kLateralApex:
      return LateralLaunch{dice.Between(4, 30), dice.Between(0, 12)};
    case Mode::kLateralMidflight:
      return LateralLaunch{dice.Between(4, 30), {}, dice.Between(-2, 12)};
    case Mode::kTime:
      return FixedFlightTime{dice.Between(0.3, 5)};
    case Mode::kPitch:
      return FixedPitch{dice.Between(-10, 80)};
    case Mode::kApex:
      return FixedApex{dice.Between(0, 15)};
    case Mode::kLeast:
      return LeastSpeed{};
    case Mode::kSoonestInRange:
      return SpeedRange{low, low + dice.Between(5, 30)};
    default:
      return SpeedRange{low, low + dice.Between(5, 30), Preference::kLeastSpeed};
  }
}

Shooter RandomShooter(Dice& dice) {
  Shooter shooter{.position = dice.InBox(5, 2), .facing = dice.InBox(1, 0)};
  if (dice.OneIn(2)) shooter.velocity = dice.InBox(5, 1);
  if (dice.OneIn(2)) shooter.velocity_inheritance = dice.Between(0, 1);
  if (dice.OneIn(3)) shooter.launch_delay = dice.Between(0, 1);
  if (dice.OneIn(3)) shooter.barrel_length = dice.Between(0, 3);
  if (dice.OneIn(3))
    shooter.hand_offset = {dice.Between(0, 1), dice.Between(0, 2), dice.Between(-1, 1)};
  if (dice.OneIn(4)) shooter.min_pitch_degrees = dice.Between(-20, 45);
  if (dice.OneIn(4))
    shooter.max_pitch_degrees = shooter.min_pitch_degrees.value_or(0) + dice.Between(5, 45);
  if (dice.OneIn(5)) shooter.max_speed = dice.Between(15, 50);
  if (dice.OneIn(5)) shooter.yaw_limits = {dice.Between(-40, 40), dice.Between(60, 170)};
  if (dice.OneIn(4)) {
    shooter.turret = {dice.InBox(1, 0.5), dice.Between(10, 180), dice.Between(10, 90)};
  }
  return shooter;
}

}  // namespace

double PitchOf(Vec3 v) { return std::atan2(v.y, std::hypot(v.x, v.z)) * kDegrees; }
double YawOf(Vec3 v) { return std::atan2(v.x, v.z) * kDegrees; }

AimResult Case::Solve() const {
  const absl::StatusOr<Scene> scene = Scene::Create(world);
  const auto result = scene.ok() ? ComputeIntercept(*scene, query) : scene.status();
  EXPECT_TRUE(result.ok()) << result.status();
  return result.value_or(AimResult{});
}

Vec3 Case::Pivot(double time) const {
  const Shooter& shooter = query.shooter;
  const Vec3 ahead = UnitOr(shooter.facing.value_or(Vec3{}), {});
  const auto [forward, up, side] = shooter.hand_offset;
  return shooter.position + shooter.velocity * time + ahead * forward + Vec3{0, up, 0} +
         Vec3{ahead.z, 0, -ahead.x} * side;
}

double Case::AskedHeight(double asked, Vec3 from, Vec3 to) const {
  const auto [full, above_higher_end] = query.projectile.height_rule;
  const double distance = std::hypot(to.x - from.x, to.z - from.z);
  return (distance < full ? asked * distance / full : asked) +
         (above_higher_end && to.y > from.y ? to.y - from.y : 0);
}

double Case::TurnTime(Vec3 aim) const {
  const Shooter& shooter = query.shooter;
  if (!shooter.turret) return 0;
  const Vec3 now = *shooter.turret->aim_direction;
  double yaw = std::remainder(YawOf(aim) - YawOf(now), 360);
  if (shooter.yaw_limits) {
    const double center = YawOf(*shooter.facing) + shooter.yaw_limits->center_degrees;
    yaw = std::remainder(YawOf(aim) - center, 360) - std::remainder(YawOf(now) - center, 360);
  }
  return std::max(std::abs(yaw) / *shooter.turret->yaw_rate_degrees,
                  std::abs(PitchOf(aim) - PitchOf(now)) / *shooter.turret->pitch_rate_degrees);
}

bool Case::WithinLimits(Vec3 aim, double speed, double slack) const {
  const Shooter& shooter = query.shooter;
  const bool has_yaw = shooter.yaw_limits && std::abs(PitchOf(aim)) < 90;
  const auto [center, half_width] = has_yaw ? *shooter.yaw_limits : YawLimits{0, 999};
  return speed <= shooter.max_speed.value_or(INFINITY) + slack &&
         PitchOf(aim) >= shooter.min_pitch_degrees.value_or(-999) - slack &&
         PitchOf(aim) <= shooter.max_pitch_degrees.value_or(999) + slack &&
         std::abs(std::remainder(YawOf(aim) - YawOf(shooter.facing.value_or(Vec3{})) - center,
                                 360)) <= half_width + slack;
}

std::optional<Vec3> Case::Needed(double launch_time, double time) const {
  const ReferenceFlight flight = Flight(Gravity());
  const Vec3 coast = flight.Position({Pivot(launch_time), Inherited()}, time);
  const double reach =
      flight.Position({Pivot(launch_time), Inherited() + Vec3{1, 0, 0}}, time).x - coast.x;
  const Vec3 gap = TargetAt(launch_time + time) - coast;
  if (Norm(gap) <= query.shooter.barrel_length) return std::nullopt;
  return gap * ((1 - query.shooter.barrel_length / Norm(gap)) / reach);
}

Case RandomCase(Mode mode, Dice& dice) {
  Case c{.world = {.gravity = Vec3{0, -dice.Between(5, 15), 0}, .speed_cap = 0}};
  Projectile& projectile = c.query.projectile;
  projectile.launch = RandomLaunch(mode, dice);
  projectile.linear_damping = dice.OneIn(2) ? 0 : dice.Between(0.01, 0.4);
  projectile.max_flight_time = dice.OneIn(2) ? std::optional(12.0) : std::nullopt;
  if (dice.OneIn(3)) {
    constexpr std::array kEngines{Engine::kExplicitEuler, Engine::kGodot3In3D, Engine::kBullet,
                                  Engine::kBox2D2};
    c.world.engine = kEngines[dice.Below(kEngines.size())];
    c.world.time_step = 1 / dice.Between(20, 70);
    projectile.max_flight_time = 12;
  }
  if (dice.OneIn(3)) c.world.wind = dice.InBox(6, 1);
  if (dice.OneIn(5)) projectile.acceleration = dice.InBox(2, 1);
  if (dice.OneIn(5)) projectile.gravity_scale = dice.Between(0.5, 2);
  if (mode == Mode::kApex || mode == Mode::kLateralApex || mode == Mode::kLateralMidflight) {
    projectile.height_rule = {dice.OneIn(3) ? dice.Between(10, 60) : 0, dice.OneIn(3)};
  }
  c.query.shooter = RandomShooter(dice);
  c.query.target = RandomTarget(dice);
  // A damped shot stops over the ground, where a circling target could meet it endlessly often.
  if (c.query.target.turn_rate_degrees != 0 &&
      std::holds_alternative<LateralLaunch>(projectile.launch)) {
    projectile.max_flight_time = 12;
  }
  return c;
}

void AddAir(Case& c, Dice& dice) {
  c.query.projectile.quadratic_drag = dice.Between(0.001, 0.01);
  if (dice.OneIn(2)) {
    c.query.projectile.spin = dice.InBox(30, 30);
    c.query.projectile.magnus = 0.003;
  }
}

std::vector<Solution> EveryShot(const Shots& shots) {
  std::vector<Solution> all = shots.solutions;
  for (const RejectedShot& rejected : shots.rejected_shots) all.push_back(rejected.solution);
  return all;
}

void ExpectSound(const Case& c, const Solution& shot, double relative_tolerance) {
  const Shooter& shooter = c.query.shooter;
  const double time = shot.flight_time;
  const State launch{shot.launch_position, shot.launch_velocity};
  const Vec3 target = c.TargetAt(shot.launch_time + time);
  const Vec3 own = launch.velocity - c.Inherited();
  const double size = Norm(target) + Norm(launch.position) + Norm(launch.velocity) * time;
  const double length = relative_tolerance * size;
  const double speed = relative_tolerance * (1 + Norm(own));
  const ReferenceFlight flight = c.Flight(shot.gravity);

  EXPECT_LE(Distance(flight.Position(launch, time), target), length);
  EXPECT_LE(Distance(shot.impact_position, target), length);
  EXPECT_LE(shot.miss_distance, length);
  EXPECT_LE(time, c.query.projectile.max_flight_time.value_or(1e12));
  EXPECT_LE(Distance(shot.aim_direction * shot.launch_speed, own), speed);
  EXPECT_LE(Distance(c.Pivot(shot.launch_time) + shot.aim_direction * shooter.barrel_length,
                     launch.position),
            length);
  EXPECT_NEAR(shot.pitch_degrees, PitchOf(shot.aim_direction), 1e-9);
  const double ready = shooter.launch_delay + c.TurnTime(shot.aim_direction);
  EXPECT_GE(shot.launch_time, ready - 100 * relative_tolerance);

  const auto expect_apex = [&](double asked) {
    const double apex = flight.Apex(launch, time);
    EXPECT_NEAR(apex, c.AskedHeight(asked, launch.position, target), length);
    EXPECT_NEAR(shot.apex_height, apex, length);
  };
  bool is_free = false;
  bool solves_gravity = false;
  std::visit(Overloaded{
                 [](std::monostate) {},
                 [&](FixedSpeed mode) { EXPECT_NEAR(Norm(own), mode.speed, speed); },
                 [&](const LateralLaunch& mode) {
                   EXPECT_NEAR(std::hypot(own.x, own.z), mode.speed, speed);
                   solves_gravity = mode.apex_height || mode.midflight_height;
                   if (mode.apex_height) expect_apex(*mode.apex_height);
                   if (!mode.midflight_height) return;
                   EXPECT_NEAR(flight.Position(launch, time / 2).y - launch.position.y,
                               c.AskedHeight(*mode.midflight_height, launch.position, target),
                               length);
                 },
                 [&](FixedFlightTime mode) { EXPECT_EQ(time, mode.flight_time); },
                 [&](FixedPitch mode) { EXPECT_NEAR(PitchOf(own), mode.pitch_degrees, 1e-9); },
                 [&](FixedApex mode) { expect_apex(mode.apex_height); },
                 [](FixedImpactPitch) {},
                 [&](LeastSpeed) { is_free = true; },
                 [&](const SpeedRange& mode) {
                   is_free = true;
                   EXPECT_GE(Norm(own), mode.min_speed - speed);
                   EXPECT_LE(Norm(own), mode.max_speed + speed);
                 },
             },
             c.query.projectile.launch);
  if (!is_free) {
    EXPECT_NEAR(shot.launch_time, ready, 100 * relative_tolerance);
  }
  if (solves_gravity) {
    EXPECT_EQ(shot.gravity, (Vec3{0, -std::abs(shot.gravity.y), 0}));
  } else {
    EXPECT_EQ(shot.gravity, c.Gravity());
  }
}

}  // namespace deadeye::testing
