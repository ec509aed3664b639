#include "deadeye/core/tactics/throws.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/src/collision/bounce/script.h"
#include "core/src/query/throws/route_search.h"
#include "core/src/query/throws/sureness.h"
#include "core/src/query/throws/thrower.h"
#include "core/src/scene/planar.h"
#include "core/src/scene/validate.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/scatter/cone.h"

namespace deadeye {
namespace {

constexpr int kUsualThrows = 3;
constexpr int kMostThrows = 16;
constexpr int kMostBounces = 1024;
// A few samples tell which routes are worth returning, and those get more.
constexpr int kSamplesToChoose = 8;
constexpr int kSamplesToReport = 96;

bool CanComeToRest(const SceneData& scene, const ThrowQuery& query) {
  const Projectile& projectile = query.projectile;
  const bool has_ground = scene.obstacles().HasStill({query.shooter.ignore});
  const FlightModel model = scene.ModelOf(projectile);
  const bool floats = IsZero(model.steady());
  if (!projectile.bounce || (!floats && !has_ground)) return false;
  if (model.law.decay() > 0) return true;
  const Bounce& given = *projectile.bounce;
  const bounce::Script script = bounce::ScriptOf(given);
  const bool rubs = given.friction > 0 && (projectile.radius == 0 || given.rolling_resistance > 0);
  const bool slows = script.tangent_retention.value_or(1) < 1 || rubs;
  if (!has_ground) return false;
  if (script.stop_speed > 0) return script.restitution < 1 || slows;
  return !floats && slows && script.restitution < 1;
}

void ValidateArrival(const SceneData& scene, const ThrowQuery& query, Validator& check) {
  const Projectile& projectile = query.projectile;
  const std::optional<double> fuse =
      projectile.bounce ? projectile.bounce->fuse_time : std::nullopt;
  if (query.arrival == Arrival::kAtFuse) {
    if (!fuse) {
      check.Fail("arrival", "is ARRIVAL_AT_FUSE, but projectile.bounce.fuse_time is missing");
    } else if (projectile.max_flight_time && *projectile.max_flight_time < *fuse) {
      check.Fail("arrival",
                 "is ARRIVAL_AT_FUSE, but projectile.max_flight_time ends it before that");
    }
  } else if (query.arrival == Arrival::kAtRest && !CanComeToRest(scene, query)) {
    check.Fail("arrival",
               "is ARRIVAL_AT_REST, but the ball never stops; it needs a projectile.bounce, and "
               "under gravity an obstacle that stands still. It must lose speed, by "
               "linear_damping, or by a restitution under 1 with friction and rolling_resistance, "
               "a tangent_retention or a stop_speed");
  }
  if (query.min_bounces > 0 && (!projectile.bounce || scene.obstacles().empty())) {
    check.FailValue("min_bounces", query.min_bounces,
                    "0 without projectile.bounce and world.obstacles");
  }
}

void Validate(const SceneData& scene, const ThrowQuery& query, const Constraint& constraint,
              Validator& check) {
  const Projectile& projectile = query.projectile;
  ValidateFlight(scene, projectile, check);
  if (!constraint.leaves_aim_free()) {
    const bool has_mode = *constraint.field != '\0';
    check.Fail(has_mode ? constraint.field : "projectile.launch",
               absl::StrCat(has_mode ? "is set" : "is missing",
                            "; a throw takes projectile.speed, speed_range or least_speed"));
  }
  constraint.Validate(scene, projectile, check);
  if (projectile.whole_ticks) check.Warn("projectile.whole_ticks", "has no effect on a throw");
  ValidateShooter(scene, query.shooter, check);
  ValidateTarget(scene, "target", query.target, check);
  check.Known("arrival", query.arrival, Arrival::kAtRest);
  check.NonNegative("radius", query.radius);
  if (query.radius == 0 && query.target.radius == 0) {
    check.FailValue("radius", 0, "above 0, unless target.radius is");
  }
  check.Within("min_bounces", query.min_bounces, 0, kMostBounces);
  if (query.max_bounces && *query.max_bounces < query.min_bounces) {
    check.FailValue("max_bounces", *query.max_bounces, "at least min_bounces");
  }
  check.Within("aim_error_degrees", query.aim_error_degrees, 0, kMostAimErrorDegrees);
  check.Within("max_throws", query.max_throws, 0, kMostThrows);
  if (!check.ok()) return;
  ValidateArrival(scene, query, check);
  WarnOfIdleBounce(scene, projectile, check);
  const FlightModel model = scene.ModelOf(projectile);
  if (constraint.preference == Preference::kLeastSpeed && constraint.speeds.slowest == 0 &&
      IsZero(model.steady()) && model.law.decay() == 0 && !MaxFlightTime(projectile)) {
    check.Fail("projectile.max_flight_time",
               "is missing; here every later throw is slower still, so the least speed needs it");
  }
}

// The surest first.
std::vector<Throw> Rank(const Thrower& thrower, const std::vector<Attempt>& arrivals, int wanted) {
  struct Route {
    Attempt attempt;
    Tally tally;
    double share = 1;
  };
  std::vector<Route> routes;
  routes.reserve(arrivals.size());
  for (const Attempt& attempt : arrivals) routes.push_back({attempt, {thrower, attempt.shot}});
  const bool slowest = thrower.problem().constraint.preference == Preference::kLeastSpeed;
  const auto sort = [&](int samples) {
    for (Route& route : routes) {
      if (thrower.query().aim_error_degrees == 0) break;
      route.share = route.tally.Share(samples);
    }
    std::ranges::stable_sort(routes, {}, [&](const Route& route) {
      const Shot& shot = route.attempt.shot;
      return std::tuple(-route.share, slowest ? shot.speed : shot.impact_time());
    });
  };
  if (std::ssize(routes) > wanted) {
    sort(kSamplesToChoose);
    routes.erase(routes.begin() + wanted, routes.end());
  }
  sort(kSamplesToReport);
  std::vector<Throw> throws;
  for (const Route& route : routes) {
    if (std::optional<Throw> full = thrower.Describe(route.attempt)) {
      throws.emplace_back(*std::move(full)).success_share = route.share;
    }
  }
  return throws;
}

ThrowResult Answer(const SceneData& scene, const ThrowQuery& query, const Constraint& constraint,
                   Budget& budget) {
  const FlightModel model = scene.ModelOf(query.projectile);
  const Course course(query.target, scene.frame());
  const Launcher launcher(scene, query.shooter, course.Position(0) - query.shooter.position);
  const Problem problem{scene,    query.projectile, constraint,          model,
                        launcher, course,           query.target.radius, budget};
  const Thrower thrower(problem, query);
  const int wanted = query.max_throws > 0 ? query.max_throws : kUsualThrows;
  const Routes routes = FindRoutes(thrower, wanted);

  ThrowResult result{.throws = Rank(thrower, routes.arrivals, wanted)};
  if (!result.throws.empty()) {
    result.outcome = Outcome::kHit;
  } else if (!routes.could_aim || !routes.arrivals.empty()) {
    result.outcome = Outcome::kOutOfLimits;
  } else if (routes.nearest) {
    result.nearest = thrower.Describe(*routes.nearest);
  }
  if (result.nearest) {
    result.nearest->success_share = Tally(thrower, routes.nearest->shot).Share(kSamplesToReport);
  }
  return result;
}

}  // namespace

absl::StatusOr<ThrowResult> ComputeThrow(const Scene& scene, const ThrowQuery& query,
                                         Budget* budget) {
  const SceneData& data = scene.data();
  Validator check = data.NewValidator();
  const auto constraint = Constraint::Of(query.projectile.launch);
  Validate(data, query, *constraint, check);
  if (!check.ok()) return check.status();

  std::optional<ThrowQuery> flat;
  if (check.saw_noise()) {
    Flatten(flat.emplace(query).projectile);
    Flatten(flat->shooter);
    Flatten(flat->target);
  }
  Budget own_budget;
  Budget& work = budget != nullptr ? *budget : own_budget;
  ThrowResult result = Answer(data, flat ? *flat : query, *constraint, work);
  if (!work.status().ok()) return work.status();
  if (query.arrival == Arrival::kAtRest && result.outcome == Outcome::kMiss && !result.nearest) {
    check.Warn("arrival", "is ARRIVAL_AT_REST, but no throw that was tried came to rest");
  }
  result.physics = data.PhysicsOf(query.projectile);
  result.warnings = std::move(check.warnings());
  return result;
}

}  // namespace deadeye
