#include "core/src/query/intercept/advice.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "core/src/collision/walkable_area.h"
#include "core/src/math/constants.h"
#include "core/src/query/intercept/timing.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

constexpr double kDefaultSpeedTolerance = 0.1;
constexpr double kDefaultTurnToleranceDegrees = 10;

void ValidateDodge(const Dodge& dodge, Validator& check) {
  const Path path = "advice.dodge";
  if (dodge.acceleration) check.Positive(path.Dot("acceleration"), *dodge.acceleration);
  if (dodge.speed) check.Positive(path.Dot("speed"), *dodge.speed);
  check.NonNegative(path.Dot("reaction_time"), dodge.reaction_time);
  if (!dodge.acceleration && !dodge.speed) check.Fail(path, "needs an acceleration or a speed");
}

bool IsAlly(const AdviceOptions& options, const std::string& name) {
  return std::ranges::find(options.allies, name) != options.allies.end();
}

double HitRadius(const Problem& problem, const AdviceOptions& options) {
  return problem.target_radius + options.blast_radius.value_or(problem.projectile.radius);
}

std::optional<HoldReason> SpeedingUp(const Frame& frame, const Target& target,
                                     const AdviceOptions& options) {
  if (!target.max_speed) return std::nullopt;
  if (target.floor_height && frame.IsVertical(target.acceleration)) return std::nullopt;
  const auto paced = [&](Vec3 v) { return target.floor_height ? frame.Ground(v) : v; };
  const Vec3 velocity = paced(target.velocity);
  const double speed = Norm(velocity);
  const double rate = Norm(paced(target.acceleration));
  const double top =
      *target.max_speed * (1 - options.speed_tolerance.value_or(kDefaultSpeedTolerance));
  if (rate == 0 || speed >= top) return std::nullopt;
  const double along = Dot(velocity, paced(target.acceleration) / rate);
  const double wait = (std::sqrt(along * along + (top - speed) * (top + speed)) - along) / rate;
  HoldReason reason{Reason::kSpeedingUp, speed, top};
  if (wait <= kMaxMagnitude) reason.wait_time = wait;
  return reason;
}

// Follows the heading over the ground through each corner and each leg, up to `until`.
std::optional<HoldReason> Turning(const Problem& problem, const AdviceOptions& options,
                                  double until) {
  const Frame& frame = problem.frame();
  const std::span<const Course::Leg> legs = problem.course.legs();
  HoldReason reason{Reason::kTurning, 0,
                    options.turn_tolerance_degrees.value_or(kDefaultTurnToleranceDegrees)};
  std::optional<double> heading;
  double turned = 0;
  double over_at = 0;
  const auto turn = [&](double degrees, double ends) {
    if (std::abs(degrees) < 1e-9) return;
    turned += degrees;
    reason.value = std::max(reason.value, std::abs(turned));
    over_at = ends;
  };
  // At a stop, rounding may leave a velocity that points anywhere.
  const auto head = [&](Vec3 velocity, double scale, double ends) {
    if (Norm(frame.Ground(velocity)) <= 1e-9 * scale) return;
    if (heading) turn(TurnDegrees(*heading, frame.YawDegrees(velocity)), ends);
    heading = frame.YawDegrees(velocity);
  };
  for (size_t i = 0; i < legs.size() && legs[i].start < until; ++i) {
    const Course::Leg& leg = legs[i];
    const double end = i + 1 < legs.size() ? legs[i + 1].start : kNever;
    const double span = std::min(end, until) - leg.start;
    const double scale = Norm(leg.velocity) + Norm(leg.acceleration) * span;
    const Vec3 last_velocity = leg.velocity + leg.acceleration * span;
    head(leg.velocity, scale, leg.start);
    head(last_velocity, scale, end);
    if (heading && Norm(frame.Ground(leg.velocity)) + Norm(frame.Ground(last_velocity)) > 0) {
      const double steady = problem.course.turn_rate() / kRadiansPerDegree * span;
      turn(steady, problem.course.RestTime().value_or(kNever));
      *heading += steady;
    }
  }
  if (reason.value <= reason.threshold) return std::nullopt;
  if (over_at <= kMaxMagnitude) {
    reason.wait_time = over_at;
    reason.point = problem.course.Position(over_at);
  }
  return reason;
}

