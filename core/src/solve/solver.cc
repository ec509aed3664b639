#include "core/src/solve/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/src/math/search.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/fast_paths.h"
#include "core/src/solve/forward_search.h"
#include "core/src/solve/free_arc.h"
#include "core/src/solve/shot_family.h"
#include "core/src/solve/turret_branches.h"

namespace deadeye {
namespace {

// Of a shot's size: a root that leaves more excess than this is a jump across zero.
constexpr double kJump = 1e-6;

void Keep(const Problem& problem, Member& member, Found& found) {
  const Constraint& constraint = problem.constraint;
  double allowed = kJump * member.size + member.noise;
  // Violent air can turn a tiny throw into a long flight, and a small excess into a large miss.
  if (member.flown && constraint.fixes_speed()) allowed = std::min(allowed, 1e-3 * member.length);
  if (!member.hits || !(std::abs(constraint.Excess(problem, member)) <= allowed) ||
      !constraint.Settle(problem, member)) {
    return;
  }
  member.speed = std::clamp(member.speed, constraint.speeds.slowest, constraint.speeds.fastest);
  // Branches overlap, and one may be searched twice.
  const double same = (problem.accuracy == Accuracy::kRough ? 1e-3 : 1e-6) * member.impact_time();
  const bool is_known = std::ranges::any_of(found.shots, [&](const Shot& shot) {
    return std::abs(shot.launch_time - member.launch_time) +
               std::abs(shot.flight_time - member.flight_time) <
           same;
  });
  if (!is_known) found.shots.push_back(member);
}

// Where nothing bends a shot, an angle fits every speed or none. The shot is then the fastest that
// the launcher has, or with no limit the one that takes a unit of time.
std::optional<Found> StraightShot(ShotFamily& family) {
  constexpr double kOnTheLine = 1e-9;
  const Problem& problem = family.problem();
  if (!problem.constraint.fixes_angle || !IsZero(problem.model.steady())) return std::nullopt;
  const double time = std::min(1.0, problem.max_flight_time());
  Member member;
  for (const double share : {0.3, 1.0}) {
    member = family.At(share * time);
    const double excess = problem.constraint.Excess(problem, member);
    if (!(std::abs(excess) <= kOnTheLine * member.size + member.noise)) return std::nullopt;
  }
  Found found;
  if (const double fastest = problem.launcher.max_speed(); fastest < kInfinity) {
    const auto strongest = Constraint::Of(FixedSpeed{fastest});
    for (const Shot& shot : FindShots(problem.With(*strongest)).shots) {
      family.StartNear(shot.launch_time);
      Member at_limit = family.At(shot.flight_time);
      at_limit.speed = fastest;
      Keep(problem, at_limit, found);
    }
  }
  if (found.shots.empty()) Keep(problem, member, found);
  return found.shots.empty() ? std::nullopt : std::optional(found);
}

// Keeps the members of a branch that meet the condition. If the branch comes near a crease, it is
// searched again with a knot on each.
void SearchBranch(ShotFamily& family, Branch branch, Found& found) {
  constexpr double kCreaseResolution = 1e-3;
  constexpr size_t kMostCreases = 16;
  constexpr double kNearCrease = 0.02;  // Of the distance.
  const Problem& problem = family.problem();
  const auto crease = [&](const Member& member) {
    return problem.constraint.Crease(problem, member);
  };
  const double distance = Norm(problem.Gap(problem.delay(), problem.delay()));
  bool is_near = false;
  const auto excess = [&](const Member& member) {
    is_near |= crease(member) < kNearCrease * distance;
    return problem.constraint.Excess(problem, member);
  };
  const auto keep = [&](double, Member& member) { Keep(problem, member, found); };
  if (branch.patch && branch.patch->follows_condition) {
    const auto lag = [&](const Member& member) { return family.Lag(branch.patch->slew, member); };
    return family.Crossings(branch, lag, keep);
  }
  family.Crossings(branch, excess, keep);
  if (!is_near) return;
  // A crease hardly depends on the air, so no flight need be simulated to place it.
  const FlightModel airless{problem.model.law, problem.model.gravity, problem.model.push};
  const Problem plain = problem.With(airless);
  ShotFamily guide(plain, {});
  const std::vector<double> knots = branch.knots;
  const auto to_crease = [&](double place) {
    const Member member = guide.At(branch, place);
    const double value = crease(member);
    // A turret's launch time may jump at a crease, and the members lost there mark it well enough.
    const bool is_on = member.noise == kInfinity && std::abs(value) < kNearCrease * distance;
    return is_on ? Sample{place, 0, kInfinity} : Sample{place, value};
  };
  FindRoots(to_crease, knots, kCreaseResolution, problem.budget, [&](double place) {
    branch.knots.push_back(place);
    return branch.knots.size() < knots.size() + kMostCreases;
  });
  std::ranges::sort(branch.knots);
  if (branch.knots.size() > knots.size()) family.Crossings(branch, excess, keep);
}

// The members that meet a condition.
Found Roots(const Problem& problem) {
  const Constraint& constraint = problem.constraint;
  if (constraint.flight_time > problem.max_flight_time()) return {};
  ShotFamily family(problem, constraint.speeds, ShotFamily::Purpose::kRoots);
  if (std::optional<Found> straight = StraightShot(family)) return *std::move(straight);

  Found found;
  const auto excess = [&](const Member& member) { return constraint.Excess(problem, member); };
  const TimeSpan span = constraint.Span(problem);
  if (constraint.flight_time) {
    Member member = family.At(*constraint.flight_time);
    Keep(problem, member, found);
  } else {
    SearchBranch(family, {SearchTimes(problem, problem.delay(), span, 4)}, found);
  }
  if (family.doubt().speed < kInfinity) {
    for (const Branch& branch : TurretBranches(family, span, excess)) {
      SearchBranch(family, branch, found);
    }
  }
  found.search = family.SearchOf(span, !found.shots.empty());
  // With phases, two gravities can give one flight time its height, and the family has only one.
  const bool may_fold = constraint.solves_gravity && !problem.model.phases.empty();
  if ((family.has_lost_some() || may_fold) && problem.accuracy == Accuracy::kExact) {
    // It has a share of work of its own, and so has whatever judges the shots.
    problem.budget.NextShot();
    SearchForward(problem, span, found.shots,
                  [&](Member& member) { Keep(problem, member, found); });
    problem.budget.NextShot();
  }
  return found;
}

// The shot that arrives on the nearest tick, or on the tick to its other side if only that one is
// usable.
std::optional<Shot> OnWholeTick(const Problem& problem, const Shot& shot) {
  const Constraint& constraint = problem.constraint;
  const double step = problem.model.law.time_step();
  const double ticks = shot.flight_time / step;
  const double nearest = std::max(1.0, std::round(ticks));
  ShotFamily family(problem, {});
  family.StartNear(shot.launch_time);
  std::optional<Shot> fallback;
  for (const double tick : {nearest, nearest + (ticks < nearest ? -1 : 1)}) {
    if (tick < 1 || tick * step > problem.max_flight_time() * (1 + 4 * kEpsilon)) continue;
    Member member = family.At(tick * step);
    if (!member.hits) continue;
    member.speed_change = member.speed - shot.speed;
    const bool in_range = !constraint.preference || constraint.Excess(problem, member) <= 0;
    if (in_range && Judge(problem, member).IsUsable()) return member;
    if (!fallback) fallback = member;
  }
  return fallback;
}

void MoveToWholeTicks(const Problem& problem, Found& found) {
  // On a tick, the shot that was passed over might be usable too.
  if (problem.constraint.preference && found.shots.size() > 1) found.shots.resize(1);
  for (const Shot& shot : std::exchange(found.shots, {})) {
    const std::optional<Shot> moved = OnWholeTick(problem, shot);
    if (moved &&
        (found.shots.empty() || moved->impact_time() != found.shots.back().impact_time())) {
      found.shots.push_back(*moved);
    }
  }
  if (problem.budget.exhausted()) found.search = Search::kCutShort;
}

}  // namespace

Found FindShots(const Problem& problem) {
  if (problem.IsPointBlank(problem.delay())) return {.search = Search::kPointBlank};
  std::optional<Found> found = FastShots(problem);
  if (!found) found = problem.constraint.preference ? BestShots(problem) : Roots(problem);
  if (problem.projectile.whole_ticks) MoveToWholeTicks(problem, *found);
  std::ranges::sort(found->shots, {}, &Shot::impact_time);
  // The search is over. Judging what it did find is another task, with a share of its own.
  if (found->search == Search::kCutShort && problem.accuracy == Accuracy::kExact) {
    problem.budget.NextShot();
  }
  return *std::move(found);
}

absl::StatusOr<Choice> FindShot(const Problem& problem, Arc arc) {
  if (const std::optional<Shot> soonest =
          arc == Arc::kLatest ? std::nullopt : SoonestShot(problem)) {
    absl::StatusOr<Choice> choice = Choose(problem, {{*soonest}}, arc);
    if (!choice.ok() || choice->outcome == Outcome::kHit ||
        (choice->outcome == Outcome::kBlocked && arc == Arc::kSoonest)) {
      return choice;
    }
  }
  return Choose(problem, FindShots(problem), arc);
}

}  // namespace deadeye
