#include "core/src/solve/judge.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/collision/line.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

absl::Status StatusOf(const Problem& problem, const Found& found) {
  if (found.search != Search::kNoLeastSpeed) return problem.budget.status();
  return absl::InvalidArgumentError(
      "projectile.max_flight_time: is missing; here every later shot is slower still, so the least "
      "speed needs it");
}

Outcome OutcomeWithoutHit(const Problem& problem, Search search, bool blocked, bool rejected) {
  if (search == Search::kPointBlank) return Outcome::kPointBlank;
  if (search == Search::kCutShort || problem.budget.exhausted()) return Outcome::kNotConverged;
  if (blocked) return Outcome::kBlocked;
  return rejected ? Outcome::kOutOfLimits : Outcome::kOutOfReach;
}

}  // namespace

Judge::Judge(const Problem& problem, const Shot& shot)
    : problem_(problem),
      shot_(shot),
      model_(problem.ModelOf(shot)),
      flight_(model_, problem.launcher.Launch(shot), problem.budget, problem.accuracy) {}

Vec3 Judge::Gap(double flight_time) {
  return problem_.course.Position(shot_.launch_time + flight_time) -
         flight_.At(flight_time).position;
}

Sample Judge::ClosestApproach(double from, double until) {
  const bool rough = problem_.accuracy == Accuracy::kRough;
  // Unlike the distance, its square is smooth where the two meet.
  const auto square = [&](double time) {
    problem_.budget.Spend();
    const Vec3 gap = Gap(time);
    return Dot(gap, gap);
  };
  Sample best{from, square(from)};
  for (const Sample& dip :
       FindMinima(square, EvenKnots(from, until, rough ? 8 : 32), rough ? 1e-3 : kRounding)) {
    if (dip.value < best.value) best = dip;
  }
  return {best.x, std::sqrt(best.value)};
}

std::optional<Rejection> Judge::BrokenLimit() {
  if (const auto broken = problem_.launcher.BrokenLimit(shot_)) return broken;
  if (model_.speed_cap > 0 &&
      flight_.TopSpeed(shot_.flight_time) > model_.speed_cap * (1 + kRounding)) {
    return Rejection::kSpeedCap;
  }
  return std::nullopt;
}

std::optional<Contact> Judge::BarrelContact() {
  const double length = problem_.shooter().barrel_length;
  if (length == 0) return std::nullopt;
  const ObstacleSet& obstacles = problem_.scene.obstacles();
  const Passage launch{shot_.launch_time, problem_.ignored()};
  const auto sweep = [&](Vec3 from, Vec3 along) {
    return ContactOnLine(obstacles, from, from + along * length,
                         {.arrives = true, .launch_time = launch.time, .ignored = launch.ignored},
                         problem_.budget);
  };
  const Vec3 pivot = problem_.launcher.Pivot(shot_.launch_time);
  const auto holds_pivot = [&](const std::optional<Contact>& contact) {
    return contact &&
           std::ranges::any_of(
               obstacles.Near(pivot, 0, launch, problem_.budget), [&](const Touch& touch) {
                 return touch.obstacle_index == contact->obstacle_index && touch.distance < 0;
               });
  };
  std::optional<Contact> contact = sweep(pivot, shot_.direction);
  // From inside its own hull, what counts is what lies between the muzzle and that hull.
  if (holds_pivot(contact)) contact = sweep(flight_.launch().position, -shot_.direction);
  if (!contact || holds_pivot(contact)) return std::nullopt;
  contact->time = 0;
  contact->velocity = flight_.launch().velocity;
  return contact;
}

std::optional<Contact> Judge::Blocker() {
  if (problem_.scene.obstacles().empty()) return std::nullopt;
  const double radius = problem_.projectile.radius;
  std::optional<Contact> contact = BarrelContact();
  if (!contact)
    contact = problem_.scene.obstacles().FirstContact(flight_,
                                                      {.until = shot_.flight_time,
                                                       .radius = radius,
                                                       .arrives = true,
                                                       .launch_time = shot_.launch_time,
                                                       .ignored = problem_.ignored()},
                                                      problem_.budget);
  // A shot that already touches the target's body has hit it.
  if (contact && problem_.target_radius > 0 &&
      Distance(contact->position, problem_.course.Position(shot_.launch_time + contact->time)) <=
          problem_.target_radius + radius) {
    return std::nullopt;
  }
  return contact;
}

