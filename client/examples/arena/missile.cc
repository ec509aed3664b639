#include "client/examples/arena/missile.h"

#include <algorithm>
#include <cmath>

namespace arena {
namespace {

constexpr double kLongestFlight = 10;
constexpr double kSkin = 1e-6;
constexpr int kStepsPerTick = 64;

double GapTo(const Limb& limb, Vec3 feet, Vec3 point) {
  return Distance(point, feet + kUp * std::clamp(point.y - feet.y, limb.bottom, limb.top)) -
         limb.radius;
}

}  // namespace

void Missile::Harm(const Bot& bot, double amount, Damage& damage) const {
  (bot.team() == owner_->team() ? damage.to_own_team : damage.to_enemies) += amount;
}

// `time_left` is from the burst to the end of the tick.
void Missile::Burst(const Level& level, std::span<const Bot> bots, double time_left,
                    Damage& damage) const {
  for (const Bot& bot : bots) {
    const Vec3 feet = bot.feet() - bot.velocity() * time_left;
    double nearest = weapon_->blast_radius;
    for (const Limb& limb : kLimbs) {
      const double gap = std::max(0.0, GapTo(limb, feet, position_));
      if (gap < nearest && level.Sees(position_, feet + limb.middle())) nearest = gap;
    }
    if (nearest < weapon_->blast_radius) {
      Harm(bot, weapon_->blast_damage * (1 - nearest / weapon_->blast_radius), damage);
    }
  }
}

void Missile::Bounce(const Level& level) {
  for (double left = kTick; left > 0 && !is_at_rest_;) {
    const Trace trace = level.Cast(position_, velocity_ * left).value_or(Trace{});
    position_ += velocity_ * (left * trace.share) + trace.normal * kSkin;
    if (IsZero(trace.normal)) return;
    left *= 1 - trace.share;
    const Vec3 inward = trace.normal * Dot(velocity_, trace.normal);
    velocity_ = (velocity_ - inward) * kTangentRetention - inward * kRestitution;
    is_at_rest_ = trace.normal == kUp && Norm(velocity_) < kStopSpeed;
  }
}

bool Missile::Tick(const Level& level, std::span<const Bot> bots, Damage& damage) {
  ++ticks_;
  velocity_ +=
      (kGravity * weapon_->gravity_scale - velocity_ * (weapon_->drag * Norm(velocity_))) * kTick;
  if (weapon_->fuse > 0) {
    Bounce(level);
    if (ticks_ < std::lround(weapon_->fuse / kTick)) return true;
    Burst(level, bots, 0, damage);
    return false;
  }
  const Vec3 move = velocity_ * kTick;
  const Trace trace = level.Cast(position_, move).value_or(Trace{});
  const Vec3 start = position_;
  for (int step = 1; step <= kStepsPerTick; ++step) {
    const double share = trace.share * step / kStepsPerTick;
    const double time_left = (1 - share) * kTick;
    position_ = start + move * share + trace.normal * kSkin;
    for (const Bot& bot : bots) {
      for (const Limb& limb : kLimbs) {
        if (&bot == owner_ || GapTo(limb, bot.feet() - bot.velocity() * time_left, position_) > 0)
          continue;
        Harm(bot, weapon_->damage * limb.damage_factor, damage);
        Burst(level, bots, time_left, damage);
        return false;
      }
    }
  }
  if (IsZero(trace.normal)) return ticks_ * kTick < kLongestFlight;
  Burst(level, bots, (1 - trace.share) * kTick, damage);
  return false;
}

}  // namespace arena
