#include "core/src/solve/launcher.h"

#include <algorithm>
#include <cmath>

#include "core/src/math/constants.h"
#include "core/src/math/rotation.h"

namespace deadeye {
namespace {

// A shot solved to lie on a limit must not break it by rounding.
constexpr double kSlackDegrees = 1e-10;

// As TurnDegrees, for two angles within half a turn of zero, and without its division.
double ShortTurn(double from, double to) {
  const double turn = to - from;
  return turn > 180 ? turn - 360 : turn < -180 ? turn + 360 : turn;
}

}  // namespace

Launcher::Launcher(const SceneData& scene, const Shooter& shooter, Vec3 default_facing)
    : scene_(&scene),
      shooter_(&shooter),
      mount_(scene.frame()),
      max_speed_(shooter.max_speed.value_or(kInfinity)),
      min_pitch_(shooter.min_pitch_degrees.value_or(-90)),
      max_pitch_(shooter.max_pitch_degrees.value_or(90)) {
  if (const auto& turn = shooter.orientation) {
    mount_ = {Rotate(*turn, mount_.up), Rotate(*turn, mount_.forward), Rotate(*turn, mount_.side)};
  }
  const Vec3 facing =
      shooter.orientation ? mount_.forward : shooter.facing.value_or(default_facing);
  if (scene.view() == View::kTopDown) min_pitch_ = max_pitch_ = 0;
  if (const auto [forward, up, side] = shooter.hand_offset; forward != 0 || up != 0 || side != 0) {
    const Frame own = mount_.Facing(facing);
    offset_ = own.forward * forward + own.up * up + own.side * side;
  }
  if (!IsZero(shooter.acceleration) || !IsZero(shooter.angular_velocity)) {
    acceleration_ = Norm(shooter.acceleration);
    spin_rate_ = Norm(shooter.angular_velocity);
    swing_speed_ = Norm(Cross(shooter.angular_velocity, offset_));
  }
  if (shooter.yaw_limits) {
    const double facing_yaw = mount_.IsVertical(facing) ? 0 : mount_.YawDegrees(facing);
    rest_.yaw = center_yaw_ = TurnDegrees(0, facing_yaw + shooter.yaw_limits->center_degrees);
    yaw_half_width_ = shooter.yaw_limits->half_width_degrees;
  }
  if (!shooter.turret) return;
  const Vec3 aim = shooter.turret->aim_direction.value_or(mount_.Ground(facing));
  rest_ = {YawDegrees(mount_, {.direction = mount_.IsVertical(aim) ? facing : aim}),
           mount_.PitchDegrees(aim)};
  for (const double sense : {-1, 1}) {
    const Angles times = TimesFor(LongestTurn(sense));
    longest_turn_time_ = std::max({longest_turn_time_, times.yaw, times.pitch});
  }
}

Launcher Launcher::WithoutSpeedLimit() const {
  Launcher launcher = *this;
  launcher.max_speed_ = kInfinity;
  return launcher;
}

Vec3 Launcher::Turned(Vec3 v, double time) const {
  if (IsZero(v) || spin_rate_ == 0) return v;
  const Vec3 axis = shooter_->angular_velocity / spin_rate_;
  const Vec3 across = Cross(axis, v);
  const double angle = spin_rate_ * time;
  return v + across * std::sin(angle) + Cross(axis, across) * (1 - std::cos(angle));
}

Frame Launcher::TurnedMount(double time) const {
  const Vec3 up = Turned(mount_.up, time);
  const Vec3 forward = Turned(mount_.forward, time);
  return {up, forward, Cross(up, forward)};
}

Vec3 Launcher::InheritedRate(double time) const {
  const Vec3 spin = shooter_->angular_velocity;
  return (shooter_->acceleration + Cross(spin, Cross(spin, Offset(time)))) *
         shooter_->velocity_inheritance;
}

double Launcher::YawDegrees(const Frame& frame, const Shot& shot) const {
  const bool level = !IsZero(shot.bearing) && frame.IsVertical(scene_->frame().up);
  const Vec3 aim = level ? shot.bearing : shot.direction;
  return frame.IsVertical(aim) ? rest_.yaw : frame.YawDegrees(aim);
}

Angles Launcher::AnglesOf(const Shot& shot) const {
  const Frame mount = Mount(shot.launch_time);
  return {YawDegrees(mount, shot), mount.PitchDegrees(shot.direction)};
}

double Launcher::WorldYawDegrees(const Shot& shot) const {
  const Frame& frame = scene_->frame();
  if ((shooter_->orientation || spin_rate_ > 0) && IsZero(shot.bearing) &&
      frame.IsVertical(shot.direction)) {
    return frame.YawDegrees(Mount(shot.launch_time).Direction(AnglesOf(shot).yaw, 0));
  }
  return YawDegrees(frame, shot);
}

std::optional<Rejection> Launcher::BrokenLimit(const Shot& shot) const {
  if (shot.speed > max_speed_ * (1 + kRounding)) return Rejection::kMaxSpeed;
  const bool pitches = shooter_->min_pitch_degrees || shooter_->max_pitch_degrees;
  if (!pitches && yaw_half_width_ >= 180) return std::nullopt;
  const Frame mount = Mount(shot.launch_time);
  if (pitches) {
    const double pitch = mount.PitchDegrees(shot.direction);
    if (pitch < min_pitch_ - kSlackDegrees) return Rejection::kMinPitch;
    if (pitch > max_pitch_ + kSlackDegrees) return Rejection::kMaxPitch;
  }
  const bool has_yaw = !mount.IsVertical(shot.direction) || !IsZero(shot.bearing);
  if (yaw_half_width_ < 180 && has_yaw &&
      std::abs(ShortTurn(center_yaw_, YawDegrees(mount, shot))) > yaw_half_width_ + kSlackDegrees) {
    return Rejection::kYaw;
  }
  return std::nullopt;
}

std::optional<Vec3> Launcher::NearestAllowed(const Shot& shot) const {
  Shot gentle = shot;
  gentle.speed = 0;
  if (!BrokenLimit(gentle)) return shot.direction;
  const Frame mount = Mount(shot.launch_time);
  const double wanted = YawDegrees(mount, shot);
  const double off_center = ShortTurn(center_yaw_, wanted);
  double yaw = wanted;
  if (std::abs(off_center) > yaw_half_width_ + kSlackDegrees) {
    const bool flips = scene_->view() == View::kSide;
    if (flips && 180 - std::abs(off_center) > yaw_half_width_ + kSlackDegrees) return std::nullopt;
    yaw = flips ? wanted + 180 : center_yaw_ + std::copysign(yaw_half_width_, off_center);
  }
  // On that bearing, the nearest pitch is that of the direction's shadow, which may lie behind.
  const double shadow =
      Atan2Degrees(mount.Height(shot.direction), Dot(shot.direction, mount.Direction(yaw, 0)));
  const double middle = (min_pitch_ + max_pitch_) / 2;
  return mount.Direction(yaw,
                         std::clamp(middle + TurnDegrees(middle, shadow), min_pitch_, max_pitch_));
}

Angles Launcher::TurnTo(Angles aim) const {
  return {yaw_half_width_ < 180
              ? ShortTurn(center_yaw_, aim.yaw) - ShortTurn(center_yaw_, rest_.yaw)
              : ShortTurn(rest_.yaw, aim.yaw),
          aim.pitch - rest_.pitch};
}

Angles Launcher::LongestTurn(double sense) const {
  return {180 - (yaw_half_width_ < 180 ? sense * ShortTurn(center_yaw_, rest_.yaw) : 0),
          scene_->view() == View::kTopDown ? 0 : 90 - sense * rest_.pitch};
}

Angles Launcher::TimesFor(Angles turn) const {
  const auto time = [](double degrees, std::optional<double> rate) {
    return rate ? std::min(std::abs(degrees) / *rate, kMaxMagnitude) : 0;
  };
  return {time(turn.yaw, shooter_->turret->yaw_rate_degrees),
          time(turn.pitch, shooter_->turret->pitch_rate_degrees)};
}

double Launcher::ReadyTime(Angles aim) const {
  if (!shooter_->turret) return shooter_->launch_delay;
  const Angles times = TimesFor(TurnTo(aim));
  return shooter_->launch_delay + std::max(times.yaw, times.pitch);
}

}  // namespace deadeye