std::optional<Solution> Judge::Describe() {
  const Frame& frame = problem_.frame();
  const State& launch = flight_.launch();
  const State impact = flight_.At(shot_.flight_time);
  const Vec3 peak = flight_.At(flight_.PeakTime(frame.up, shot_.flight_time)).position;
  Solution solution{
      .launch_position = launch.position,
      .launch_velocity = launch.velocity,
      .aim_direction = shot_.direction,
      .yaw_degrees = problem_.launcher.WorldYawDegrees(shot_),
      .pitch_degrees = frame.PitchDegrees(shot_.direction),
      .flight_time = shot_.flight_time,
      .impact_position = impact.position,
      .impact_velocity = impact.velocity,
      .apex_height = frame.Height(peak - launch.position),
      .gravity = shot_.gravity,
      .miss_distance = Distance(impact.position, problem_.course.Position(shot_.impact_time())),
      .launch_time = shot_.launch_time,
      .launch_speed = shot_.speed,
      .speed_change = shot_.speed_change,
  };
  if (problem_.scene.planar()) {
    solution.angle_degrees = Atan2Degrees(shot_.direction.y, shot_.direction.x);
  }
  if (problem_.shooter().orientation) {
    const Angles angles = problem_.launcher.AnglesOf(shot_);
    solution.mount_yaw_degrees = angles.yaw;
    solution.mount_pitch_degrees = angles.pitch;
  }
  // Every other number goes into one of these.
  if (!std::isfinite(solution.miss_distance + solution.apex_height + solution.speed_change) ||
      !IsFinite(impact.velocity + launch.velocity)) {
    return std::nullopt;
  }
  return solution;
}

void Judge::File(const Solution& solution, Shots& shots) {
  const std::optional<Rejection> broken = BrokenLimit();
  std::optional<Contact> contact = broken ? std::nullopt : Blocker();
  if (problem_.budget.exhausted()) return;
  if (broken || contact) {
    shots.rejected_shots.push_back(
        {solution, broken.value_or(Rejection::kBlocked), std::move(contact)});
  } else {
    shots.solutions.push_back(solution);
  }
}

absl::StatusOr<Shots> JudgeAll(const Problem& problem, const Found& found) {
  Shots shots;
  shots.solutions.reserve(found.shots.size());
  for (const Shot& shot : found.shots) {
    Judge judge(problem, shot);
    if (const std::optional<Solution> solution = judge.Describe()) judge.File(*solution, shots);
  }
  if (absl::Status status = StatusOf(problem, found); !status.ok()) return status;
  const bool blocked =
      std::ranges::count(shots.rejected_shots, Rejection::kBlocked, &RejectedShot::reason) > 0;
  shots.outcome = shots.solutions.empty() ? OutcomeWithoutHit(problem, found.search, blocked,
                                                              !shots.rejected_shots.empty())
                                          : Outcome::kHit;
  return shots;
}

absl::StatusOr<Choice> Choose(const Problem& problem, const Found& found, Arc arc) {
  if (problem.constraint.preference) arc = Arc::kSoonestClear;
  Choice choice;
  bool rejected = false;
  for (size_t i = 0; i < found.shots.size(); ++i) {
    const Shot& shot = found.shots[arc == Arc::kLatest ? found.shots.size() - 1 - i : i];
    Judge judge(problem, shot);
    if (judge.BrokenLimit()) {
      rejected = true;
    } else if (const std::optional<Contact> contact = judge.Blocker(); !contact) {
      if (!problem.budget.exhausted()) choice = {Outcome::kHit, shot};
      break;
    } else {
      if (!choice.shot) choice = {.shot = shot, .obstacle_index = contact->obstacle_index};
      if (arc != Arc::kSoonestClear) break;
    }
  }
  if (absl::Status status = StatusOf(problem, found); !status.ok()) return status;
  if (choice.outcome != Outcome::kHit) {
    choice.outcome = OutcomeWithoutHit(problem, found.search, choice.shot.has_value(), rejected);
  }
  return choice;
}

}  // namespace deadeye
