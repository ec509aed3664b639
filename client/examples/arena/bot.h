#pragma once

#include <array>
#include <deque>

#include "client/examples/arena/level.h"

namespace arena {

// An upright capsule, from a bot's feet.
struct Limb {
  const char* name;
  double bottom;
  double top;
  double radius;
  double damage_factor;

  Vec3 middle() const { return kUp * ((bottom + top) / 2); }
};
inline constexpr std::array<Limb, 2> kLimbs{
    {{"trunk", 0.35, 1.15, 0.35, 1}, {"head", 1.65, 1.65, 0.15, 2}}};
inline constexpr Vec3 kEye{0, 1.6, 0};

// It strafes in a rhythm of its own, runs for cover, waits there, and comes out. It never dies and
// takes no notice of shots, so one seed gives every way of aiming the same opponents.
class Bot {
 public:
  static constexpr int kTicksPerSnapshot = 2;

  Bot(int team, const Level& level, uint64_t seed);

  void Tick(const Level& level, Vec3 threat);

  int team() const { return team_; }
  Vec3 feet() const { return feet_; }
  Vec3 eye() const { return feet_ + kEye; }
  Vec3 velocity() const { return velocity_; }
  // Where its feet were, the oldest first. The last is `snapshot_age` old.
  const std::deque<Vec3>& snapshots() const { return snapshots_; }
  double snapshot_age() const { return (ticks_ % kTicksPerSnapshot) * kTick; }

 private:
  enum class Plan { kStrafe, kRunForCover, kHide, kComeOut };

  void Decide(const Level& level, Vec3 threat);
  void RunTo(Plan plan, const Level& level, Vec3 threat);

  int team_;
  Dice dice_;
  double speed_;
  double rhythm_;  // The mean time between reversals.
  Vec3 feet_;
  Vec3 velocity_;
  Vec3 wish_;
  Plan plan_ = Plan::kComeOut;
  double plan_time_ = 0;
  double reversal_time_ = 0;
  int ticks_ = 0;
  std::deque<Vec3> snapshots_;
};

}  // namespace arena
