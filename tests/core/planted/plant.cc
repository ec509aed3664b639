#include "tests/core/planted/plant.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <variant>

#include "core/src/math/overloaded.h"
#include "tests/core/support/game.h"
#include "tests/core/support/random_target.h"
#include "tests/core/support/reference.h"

namespace deadeye::testing {
namespace {

void ChooseFlight(Dice& dice, World& world, Projectile& projectile) {
  world = {.gravity = Vec3{0, dice.OneIn(16) ? 0 : -dice.Between(5, 15), 0},
           .up = Vec3{0, 1, 0},
           .speed_cap = 0};
  projectile.linear_damping = dice.OneIn(2) ? 0 : dice.Between(0.01, 0.4);
  if (dice.OneIn(2)) {
    constexpr std::array kEngines{Engine::kExplicitEuler, Engine::kUnrealProjectile,
                                  Engine::kBullet, Engine::kBox2D2, Engine::kUnity3D};
    world.engine = kEngines[dice.Below(kEngines.size())];
    world.time_step = 1 / dice.Between(20, 70);
    if (world.engine == Engine::kUnrealProjectile) projectile.linear_damping = 0;
  }
  if (dice.OneIn(3)) world.wind = dice.InBox(6, 1);
  if (dice.OneIn(6)) projectile.acceleration = dice.InBox(2, 1);
  if (dice.OneIn(2)) projectile.quadratic_drag = dice.Magnitude(3e-4, 0.01);
  if (dice.OneIn(4)) {
    projectile.spin = dice.InBox(25, 25);
    projectile.magnus = dice.Between(0, 0.003);
  }
  if (dice.OneIn(8))
    world.air_layers = {{dice.Between(-20, 5), 1.2}, {dice.Between(10, 30), 0.8}, {80, 0.4}};
  if (dice.OneIn(8)) projectile.top_speed = dice.Between(25, 70);
  for (int i = dice.OneIn(6) ? 1 + dice.Below(2) : 0; i > 0; --i) {
    Phase& phase = projectile.phases.emplace_back();
    phase.duration = dice.Between(0.1, 1.2);
    if (dice.OneIn(2)) phase.gravity_scale = dice.Size(1.5);
    if (phase.gravity_scale && dice.OneIn(2)) continue;
    phase.thrust = dice.Between(-4, 25);
    phase.along_velocity = dice.OneIn(2);
  }
  if (dice.OneIn(3)) projectile.max_flight_time = 12;
}

// All but its limits on pitch and speed.
Shooter ChooseShooter(Dice& dice) {
  Shooter shooter{.position = dice.InBox(5, 2)};
  if (dice.OneIn(4)) {
    shooter.orientation = game::Times(game::Rotation({0, dice.Between(-3, 3), 0}),
                                      game::Rotation(dice.InBox(0.3, 0)));
  } else {
    shooter.facing = dice.InBox(1, 0);
  }
  if (dice.OneIn(2)) shooter.velocity = dice.InBox(6, 1);
  if (dice.OneIn(2)) shooter.velocity_inheritance = dice.Between(0, 1);
  if (dice.OneIn(6)) shooter.angular_velocity = dice.InBox(0.08, 0.2);
  if (dice.OneIn(8)) shooter.acceleration = dice.InBox(2, 0.5);
  if (dice.OneIn(3)) shooter.launch_delay = dice.Between(0, 1);
  if (dice.OneIn(2)) shooter.barrel_length = dice.Between(0, 3);
  if (dice.OneIn(3))
    shooter.hand_offset = {dice.Between(0, 1), dice.Between(0, 2), dice.Between(-1, 1)};
  if (dice.OneIn(5)) shooter.yaw_limits = {dice.Between(-40, 40), dice.Between(30, 170)};
  if (dice.OneIn(3))
    shooter.turret = {dice.InBox(1, 0.5), dice.Between(15, 120), dice.Between(10, 60)};
  return shooter;
}

struct Flown {
  State end;
  double rise = 0;
  double middle = 0;
  std::vector<Vec3> trail;
};

Flown Fly(const Planted& planted, Vec3 gravity, State launch, Vec3 aim, double time) {
  game::Shell shell(planted.world, planted.query.projectile, gravity, launch, aim);
  Flown flown{.middle = shell.At(time / 2).position.y - launch.position.y};
  flown.end = shell.At(time);
  flown.trail = shell.trail();
  flown.trail.push_back(flown.end.position);
  flown.rise = std::ranges::max(flown.trail, {}, &Vec3::y).y - launch.position.y;
  return flown;
}

// The mode, set to what the flight does. Nothing if the flight is no shot of that mode.
std::optional<Launch> ChooseMode(Dice& dice, const Planted& planted, Vec3 aim, State launch,
                                 const Flown& flown) {
  const double speed = planted.speed;
  const double lateral = speed * std::hypot(aim.x, aim.z);
  const bool falls = planted.world.gravity->y < 0;
  const bool peaks =
      falls && flown.rise > std::max(0.0, flown.end.position.y - launch.position.y) + 0.05;
  const int mode = dice.Below(12);
  if (mode < 2) return FixedSpeed{speed};
  // The other modes look only at launches within the top speed.
  if (Norm(launch.velocity) > planted.query.projectile.top_speed.value_or(INFINITY))
    return std::nullopt;
  switch (mode) {
    case 2:
      return LateralLaunch{lateral};
    case 3:
      return peaks ? std::optional<Launch>(LateralLaunch{lateral, flown.rise}) : std::nullopt;
    case 4:
      return LateralLaunch{lateral, {}, flown.middle};
    case 5:
      return FixedFlightTime{planted.flight_time};
    case 6:
      return falls ? std::optional<Launch>(FixedPitch{game::Pitch(aim)}) : std::nullopt;
    case 7:
      return peaks ? std::optional<Launch>(FixedApex{flown.rise}) : std::nullopt;
    case 8:
      return falls ? std::optional<Launch>(FixedImpactPitch{game::Pitch(flown.end.velocity)})
                   : std::nullopt;
    case 9:
      return LeastSpeed{};
    default:
      return SpeedRange{speed * dice.Size(1), speed * dice.Between(1, 1.6),
                        mode == 10 ? Preference::kSoonest : Preference::kLeastSpeed};
  }
}

Target ChooseTarget(Dice& dice, Vec3 meeting, double time) {
  Target target = dice.OneIn(10) ? Target{.velocity = dice.InBox(60, 20)} : RandomTarget(dice);
  const Vec3 shift = meeting - ReferencePosition(target, time);
  target.position += shift;
  if (target.floor_height) *target.floor_height += shift.y;
  for (TimedPosition& sample : target.samples) sample.position += shift;
  if (target.path) {
    for (Vec3& waypoint : target.path->waypoints) waypoint += shift;
  }
  return target;
}

// Balls near the flight, which stop other shots but not this one.
void AddObstacles(Dice& dice, Vec3 pivot, const std::vector<Vec3>& trail, World& world) {
  for (int i = 0; i < 4; ++i) {
    const Vec3 center =
        Lerp(trail.front(), trail.back(), dice.Between(0.1, 0.9)) + dice.InBox(3, 6);
    double room = Distance(center, pivot) - 3;
    for (size_t j = 1; j < trail.size(); ++j) {
      room = std::min(room, Distance(center, trail[j]) - Distance(trail[j], trail[j - 1]));
    }
    if (room > 1) world.obstacles.push_back({"ball", Sphere{center, std::min(room - 0.5, 4.0)}});
  }
}

std::optional<Planted> TryToPlant(Dice& dice) {
  Planted planted;
  Projectile& projectile = planted.query.projectile;
  Shooter& shooter = planted.query.shooter = ChooseShooter(dice);
  ChooseFlight(dice, planted.world, projectile);
  const auto [center, half_width] = shooter.yaw_limits.value_or(YawLimits{0, 180});
  const double pitch = dice.Between(-20, 70);
  const Vec3 local = game::Pointing(center + dice.Between(-half_width, half_width), pitch);
  planted.speed = dice.Between(12, 60);
  if (dice.OneIn(4)) shooter.min_pitch_degrees = pitch - dice.Between(0.1, 20);
  if (dice.OneIn(4)) shooter.max_pitch_degrees = pitch + dice.Between(0.1, 19);
  if (dice.OneIn(5)) shooter.max_speed = planted.speed * dice.Between(1.01, 1.5);

  const game::Mount mount(shooter);
  planted.launch_time = mount.ReadyTime(local);
  const Vec3 aim = game::Apply(mount.Hull(planted.launch_time), local);
  const State launch = mount.Fire(planted.launch_time, aim, planted.speed);
  planted.flight_time = dice.Between(0.3, 1) * std::clamp(launch.velocity.y / 5, 1.5, 8.0);
  const Flown flown = Fly(planted, *planted.world.gravity, launch, aim, planted.flight_time);
  const std::optional<Launch> mode = ChooseMode(dice, planted, aim, launch, flown);
  if (!mode) return std::nullopt;
  projectile.launch = *mode;
  if (Distance(UnitOr(flown.end.velocity, {}), aim) < 1e-12) planted.line = aim;
  // Without gravity, every later shot may be slower still.
  if (planted.world.gravity->y == 0) projectile.max_flight_time = 12;
  planted.query.target =
      ChooseTarget(dice, flown.end.position, planted.launch_time + planted.flight_time);
  if (dice.OneIn(5)) AddObstacles(dice, launch.position, flown.trail, planted.world);
  const Vec3 gap = ReferencePosition(planted.query.target, shooter.launch_delay) -
                   mount.Fire(shooter.launch_delay, {}, 0).position;
  return Norm(gap) > shooter.barrel_length + 0.1 ? std::optional(planted) : std::nullopt;
}

}  // namespace

Planted Plant(uint64_t seed) {
  for (Dice dice(seed);;) {
    if (std::optional<Planted> planted = TryToPlant(dice)) return *std::move(planted);
  }
}

std::string FaultOf(const Planted& planted, const Solution& shot) {
  const game::Mount mount(planted.query.shooter);
  const Vec3 aim = shot.aim_direction;
  const Vec3 local = mount.Local(aim, shot.launch_time);
  const double speed = shot.launch_speed;
  const State launch = mount.Fire(shot.launch_time, aim, speed);
  const Flown flown = Fly(planted, shot.gravity, launch, aim, shot.flight_time);
  const Vec3 target = ReferencePosition(planted.query.target, shot.launch_time + shot.flight_time);
  const double slack =
      1e-6 * (Norm(target) + Norm(launch.position) + Norm(launch.velocity) * shot.flight_time);
  const auto near = [](double a, double b, double within) { return std::abs(a - b) <= within; };

  if (!(Distance(flown.end.position, target) <= slack)) return "misses";
  if (!(Distance(launch.position, shot.launch_position) +
            Distance(launch.velocity, shot.launch_velocity) <=
        slack)) {
    return "is not the launch of its aim";
  }
  if (!mount.Allows(local, speed)) return "breaks a limit";
  if (!near(shot.launch_time, mount.ReadyTime(local), 1e-4)) return "does not leave when ready";
  if (shot.mount_yaw_degrees &&
      !(Distance(game::Pointing(*shot.mount_yaw_degrees, shot.mount_pitch_degrees.value()), local) <
        1e-9)) {
    return "has the wrong angles for its mount";
  }
  for (const Obstacle& obstacle : planted.world.obstacles) {
    const Sphere ball = std::get<Sphere>(obstacle.shape);
    const auto inside = [&](Vec3 point) {
      return Distance(point, ball.center) < ball.radius - slack;
    };
    if (std::ranges::any_of(flown.trail, inside)) return "passes through an obstacle";
  }
  const bool keeps_mode = std::visit(
      Overloaded{
          [&](FixedSpeed mode) { return speed == mode.speed; },
          [&](const LateralLaunch& mode) {
            return near(speed * std::hypot(aim.x, aim.z), mode.speed, 1e-6 * (1 + speed)) &&
                   near(flown.rise, mode.apex_height.value_or(flown.rise), slack) &&
                   near(flown.middle, mode.midflight_height.value_or(flown.middle), slack);
          },
          [&](FixedFlightTime mode) { return shot.flight_time == mode.flight_time; },
          [&](FixedPitch mode) { return near(game::Pitch(aim), mode.pitch_degrees, 1e-9); },
          [&](FixedApex mode) { return near(flown.rise, mode.apex_height, slack); },
          [&](FixedImpactPitch mode) {
            return near(game::Pitch(flown.end.velocity), mode.pitch_degrees, 1e-3);
          },
          [&](const SpeedRange& mode) {
            return speed >= mode.min_speed && speed <= mode.max_speed;
          },
          [](const auto&) { return true; },
      },
      planted.query.projectile.launch);
  return keeps_mode ? "" : "is no shot of its mode";
}

bool HasPlantedShot(const Planted& planted, const Shots& shots) {
  const Launch& launch = planted.query.projectile.launch;
  const auto* range = std::get_if<SpeedRange>(&launch);
  const double impact_time = planted.launch_time + planted.flight_time;
  return std::ranges::any_of(shots.solutions, [&](const Solution& shot) {
    if (range != nullptr && range->preference == Preference::kSoonest) {
      return shot.launch_time + shot.flight_time <= impact_time * (1 + 1e-6);
    }
    if (range != nullptr || std::holds_alternative<LeastSpeed>(launch)) {
      return shot.launch_speed <= planted.speed * (1 + 1e-6);
    }
    // Along a straight flight an angle fits a whole range of speeds, and any one of them will do.
    if (planted.line && (std::holds_alternative<FixedPitch>(launch) ||
                         std::holds_alternative<FixedImpactPitch>(launch))) {
      return Distance(shot.aim_direction, *planted.line) < 1e-6;
    }
    return std::abs(shot.launch_time - planted.launch_time) +
               std::abs(shot.flight_time - planted.flight_time) <
           2e-3 * impact_time;
  });
}

}  // namespace deadeye::testing
