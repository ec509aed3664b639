#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

// A piece of a body, placed from the body's position.
struct Part {
  std::string name;
  std::variant<std::monostate, Sphere, Capsule, Box> shape;
  std::optional<double> value;  // The damage of a direct hit. Unset: 1.
};

// One thing that a body may do.
struct Future {
  double weight = 0;  // Above 0.
  Target target;      // With no position, it starts from the body's.
};

// Running to and fro along a line, with a random time between reversals.
struct Strafe {
  double speed = 0;
  double min_turn_time = 0;
  double max_turn_time = 0;
  std::optional<Vec3> axis;  // Unset: along its velocity, or else across the line of sight.
};

// Give at most one of `futures`, `strafe` and `observations`. With none, its future is certain.
struct Body {
  std::string name;
  Target target;  // With no parts, it is a ball of this radius.
  std::vector<Part> parts;
  std::vector<Future> futures;
  std::optional<Strafe> strafe;
  std::vector<TimedPosition> observations;  // In order, at times up to 0.
  double observation_noise = 0;             // Along each axis. 0: it is estimated.
  bool collides = false;                    // Walls stop it.
};

// Its damage falls off evenly with the distance to a body's surface. Cover stops it.
struct Blast {
  double radius = 0;
  double damage = 0;
  double edge_damage = 0;
};

struct BestShotQuery {
  Projectile projectile;
  Shooter shooter;
  std::vector<Body> enemies;
  std::vector<Body> allies;  // The shooter's own body too.
  std::optional<Blast> blast;
  double aim_error_degrees = 0;  // The standard deviation along each of two axes.
  uint64_t seed = 0;
};

// What a shot does to one body.
struct BodyResult {
  std::string name;
  double hit_chance = 0;
  double expected_damage = 0;
  std::string part;  // The one most likely struck.
  std::optional<int> part_index;
  Vec3 position;  // Now: as given, or estimated.
  Vec3 velocity;
  std::vector<Vec3> likely_positions;  // At the impact time, each as likely as the others.
};

struct BestShotResult {
  Outcome outcome = Outcome::kOutOfReach;
  std::optional<Solution> solution;  // With kHit; with kUnsafe, the least harmful shot.
  std::optional<Vec3> aim_point;
  double hit_chance = 0;  // Of a direct hit on any enemy.
  double expected_damage = 0;
  double ally_damage = 0;
  std::vector<BodyResult> enemies;
  std::vector<BodyResult> allies;
  Physics physics;
  std::vector<std::string> warnings;
};

// The shot whose expected damage to enemies, less that to allies, is greatest.
absl::StatusOr<BestShotResult> ComputeBestShot(const Scene& scene, const BestShotQuery& query,
                                               Budget* budget = nullptr);

}  // namespace deadeye