std::optional<HoldReason> LeavesArea(const Problem& problem, const AdviceOptions& options,
                                     double until) {
  if (options.walkable_area.empty()) return std::nullopt;
  const std::optional<double> exit = WalkableArea(options.walkable_area, problem.frame())
                                         .ExitTime(problem.course, until, problem.budget);
  if (!exit) return std::nullopt;
  // At the edge it must turn; one that is outside already gives no sign of when it will.
  return HoldReason{Reason::kLeavesWalkableArea, *exit, until, *exit > 0 ? exit : std::nullopt,
                    problem.course.Position(*exit)};
}

std::optional<HoldReason> CanDodge(const Problem& problem, const AdviceOptions& options,
                                   const Solution& shot) {
  if (!options.dodge) return std::nullopt;
  const auto [acceleration, speed, reaction_time] = *options.dodge;
  const double time = std::max(0.0, shot.flight_time - reaction_time);
  const double ramp = !acceleration ? 0 : !speed ? time : std::min(time, *speed / *acceleration);
  const double distance =
      acceleration.value_or(0) * ramp * ramp / 2 + speed.value_or(0) * (time - ramp);
  if (distance <= HitRadius(problem, options)) return std::nullopt;
  return HoldReason{Reason::kCanDodge, distance, HitRadius(problem, options), std::nullopt,
                    shot.impact_position};
}

// One reason for each obstacle that stops a shot, or else one for having no shot at all.
void AddLackOfShot(const Problem& problem, const AdviceOptions& options, const Shots& shots,
                   std::optional<double> wait, std::vector<HoldReason>& reasons) {
  std::set<int> seen;
  for (const auto& [solution, rejection, contact] : shots.rejected_shots) {
    if (!contact || !seen.insert(contact->obstacle_index).second) continue;
    reasons.push_back(
        {IsAlly(options, contact->obstacle_name) ? Reason::kAllyInTheWay : Reason::kBlocked,
         contact->time, solution.flight_time, wait, contact->point, contact->obstacle_name});
  }
  if (seen.empty()) {
    reasons.push_back({Reason::kNoShot, shots.nearest ? shots.nearest->miss_distance : 0,
                       HitRadius(problem, options), wait});
  }
}

void AddAlliesInBlast(const Problem& problem, const AdviceOptions& options, const Solution& shot,
                      std::vector<HoldReason>& reasons) {
  const ObstacleSet& obstacles = problem.scene.obstacles();
  if (!options.blast_radius || options.allies.empty() || obstacles.empty()) return;
  std::set<int> seen;
  // A body that the shot passes through is still hurt by its blast.
  const Passage burst{shot.launch_time + shot.flight_time};
  for (const Touch& touch :
       obstacles.Near(shot.impact_position, *options.blast_radius, burst, problem.budget)) {
    const std::string& name = obstacles.name(touch.obstacle_index);
    if (!seen.insert(touch.obstacle_index).second || !IsAlly(options, name)) continue;
    reasons.push_back({Reason::kAllyInTheWay, shot.flight_time, shot.flight_time, std::nullopt,
                       shot.impact_position - touch.normal * touch.distance, name});
  }
}

// The shot that the advice is about. With none to fire, the one that comes nearest to it tells what
// else is against a shot. Failing that, a straight flight to where the target is now does.
std::optional<Solution> ShotToJudge(const Problem& problem, const Shots& shots) {
  if (const Solution* meant = shots.Meant()) return *meant;
  if (!shots.rejected_shots.empty()) return shots.rejected_shots[0].solution;
  if (shots.nearest) return shots.nearest;
  const double distance = Norm(problem.Gap(problem.delay(), problem.delay()));
  const double time = distance / problem.constraint.OwnSpeed(problem, distance);
  if (!(time <= kMaxMagnitude)) return std::nullopt;
  return Solution{.flight_time = time,
                  .impact_position = problem.course.Position(problem.delay() + time),
                  .launch_time = problem.delay()};
}

