#include "core/src/solve/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "core/src/math/overloaded.h"
#include "core/src/solve/fixed_modes.h"
#include "core/src/solve/free_modes.h"
#include "core/src/solve/heights.h"
#include "core/src/solve/turret.h"

namespace deadeye {
namespace {

// The shot that arrives on the nearest tick, or on the tick to its other side if only that one is
// usable.
std::optional<Shot> OnWholeTick(const Problem& problem, const Shot& shot) {
  const double step = problem.model.law.time_step();
  const double ticks = shot.flight_time / step;
  const double nearest = std::max(1.0, std::round(ticks));
  const auto* range = std::get_if<SpeedRange>(&problem.projectile.launch);
  ShotFamily family(problem, shot.launch_time,
                    {.fastest = 2 * shot.speed + NaturalSpeed(problem, shot.launch_time)});
  std::optional<Shot> fallback;
  for (const double tick : {nearest, nearest + (ticks < nearest ? -1 : 1)}) {
    if (tick < 1 || tick * step > problem.max_flight_time() * (1 + 1e-15)) continue;
    Member member = MemberOfMode(family, tick * step);
    if (!member.hits) continue;
    member.speed_change = member.speed - shot.speed;
    const bool in_range =
        !range || (member.speed >= range->min_speed && member.speed <= range->max_speed);
    if (in_range && !BrokenLimit(problem, member) && !Blocker(problem, member)) return member;
    if (!fallback) fallback = member;
  }
  return fallback;
}

Found ShotsLaunchedAt(const Problem& problem, double launch_time) {
  if (IsPointBlank(problem, launch_time)) return {.search = Search::kPointBlank};
  Found found = std::visit(
      Overloaded{[](std::monostate) { return Found{}; },
                 [&](const auto& mode) { return ShotsOfMode(problem, launch_time, mode); }},
      problem.projectile.launch);
  // A wide simulation is costly, so it waits until a narrow one has found nothing.
  constexpr double kWidest = 1e3;
  const Launch& launch = problem.projectile.launch;
  if (found.shots.empty() && found.search != Search::kNoLeastSpeed && problem.model.simulated() &&
      problem.headroom < kWidest && !problem.budget.exhausted() &&
      !std::holds_alternative<FixedSpeed>(launch) && !std::holds_alternative<SpeedRange>(launch)) {
    Problem wider = problem;
    wider.headroom = kWidest;
    return ShotsLaunchedAt(wider, launch_time);
  }
  // On a tick, or at another launch time, the shot that was passed over might be usable too.
  if (IsFreeMode(problem.projectile.launch) && found.shots.size() > 1 &&
      (problem.projectile.whole_ticks || problem.shooter().turret)) {
    found.shots.resize(1);
  }
  if (!problem.projectile.whole_ticks) return found;
  for (const Shot& shot : std::exchange(found.shots, {})) {
    const std::optional<Shot> snapped = OnWholeTick(problem, shot);
    if (snapped &&
        (found.shots.empty() || snapped->flight_time != found.shots.back().flight_time)) {
      found.shots.push_back(*snapped);
    }
  }
  if (problem.budget.exhausted()) found.search = Search::kCutShort;
  return found;
}

// A simulated search is accurate to a share of the scene's own speed. Where that dwarfs the shot's,
// only flying the shot shows whether it hits.
bool IsFalseHit(const Problem& problem, const Shot& shot) {
  if (!problem.model.simulated() || NaturalSpeed(problem, shot.launch_time) < 10 * shot.speed)
    return false;
  const double size =
      shot.speed * shot.flight_time + Distance(problem.course.Position(shot.impact_time()),
                                               problem.launcher.Pivot(shot.launch_time));
  return !(MissDistance(problem, shot) <= 1e-5 * size);
}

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

bool IsFreeMode(const Launch& launch) {
  return std::holds_alternative<LeastSpeed>(launch) || std::holds_alternative<SpeedRange>(launch);
}

Found FindShots(const Problem& problem) {
  Found found = WhenReady(
      problem, [&](double launch_time) { return ShotsLaunchedAt(problem, launch_time); },
      IsFreeMode(problem.projectile.launch) || problem.projectile.whole_ticks);
  std::ranges::sort(found.shots, {}, &Shot::impact_time);
  // A search that used up its share must not cost the shots that it did find.
  if (found.search == Search::kCutShort) problem.budget.NextShot();
  auto* const kept = std::remove_if(found.shots.begin(), found.shots.end(),
                                    [&](const Shot& shot) { return IsFalseHit(problem, shot); });
  if (kept != found.shots.end()) {
    found.shots.erase(kept, found.shots.end());
    found.search = Search::kCutShort;
  }
  return found;
}

absl::StatusOr<Shots> Judge(const Problem& problem, const Found& found) {
  Shots shots;
  shots.solutions.reserve(found.shots.size());
  bool blocked = false;
  for (const Shot& shot : found.shots) {
    const std::optional<Solution> solution = Describe(problem, shot);
    if (!solution) continue;
    const std::optional<Rejection> broken = BrokenLimit(problem, shot);
    std::optional<Contact> contact = broken ? std::nullopt : Blocker(problem, shot);
    if (problem.budget.exhausted()) break;
    blocked |= contact.has_value();
    if (broken || contact) {
      shots.rejected_shots.push_back(
          {*solution, broken.value_or(Rejection::kBlocked), std::move(contact)});
    } else {
      shots.solutions.push_back(*solution);
    }
  }
  if (absl::Status status = StatusOf(problem, found); !status.ok()) return status;
  shots.outcome = shots.solutions.empty() ? OutcomeWithoutHit(problem, found.search, blocked,
                                                              !shots.rejected_shots.empty())
                                          : Outcome::kHit;
  return shots;
}

absl::StatusOr<Choice> Choose(const Problem& problem, const Found& found, Arc arc) {
  if (IsFreeMode(problem.projectile.launch)) arc = Arc::kSoonestClear;
  Choice choice;
  bool rejected = false;
  for (size_t i = 0; i < found.shots.size(); ++i) {
    const Shot& shot = found.shots[arc == Arc::kLatest ? found.shots.size() - 1 - i : i];
    if (BrokenLimit(problem, shot)) {
      rejected = true;
    } else if (const std::optional<Contact> contact = Blocker(problem, shot); !contact) {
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
