#pragma once

#include <optional>

#include "core/src/scene/scene_data.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/math/frame.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// A valid shooter, placed in a scene: where its shots start, and which aims it can take.
class Launcher {
 public:
  // It faces along `default_facing` unless the shooter says otherwise. The scene and the shooter
  // must outlive it.
  Launcher(const SceneData& scene, const Shooter& shooter, Vec3 default_facing);

  Vec3 Pivot(double time) const { return pivot_ + shooter_->velocity * time; }
  Vec3 inherited() const { return shooter_->velocity * shooter_->velocity_inheritance; }

  // The projectile as it leaves the muzzle at `time`, along a unit `direction`.
  State Launch(double time, Vec3 direction, double speed) const {
    return {Pivot(time) + direction * shooter_->barrel_length, inherited() + direction * speed};
  }

  // The yaw of an aim. Straight up or down, it is the yaw that the launcher rests at.
  double YawDegrees(Vec3 direction) const;

  bool AllowsYaw(Vec3 direction) const;  // Straight up or down, it does.

  // The first of its own limits that a launch breaks.
  std::optional<Rejection> BrokenLimit(Vec3 direction, double speed) const;

  // The allowed aim nearest to a unit `direction`; nothing if a 2D view leaves none.
  std::optional<Vec3> NearestAllowed(Vec3 direction) const;

  // How long the turret takes to point along `direction`, and the most that any turn takes.
  double TurnTime(Vec3 direction) const;
  double LongestTurnTime() const;

  // The limits in effect. All the way round is a half-width of 180.
  double min_pitch_degrees() const { return min_pitch_; }
  double max_pitch_degrees() const { return max_pitch_; }
  double center_yaw_degrees() const { return center_yaw_; }  // From the world's forward.
  double yaw_half_width_degrees() const { return yaw_half_width_; }
  double max_speed() const { return max_speed_; }  // Infinite for none.

  Launcher WithoutSpeedLimit() const;

  const Shooter& shooter() const { return *shooter_; }

 private:
  double TimeToTurn(double yaw_degrees, double pitch_degrees) const;

  const SceneData* scene_;
  const Shooter* shooter_;
  Vec3 pivot_;
  double max_speed_;
  double min_pitch_;
  double max_pitch_;
  double center_yaw_ = 0;
  double yaw_half_width_ = 180;
  double rest_yaw_ = 0;
  double rest_pitch_ = 0;
};

}  // namespace deadeye
