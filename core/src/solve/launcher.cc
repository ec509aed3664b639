#include "core/src/solve/launcher.h"

#include <algorithm>
#include <cmath>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// A shot solved to lie on a limit must not break it by rounding.
constexpr double kSlackDegrees = 1e-10;
constexpr double kSpeedSlack = 1e-13;

}  // namespace

Launcher::Launcher(const SceneData& scene, const Shooter& shooter, Vec3 default_facing)
    : scene_(&scene),
      shooter_(&shooter),
      pivot_(shooter.position),
      max_speed_(shooter.max_speed.value_or(kInfinity)),
      min_pitch_(shooter.min_pitch_degrees.value_or(-90)),
      max_pitch_(shooter.max_pitch_degrees.value_or(90)) {
  const Frame& frame = scene.frame();
  const Vec3 facing = shooter.facing.value_or(default_facing);
  if (scene.view() == View::kTopDown) min_pitch_ = max_pitch_ = 0;
  if (const auto [forward, up, side] = shooter.hand_offset; forward != 0 || up != 0 || side != 0) {
    const Frame own = frame.Facing(facing);
    pivot_ += own.forward * forward + own.up * up + own.side * side;
  }
  if (shooter.yaw_limits) {
    const double facing_yaw = frame.IsVertical(facing) ? 0 : frame.YawDegrees(facing);
    rest_yaw_ = center_yaw_ = TurnDegrees(0, facing_yaw + shooter.yaw_limits->center_degrees);
    yaw_half_width_ = shooter.yaw_limits->half_width_degrees;
  }
  if (shooter.turret) {
    const Vec3 aim = shooter.turret->aim_direction.value_or(frame.Ground(facing));
    rest_yaw_ = YawDegrees(frame.IsVertical(aim) ? facing : aim);
    rest_pitch_ = frame.PitchDegrees(aim);
  }
}

Launcher Launcher::WithoutSpeedLimit() const {
  Launcher launcher = *this;
  launcher.max_speed_ = kInfinity;
  return launcher;
}

double Launcher::YawDegrees(Vec3 direction) const {
  const Frame& frame = scene_->frame();
  return frame.IsVertical(direction) ? rest_yaw_ : frame.YawDegrees(direction);
}

bool Launcher::AllowsYaw(Vec3 direction) const {
  const Frame& frame = scene_->frame();
  return yaw_half_width_ >= 180 || frame.IsVertical(direction) ||
         !(std::abs(TurnDegrees(center_yaw_, frame.YawDegrees(direction))) >
           yaw_half_width_ + kSlackDegrees);
}

std::optional<Rejection> Launcher::BrokenLimit(Vec3 direction, double speed) const {
  const Frame& frame = scene_->frame();
  if (speed > max_speed_ * (1 + kSpeedSlack)) return Rejection::kMaxSpeed;
  if (shooter_->min_pitch_degrees || shooter_->max_pitch_degrees) {
    const double pitch = frame.PitchDegrees(direction);
    if (pitch < min_pitch_ - kSlackDegrees) return Rejection::kMinPitch;
    if (pitch > max_pitch_ + kSlackDegrees) return Rejection::kMaxPitch;
  }
  if (!AllowsYaw(direction)) return Rejection::kYaw;
  return std::nullopt;
}

std::optional<Vec3> Launcher::NearestAllowed(Vec3 direction) const {
  if (!BrokenLimit(direction, 0)) return direction;
  const Frame& frame = scene_->frame();
  const double wanted = YawDegrees(direction);
  const double off_center = TurnDegrees(center_yaw_, wanted);
  double yaw = wanted;
  if (std::abs(off_center) > yaw_half_width_ + kSlackDegrees) {
    const bool flips = scene_->view() == View::kSide;
    if (flips && 180 - std::abs(off_center) > yaw_half_width_ + kSlackDegrees) return std::nullopt;
    yaw = flips ? wanted + 180 : center_yaw_ + std::copysign(yaw_half_width_, off_center);
  }
  // On that bearing, the nearest pitch is that of the direction's shadow, which may lie behind.
  const double shadow =
      Atan2Degrees(frame.Height(direction), Dot(direction, frame.Direction(yaw, 0)));
  const double middle = (min_pitch_ + max_pitch_) / 2;
  return frame.Direction(yaw,
                         std::clamp(middle + TurnDegrees(middle, shadow), min_pitch_, max_pitch_));
}

double Launcher::TurnTime(Vec3 direction) const {
  if (!shooter_->turret) return 0;
  const double yaw = YawDegrees(direction);
  // A limited turret goes by way of its centre, which may be the long way round.
  const double turn = yaw_half_width_ < 180
                          ? TurnDegrees(center_yaw_, yaw) - TurnDegrees(center_yaw_, rest_yaw_)
                          : TurnDegrees(rest_yaw_, yaw);
  return TimeToTurn(turn, scene_->frame().PitchDegrees(direction) - rest_pitch_);
}

double Launcher::LongestTurnTime() const {
  if (!shooter_->turret) return 0;
  const double off_center = std::abs(TurnDegrees(center_yaw_, rest_yaw_));
  return TimeToTurn(yaw_half_width_ < 180 ? 180 + off_center : 180,
                    scene_->view() == View::kTopDown ? 0 : 90 + std::abs(rest_pitch_));
}

double Launcher::TimeToTurn(double yaw_degrees, double pitch_degrees) const {
  const auto time = [](double degrees, std::optional<double> rate) {
    return rate ? std::min(std::abs(degrees) / *rate, kMaxMagnitude) : 0;
  };
  return std::max(time(yaw_degrees, shooter_->turret->yaw_rate_degrees),
                  time(pitch_degrees, shooter_->turret->pitch_rate_degrees));
}

}  // namespace deadeye
