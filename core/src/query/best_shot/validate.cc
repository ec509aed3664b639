#include "core/src/query/best_shot/validate.h"

#include <variant>

#include "absl/strings/str_cat.h"
#include "core/src/math/overloaded.h"
#include "core/src/scene/planar.h"
#include "core/src/scene/validate.h"
#include "core/src/solve/scatter/cone.h"

namespace deadeye {
namespace {

constexpr size_t kMostParts = 32;
constexpr size_t kMostFutures = 256;

bool HasAtMost(const Path& path, size_t count, size_t most, Validator& check) {
  if (count > most)
    check.Fail(path, absl::StrCat("has ", count, " items; must have at most ", most));
  return count <= most;
}

void ValidateParts(const Path& parts, const Body& body, Validator& check) {
  if (!HasAtMost(parts, body.parts.size(), kMostParts, check)) return;
  for (size_t i = 0; i < body.parts.size(); ++i) {
    const Path part = parts[i];
    std::visit(Overloaded{[&](std::monostate) {
                            check.Fail(part.Dot("shape"),
                                       "is missing; set one of sphere, capsule and box");
                          },
                          [&](const auto& shape) { ValidateShape(part, shape, check); }},
               body.parts[i].shape);
    check.NonNegative(part.Dot("value"), body.parts[i].value.value_or(1));
  }
}

void ValidateFutures(const SceneData& scene, const Path& futures, const Body& body,
                     Validator& check) {
  if (!HasAtMost(futures, body.futures.size(), kMostFutures, check)) return;
  for (size_t i = 0; i < body.futures.size(); ++i) {
    const auto& [weight, target] = body.futures[i];
    const Path future = futures[i];
    const Path path = future.Dot("target");
    check.Positive(future.Dot("weight"), weight);
    ValidateTarget(scene, path, target, check);
    if (target.radius > 0 && target.radius != body.target.radius) {
      check.Warn(path.Dot("radius"), "has no effect: the body keeps its own");
    }
  }
}

void ValidateStrafe(const Path& path, const Strafe& strafe, Validator& check) {
  check.Positive(path.Dot("speed"), strafe.speed);
  check.Positive(path.Dot("max_turn_time"), strafe.max_turn_time);
  check.Within(path.Dot("min_turn_time"), strafe.min_turn_time, 0, strafe.max_turn_time);
  if (strafe.axis) check.Direction(path.Dot("axis"), *strafe.axis);
}

void ValidateObservations(const Path& observations, const Body& body, Validator& check) {
  // Closer than this, two positions would give a velocity that overflows.
  constexpr double kLeastInterval = 1e-12;
  for (size_t i = 0; i < body.observations.size() && check.ok(); ++i) {
    const auto& [time, position] = body.observations[i];
    const Path seen = observations[i];
    check.Within(seen.Dot("time"), time, -kMaxMagnitude, 0);
    check.Vector(seen.Dot("position"), position);
    if (i > 0 && time - body.observations[i - 1].time < kLeastInterval) {
      check.FailValue(seen.Dot("time"), time, "later than the observation before");
    }
  }
}

void ValidateBody(const SceneData& scene, const Path& path, const Body& body, Validator& check) {
  const Path target = path.Dot("target");
  ValidateTarget(scene, target, body.target, check);
  ValidateParts(path.Dot("parts"), body, check);
  ValidateFutures(scene, path.Dot("futures"), body, check);
  if (body.strafe) ValidateStrafe(path.Dot("strafe"), *body.strafe, check);
  ValidateObservations(path.Dot("observations"), body, check);
  check.NonNegative(path.Dot("observation_noise"), body.observation_noise);

  const bool observed = !body.observations.empty();
  if (observed ? body.strafe || !body.futures.empty() : body.strafe && !body.futures.empty()) {
    check.Fail(
        path.Dot(observed ? "observations" : "strafe"),
        absl::StrCat("is set beside ", body.futures.empty() ? "strafe" : "futures", "; give one"));
  }
  if (!observed && body.observation_noise > 0) {
    check.Warn(path.Dot("observation_noise"), "has no effect without observations");
  }
  if (body.observations.size() > 1 && IsZero(body.target.position) &&
      body.observations.front().time > 2 * body.observations.back().time) {
    check.Warn(path.Dot("observations"),
               "are older than they are long; hit_chance trusts that it has carried on since");
  }
  if (!body.parts.empty() && body.target.radius > 0) {
    check.Warn(target.Dot("radius"), "has no effect beside parts");
  }
  if (body.collides && scene.obstacles().empty()) {
    check.Warn(path.Dot("collides"), "has no effect without world.obstacles");
  }
}

void Flatten(Body& body) {
  Flatten(body.target);
  for (Future& future : body.futures) Flatten(future.target);
  for (TimedPosition& seen : body.observations) seen.position.z = 0;
  if (body.strafe && body.strafe->axis) body.strafe->axis->z = 0;
  for (Part& part : body.parts) {
    std::visit(Overloaded{[](std::monostate) {},
                          [](Capsule& capsule) { capsule.start.z = capsule.end.z = 0; },
                          [](auto& shape) { shape.center.z = 0; }},
               part.shape);
  }
}

}  // namespace

void ValidateBestShot(const SceneData& scene, const BestShotQuery& query, Validator& check) {
  if (query.projectile.bounce) {
    check.Fail("projectile.bounce",
               "is set; a best shot stops at the first thing that it hits: call ComputeThrow");
  }
  ValidateFlight(scene, query.projectile, check);
  ValidateShooter(scene, query.shooter, check);
  const Path enemies = "enemies";
  const Path allies = "allies";
  if (query.enemies.empty()) check.Fail(enemies, "is empty; must have at least one");
  for (size_t i = 0; i < query.enemies.size(); ++i) {
    ValidateBody(scene, enemies[i], query.enemies[i], check);
  }
  for (size_t i = 0; i < query.allies.size(); ++i) {
    ValidateBody(scene, allies[i], query.allies[i], check);
  }
  if (query.blast) {
    check.Positive("blast.radius", query.blast->radius);
    check.NonNegative("blast.damage", query.blast->damage);
    check.NonNegative("blast.edge_damage", query.blast->edge_damage);
    if (query.blast->damage == 0 && query.blast->edge_damage == 0) {
      check.Warn("blast", "has no effect without damage");
    }
  }
  check.Within("aim_error_degrees", query.aim_error_degrees, 0, kMostAimErrorDegrees);
}

void Flatten(BestShotQuery& query) {
  Flatten(query.projectile);
  Flatten(query.shooter);
  for (Body& body : query.enemies) Flatten(body);
  for (Body& body : query.allies) Flatten(body);
}

}  // namespace deadeye
