#pragma once

#include <optional>

#include "core/src/scene/scene_data.h"
#include "core/src/solve/shot.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/math/frame.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// An aim in the mount's frame, in degrees.
struct Angles {
  double yaw = 0;
  double pitch = 0;
};

// A valid shooter, placed in a scene: where its shots start, and which aims it can take.
class Launcher {
 public:
  // It faces along `default_facing` unless the shooter says otherwise. The scene and the shooter
  // must outlive it.
  Launcher(const SceneData& scene, const Shooter& shooter, Vec3 default_facing);

  // The axes that its limits and its turret work in. With no orientation, they start as the
  // world's.
  Frame Mount(double time) const { return spin_rate_ == 0 ? mount_ : TurnedMount(time); }

  // Where a direction that is fixed to the mount points by then.
  Vec3 Turned(Vec3 v, double time) const;

  Vec3 Pivot(double time) const {
    return shooter_->position + Offset(time) +
           (shooter_->velocity + shooter_->acceleration * (time / 2)) * time;
  }
  Vec3 PivotVelocity(double time) const {
    return shooter_->velocity + shooter_->acceleration * time +
           Cross(shooter_->angular_velocity, Offset(time));
  }
  Vec3 Inherited(double time) const { return PivotVelocity(time) * shooter_->velocity_inheritance; }
  Vec3 InheritedRate(double time) const;
  // No less than the most that the pivot's velocity differs from the shooter's now, up to `time`.
  double Swerve(double time) const { return acceleration_ * time + swing_speed_; }
  bool IsStill() const { return IsZero(shooter_->velocity) && acceleration_ + spin_rate_ == 0; }
  double spin_rate() const { return spin_rate_; }

  // The projectile as it leaves the muzzle.
  State Launch(const Shot& shot) const {
    return {Pivot(shot.launch_time) + shot.direction * shooter_->barrel_length,
            Inherited(shot.launch_time) + shot.direction * shot.speed};
  }

  // With no bearing, straight up or down, the yaw is the one that the launcher rests at.
  Angles AnglesOf(const Shot& shot) const;
  double WorldYawDegrees(const Shot& shot) const;

  // The first of its own limits that a shot breaks.
  std::optional<Rejection> BrokenLimit(const Shot& shot) const;

  // The allowed aim nearest to a shot's; nothing if a 2D view leaves none.
  std::optional<Vec3> NearestAllowed(const Shot& shot) const;

  // How far the turret must turn to an aim. A limited one goes by way of its centre, which may be
  // the long way round.
  Angles TurnTo(Angles aim) const;
  // The most that it can have to turn: in the positive sense, or the negative.
  Angles LongestTurn(double sense) const;
  // How long each axis takes for a turn.
  Angles TimesFor(Angles turn) const;
  // The delay, and the time to turn to an aim.
  double ReadyTime(Angles aim) const;
  double ReadyTime(const Shot& shot) const {
    return turns() ? ReadyTime(AnglesOf(shot)) : shooter_->launch_delay;
  }
  double longest_turn_time() const { return longest_turn_time_; }
  bool turns() const { return longest_turn_time_ > 0; }
  Angles rest() const { return rest_; }

  // The limits in effect. All the way round is a half-width of 180.
  double min_pitch_degrees() const { return min_pitch_; }
  double max_pitch_degrees() const { return max_pitch_; }
  double center_yaw_degrees() const { return center_yaw_; }  // From the mount's forward.
  double yaw_half_width_degrees() const { return yaw_half_width_; }
  double max_speed() const { return max_speed_; }  // Infinite for none.

  Launcher WithoutSpeedLimit() const;

  const Shooter& shooter() const { return *shooter_; }

 private:
  // From the shooter's position to the pivot.
  Vec3 Offset(double time) const { return spin_rate_ == 0 ? offset_ : Turned(offset_, time); }
  Frame TurnedMount(double time) const;
  double YawDegrees(const Frame& frame, const Shot& shot) const;

  const SceneData* scene_;
  const Shooter* shooter_;
  Frame mount_;
  Vec3 offset_;
  double spin_rate_ = 0;
  double acceleration_ = 0;
  double swing_speed_ = 0;
  double max_speed_;
  double min_pitch_;
  double max_pitch_;
  double center_yaw_ = 0;
  double yaw_half_width_ = 180;
  Angles rest_;
  double longest_turn_time_ = 0;
};

}  // namespace deadeye
