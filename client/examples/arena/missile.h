// The game flies its shots and judges their hits, with no help from Deadeye.
#pragma once

#include <array>
#include <span>

#include "client/examples/arena/bot.h"

namespace arena {

struct Weapon {
  const char* name;
  double speed;  // A grenade may be thrown more gently.
  double range;
  double gravity_scale = 1;
  double drag = 0;
  double damage = 0;  // Of a direct hit on the trunk.
  double blast_radius = 0;
  double blast_damage = 0;
  double fuse = 0;  // With one, it bounces, and passes through bodies.
};
inline constexpr std::array<Weapon, 3> kWeapons{{
    {.name = "bow", .speed = 40, .range = 35, .drag = 0.005, .damage = 50},
    {.name = "rocket",
     .speed = 25,
     .range = 35,
     .gravity_scale = 0,
     .damage = 40,
     .blast_radius = 3,
     .blast_damage = 60},
    {.name = "grenade", .speed = 16, .range = 20, .blast_radius = 4, .blast_damage = 80, .fuse = 2},
}};
inline constexpr double kRestitution = 0.4;
inline constexpr double kTangentRetention = 0.6;
inline constexpr double kStopSpeed = 0.5;
inline constexpr double kAimErrorDegrees = 0.3;

struct Damage {
  double to_enemies = 0;
  double to_own_team = 0;
};

class Missile {
 public:
  Missile(const Weapon& weapon, const Bot& owner, Vec3 velocity)
      : weapon_(&weapon), owner_(&owner), position_(owner.eye()), velocity_(velocity) {}

  // The bots have made this tick's move. Returns whether it flies on.
  bool Tick(const Level& level, std::span<const Bot> bots, Damage& damage);

  const Weapon& weapon() const { return *weapon_; }

 private:
  void Bounce(const Level& level);
  void Harm(const Bot& bot, double amount, Damage& damage) const;
  void Burst(const Level& level, std::span<const Bot> bots, double time_left, Damage& damage) const;

  const Weapon* weapon_;
  const Bot* owner_;
  Vec3 position_;
  Vec3 velocity_;
  int ticks_ = 0;
  bool is_at_rest_ = false;
};

}  // namespace arena