std::optional<double> LongestWait(const std::vector<HoldReason>& reasons) {
  double longest = 0;
  for (const HoldReason& reason : reasons) {
    if (!reason.wait_time) return std::nullopt;
    longest = std::max(longest, *reason.wait_time);
  }
  return longest;
}

}  // namespace

void ValidateAdvice(const SceneData& scene, const AdviceOptions& options, const Target& target,
                    Validator& check) {
  const Path path = "advice";
  if (options.speed_tolerance) {
    check.Within(path.Dot("speed_tolerance"), *options.speed_tolerance, 0, 1);
    if (!target.max_speed) {
      check.Warn(path.Dot("speed_tolerance"), "has no effect without target.max_speed");
    }
  }
  if (options.turn_tolerance_degrees) {
    check.NonNegative(path.Dot("turn_tolerance_degrees"), *options.turn_tolerance_degrees);
  }
  if (options.dodge) ValidateDodge(*options.dodge, check);
  if (options.blast_radius) {
    check.NonNegative(path.Dot("blast_radius"), *options.blast_radius);
    if (!options.dodge && options.allies.empty()) {
      check.Warn(path.Dot("blast_radius"), "has no effect without advice.dodge or advice.allies");
    }
  }
  scene.obstacles().CheckNames(path.Dot("allies"), options.allies, check);
  ValidatePolygons(path.Dot("walkable_area"), options.walkable_area, scene.frame(), check);
}

absl::StatusOr<Advice> Advise(const Problem& problem, const InterceptQuery& query,
                              const AimResult& shots) {
  const Target& target = query.target;
  const AdviceOptions& options = query.advice.value();
  Advice advice;
  if (shots.outcome == Outcome::kPointBlank) return advice;  // It cannot miss.
  const auto add = [&](std::optional<HoldReason> reason) {
    if (reason) advice.reasons.push_back(*std::move(reason));
  };
  // An approximate method's failure says nothing of the scene.
  const bool may_pass =
      !query.trigger && shots.outcome != Outcome::kMiss && shots.outcome != Outcome::kNotConverged;
  if (shots.solutions.empty()) {
    AddLackOfShot(problem, options, shots,
                  may_pass ? WaitForShot(problem, shots.rejected_shots) : std::nullopt,
                  advice.reasons);
  } else if (query.trigger && shots.firing_windows[0].opens > problem.delay()) {
    const double opens = shots.firing_windows[0].opens;
    add(HoldReason{Reason::kNoShot, opens, problem.delay(), opens - problem.delay()});
  }
  // An open window is reason enough to fire, but for the doubts that the caller has named.
  if (!query.trigger || options.speed_tolerance) add(SpeedingUp(problem.frame(), target, options));

  if (const std::optional<Solution> shot = ShotToJudge(problem, shots)) {
    const double impact_time = shot->launch_time + shot->flight_time;
    problem.budget.NextShot();
    if (!query.trigger || options.turn_tolerance_degrees)
      add(Turning(problem, options, impact_time));
    add(LeavesArea(problem, options, impact_time));
    add(CanDodge(problem, options, *shot));
    if (!shots.solutions.empty()) AddAlliesInBlast(problem, options, *shot, advice.reasons);
    if (problem.budget.exhausted() && problem.budget.status().ok()) {
      return absl::ResourceExhaustedError(
          "advice.walkable_area: takes too much work to follow this course over; send fewer "
          "polygons, or set projectile.max_flight_time");
    }
  }
  if (const auto goal = target.path && !query.trigger ? FindGoalShot(problem) : std::nullopt) {
    const double arrival = *problem.course.RestTime();
    advice.goal_shot = goal->solution;
    if (goal->wait > 0) {
      add(HoldReason{Reason::kGoalKnown, arrival, arrival - goal->wait, goal->wait,
                     problem.course.Position(arrival)});
    }
  }
  if (!problem.budget.status().ok()) return problem.budget.status();

  std::ranges::stable_sort(advice.reasons, {}, &HoldReason::reason);
  advice.verdict = advice.reasons.empty() ? Verdict::kShoot : Verdict::kHold;
  advice.wait_time = LongestWait(advice.reasons);
  return advice;
}

}  // namespace deadeye
