// Players who dodge, and a game that judges rockets at them. It shares no code with the core.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "deadeye/core/deadeye.h"
#include "tests/core/support/dice.h"

namespace deadeye::game {

inline constexpr double kBodyRadius = 0.5;
inline constexpr double kRocketSpeed = 28;

// It runs across the X axis, and changes what it does after a random time.
struct Style {
  enum Change { kReverse, kStopAndGo, kAnyWay, kNever };

  double speed = 0;
  Change change = kReverse;
  double shortest = 1;
  double longest = 1;
  double acceleration = 1e9;
  double turn_rate = 0;   // In radians a second.
  double jump_speed = 0;  // It jumps again soon after it lands.
};

// Where a player is, from time 0 on.
class Run {
 public:
  Run(const Style& style, double duration, Dice& dice) {
    Vec3 position;
    Vec3 velocity;
    Vec3 wish{0, 0, style.speed};
    double next_change = 0;
    double next_jump = 0;
    double rise = 0;
    bool is_stopped = false;
    for (int step = 0; step * kStep < duration; ++step) {
      const double time = step * kStep;
      positions_.push_back(position);
      if (time >= next_change && style.change != Style::kNever) {
        next_change += dice.Between(style.shortest, style.longest);
        if (style.change == Style::kReverse) wish = -wish;
        if (style.change == Style::kAnyWay) wish = UnitOr(dice.InBox(1, 0), {}) * style.speed;
        is_stopped = style.change == Style::kStopAndGo && !is_stopped;
      }
      wish = UnitOr(wish + Cross({0, 1, 0}, wish) * (style.turn_rate * kStep), {}) * style.speed;
      const Vec3 change = (is_stopped ? Vec3{} : wish) - velocity;
      velocity += UnitOr(change, {}) * std::min(Norm(change), style.acceleration * kStep);
      if (position.y == 0 && time >= next_jump) {
        rise = style.jump_speed;
        next_jump = time + 2 * rise / kGravity + dice.Between(0, 0.15);
      }
      rise -= kGravity * kStep;
      position += (velocity + Vec3{0, rise, 0}) * kStep;
      position.y = std::max(position.y, 0.0);
    }
  }

  Vec3 At(double time) const {
    const auto step = static_cast<size_t>(time / kStep);
    return Lerp(positions_.at(step), positions_.at(step + 1),
                time / kStep - static_cast<double>(step));
  }

  // Twenty a second, the last at `now`.
  std::vector<TimedPosition> Snapshots(double now, int count, double noise, Dice& dice) const {
    std::vector<TimedPosition> seen;
    for (int i = 1 - count; i <= 0; ++i) {
      const Vec3 error{dice.Gaussian(), dice.Gaussian(), dice.Gaussian()};
      seen.push_back({i / 20.0, At(now + i / 20.0) + error * noise});
    }
    return seen;
  }

  // Whether a rocket that flies straight from `now` strikes within three seconds.
  bool IsHit(double now, Vec3 muzzle, Vec3 velocity) const {
    const auto gap = [&](int step) {
      return muzzle + velocity * (step * kStep) - At(now + step * kStep);
    };
    for (int step = 0; step * kStep < 3; ++step) {
      const Vec3 from = gap(step);
      const Vec3 move = gap(step + 1) - from;
      const double share = std::clamp(-Dot(from, move) / Dot(move, move), 0.0, 1.0);
      if (Norm(from + move * share) <= kBodyRadius) return true;
    }
    return false;
  }

 private:
  static constexpr double kStep = 1.0 / 120;
  static constexpr double kGravity = 20;

  std::vector<Vec3> positions_;
};

// The textbook's lead, for a straight shot at a steady velocity.
inline Vec3 Lead(Vec3 gap, Vec3 velocity) {
  double time = 0;
  for (int i = 0; i < 30; ++i) time = Norm(gap + velocity * time) / kRocketSpeed;
  return UnitOr(gap + velocity * time, {}) * kRocketSpeed;
}

struct Duel {
  struct Shot {
    double chance = 0;
    bool hit = false;
  };

  std::vector<Shot> shots;
  int hits = 0;
  // Of the exact lead, half of it, none, and the last second's mean. Each knows the true motion.
  std::array<int, 4> simple_hits{};

  int best_simple() const { return std::ranges::max(simple_hits); }
};

struct Sight {
  int snapshots = 1000;
  double noise = 0;
  bool tells_noise = true;
};

inline Duel Fight(const Style& style, double range, const Sight& sight, int shots, Dice& dice) {
  constexpr double kBetweenShots = 1.37;
  const Scene scene = Scene::Create({.gravity = Vec3{}}).value();
  const double first = sight.snapshots / 20.0 + 1;
  const Run run(style, first + shots * kBetweenShots + 4, dice);
  Duel duel;
  for (int i = 0; i < shots; ++i) {
    const double now = first + i * kBetweenShots;
    const Vec3 position = run.At(now);
    const Vec3 muzzle{position.x - range, 0, position.z};
    const Body enemy{.target = {.radius = kBodyRadius},
                     .observations = run.Snapshots(now, sight.snapshots, sight.noise, dice),
                     .observation_noise = sight.tells_noise ? sight.noise : 0};
    const BestShotResult best =
        ComputeBestShot(scene, {.projectile = {.launch = FixedSpeed{kRocketSpeed}},
                                .shooter = {.position = muzzle},
                                .enemies = {enemy},
                                .seed = static_cast<uint64_t>(i)})
            .value();
    const bool hit = best.solution && run.IsHit(now, muzzle, best.solution->launch_velocity);
    duel.shots.push_back({best.hit_chance, hit});
    duel.hits += hit ? 1 : 0;
    const Vec3 velocity = (position - run.At(now - 0.001)) / 0.001;
    const std::array guesses{velocity, velocity / 2, Vec3{}, position - run.At(now - 1)};
    for (size_t k = 0; k < guesses.size(); ++k) {
      duel.simple_hits[k] += run.IsHit(now, muzzle, Lead(position - muzzle, guesses[k])) ? 1 : 0;
    }
  }
  return duel;
}

}  // namespace deadeye::game
