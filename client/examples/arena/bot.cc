#include "client/examples/arena/bot.h"

#include <algorithm>

namespace arena {
namespace {

constexpr double kAcceleration = 60;
constexpr size_t kSnapshots = 600;

}  // namespace

Bot::Bot(int team, const Level& level, uint64_t seed)
    : team_(team),
      dice_(seed),
      speed_(dice_.Between(6, 9)),
      rhythm_(dice_.Between(0.35, 0.9)),
      feet_(level.RandomPlace(dice_)),
      snapshots_{feet_} {}

// The nearest of a few places in a straight run: hidden from the threat for cover, or else in view.
void Bot::RunTo(Plan plan, const Level& level, Vec3 threat) {
  const Vec3 waist = kLimbs[0].middle();
  Vec3 way;
  for (int i = 0; i < 60; ++i) {
    const Vec3 place = level.RandomPlace(dice_);
    const bool suits = level.Sees(threat, place + waist) == (plan == Plan::kComeOut);
    const bool is_nearer = IsZero(way) || Distance(place, feet_) < Norm(way);
    if (suits && is_nearer && level.Sees(feet_ + waist, place + waist)) way = place - feet_;
  }
  plan_ = plan;
  plan_time_ = Norm(way) / speed_;
  wish_ = UnitOr(way, {}) * speed_;
}

void Bot::Decide(const Level& level, Vec3 threat) {
  switch (plan_) {
    case Plan::kStrafe:
      return RunTo(Plan::kRunForCover, level, threat);
    case Plan::kRunForCover:
      plan_ = Plan::kHide;
      plan_time_ = dice_.Between(1, 3);
      wish_ = {};
      return;
    case Plan::kHide:
      return RunTo(Plan::kComeOut, level, threat);
    case Plan::kComeOut:
      plan_ = Plan::kStrafe;
      plan_time_ = dice_.Between(4, 10);
      wish_ = UnitOr(Cross(kUp, threat - feet_), {1, 0, 0}) * speed_;
  }
}

void Bot::Tick(const Level& level, Vec3 threat) {
  plan_time_ -= kTick;
  reversal_time_ -= kTick;
  if (plan_time_ <= 0) Decide(level, threat);
  const Vec3 change = wish_ - velocity_;
  velocity_ += UnitOr(change, {}) * std::min(Norm(change), kAcceleration * kTick);
  // One that a door has closed on may leave.
  const bool is_stopped = !level.HasRoomAt(feet_ + velocity_ * kTick) && level.HasRoomAt(feet_);
  if (is_stopped || !level.Sees(eye(), eye() + velocity_ * kTick)) velocity_ = {};
  feet_ += velocity_ * kTick;
  if (plan_ == Plan::kStrafe && (reversal_time_ <= 0 || is_stopped)) {
    wish_ = -wish_;
    reversal_time_ = rhythm_ * dice_.Between(0.6, 1.4);
  }
  if (++ticks_ % kTicksPerSnapshot == 0) snapshots_.push_back(feet_);
  if (snapshots_.size() > kSnapshots) snapshots_.pop_front();
}

}  // namespace arena
