#include "core/src/solve/best_try.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/src/solve/constraint.h"
#include "core/src/solve/fast_paths.h"
#include "core/src/solve/judge.h"
#include "core/src/solve/shot_family.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

// A best try that is simulated or turned to is placed to within this share of its search's cells.
// The miss is level there, so it is far closer than that to the least.
constexpr double kRoughResolution = 4e-3;

// The speeds that the mode and the limits leave.
SpeedBounds AllowedSpeeds(const Problem& problem) {
  SpeedBounds speeds = problem.constraint.speeds;
  speeds.fastest = std::min(speeds.fastest, problem.launcher.max_speed());
  if (const double cap = problem.model.speed_cap; cap > 0) {
    const double inherited = Norm(problem.launcher.Inherited(problem.delay()));
    speeds.fastest = std::min(speeds.fastest, std::max(0.0, cap - inherited));
  }
  speeds.slowest = std::min(speeds.slowest, speeds.fastest);
  return speeds;
}

// Launches a shot when the turret has come to an aim.
void TurnTo(const Launcher& launcher, Angles aim, Shot& shot) {
  shot.launch_time = launcher.ReadyTime(aim);
  shot.direction = launcher.Mount(shot.launch_time).Direction(aim.yaw, aim.pitch);
}

// The shot of the mode, within the launcher's limits, that is most like a member of the family.
std::optional<Shot> Constrain(const Problem& problem, const Member& member, SpeedBounds speeds) {
  const Launcher& launcher = problem.launcher;
  Member like = member;
  like.hits |= !problem.constraint.solves_gravity;
  const std::optional<double> speed = problem.constraint.Conform(problem, like);
  const std::optional<Vec3> allowed = launcher.NearestAllowed(like);
  if (!allowed || !like.hits) return std::nullopt;
  Shot shot = like;
  if (*allowed != like.direction) shot.bearing = {};
  shot.direction = *allowed;
  const double barrel = problem.shooter().barrel_length / member.reach;
  const double shortfall = (member.speed + barrel) * (1 - Dot(member.direction, *allowed));
  shot.speed = std::clamp(speed.value_or(member.speed - shortfall), speeds.slowest, speeds.fastest);
  if (launcher.turns()) TurnTo(launcher, launcher.AnglesOf(shot), shot);
  return shot;
}

// Drag bends the shots of one speed off a sphere, and a turret's aim decides its launch time, so
// the aim that points at the exact launch is only near the best. This turns it, one axis at a time,
// to the closest approach.
Shot Polish(const Problem& problem, Shot shot, double miss) {
  const Launcher& launcher = problem.launcher;
  double width_degrees = 24;
  for (const auto axis : {&Angles::pitch, &Angles::yaw, &Angles::pitch}) {
    if (problem.scene.view() == (axis == &Angles::pitch ? View::kTopDown : View::kSide)) continue;
    const Shot start = shot;
    const Angles from = launcher.AnglesOf(start);
    const auto try_turn = [&](double turn) {
      Angles aim = from;
      aim.*axis += turn;
      Shot turned = start;
      TurnTo(launcher, {TurnDegrees(0, aim.yaw), aim.pitch}, turned);
      if (std::abs(aim.pitch) > 90 || launcher.BrokenLimit(turned)) return kNoValue;
      const Sample closest =
          Judge(problem, turned)
              .ClosestApproach(start.flight_time / 2,
                               std::min(1.5 * start.flight_time, problem.max_flight_time()));
      turned.flight_time = closest.x;
      if (problem.budget.exhausted() || Judge(problem, turned).BrokenLimit()) return kNoValue;
      if (closest.value < miss) {
        miss = closest.value;
        shot = turned;
      }
      return closest.value;
    };
    FindMinima(try_turn, EvenKnots(-width_degrees, width_degrees, 2), 2 * kRoughResolution);
    width_degrees /= 3;
  }
  return shot;
}

// A shot that the yaw limits keep from heading toward the target is no try at it, however high.
bool HeadsAway(const Problem& problem, const Shot& shot, const Member& member) {
  const Launcher& launcher = problem.launcher;
  const double off_center =
      TurnDegrees(launcher.center_yaw_degrees(), launcher.AnglesOf(member).yaw);
  constexpr double kSteepDegrees = 85;
  const double outside = std::abs(off_center) - launcher.yaw_half_width_degrees();
  return outside >= 90 || (outside > 0 && launcher.AnglesOf(shot).pitch > kSteepDegrees);
}

}  // namespace

std::optional<Shot> NearestShot(const Problem& exact) {
  const Constraint& constraint = exact.constraint;
  const SpeedBounds speeds = AllowedSpeeds(exact);
  if (exact.IsPointBlank(exact.delay()) || speeds.fastest == 0 ||
      constraint.flight_time > exact.max_flight_time()) {
    return std::nullopt;
  }
  const auto if_allowed = [&](const std::optional<Shot>& shot) {
    return shot && !Judge(exact, *shot).BrokenLimit() ? shot : std::nullopt;
  };
  if (auto shot = if_allowed(FastNearestShot(exact, speeds.fastest))) return shot;

  // A weapon that is too strong for its launcher may yet hit at the most that is allowed.
  if (constraint.leaves_aim_free() && speeds.fastest < constraint.speeds.slowest) {
    const auto allowed = Constraint::Of(FixedSpeed{speeds.fastest});
    for (const Shot& shot : FindShots(exact.With(*allowed)).shots) {
      if (if_allowed(shot)) return shot;
    }
  }

  const bool simulated = exact.model.simulated();
  const bool rough = simulated || exact.launcher.turns();
  const Problem problem = exact.With(rough ? Accuracy::kRough : exact.accuracy);
  ShotFamily family(problem, constraint.leaves_aim_free() ? speeds : SpeedBounds{});
  const auto member_at = [&](double time) {
    return family.At(time, rough ? kRoughResolution / 4 : 0);
  };
  if (constraint.flight_time) {
    return if_allowed(Constrain(problem, member_at(*constraint.flight_time), speeds));
  }
  const bool is_plain = !rough && constraint.leaves_aim_free() && problem.model.speed_cap == 0;
  const auto miss = [&](double time) {
    if (!problem.budget.Spend(4)) return kNoValue;
    const Member member = member_at(time);
    if (is_plain) {
      // In closed form, a shot on a member's own aim misses by what its speed falls short.
      Shot own = member;
      own.speed = std::clamp(member.speed, speeds.slowest, speeds.fastest);
      if (!problem.launcher.BrokenLimit(own))
        return std::abs(member.speed - own.speed) * member.reach;
    }
    const std::optional<Shot> shot = Constrain(problem, member, speeds);
    if (!shot) return kNoValue;
    Judge judge(problem, *shot);
    return judge.BrokenLimit() ? kNoValue : judge.MissDistance();
  };
  // The closest approach may come after the last time at which a hit could.
  TimeSpan span = SpanOf(problem, simulated ? speeds : SpeedBounds{});
  if (!constraint.solves_gravity) span = UntilOnlyWorse(problem, span, speeds.fastest);
  span.smooth_until = std::max(span.first, span.smooth_until / (simulated ? 4 : 24));
  if (simulated) span.first = std::min(span.first, span.smooth_until / 16);
  // Each side of a corner may have a dip of its own.
  const std::vector<double> times =
      SearchTimes(problem, problem.delay(), span, 1.6, /*flank=*/rough ? 0 : 1e-4);
  const std::vector<Sample> dips = FindMinima(miss, times,
                                              simulated ? kRoughResolution / 10
                                              : rough   ? 1e-7
                                                        : kRounding);
  if (dips.empty()) return std::nullopt;
  Sample best = *std::ranges::min_element(dips, {}, &Sample::value);

  const double noise = simulated ? 0 : family.At(span.last).noise;
  if (!MaxFlightTime(problem.projectile) && miss(span.last) <= best.value + noise) {
    // It is ever closer. Under damping it comes to a stop, which is as good as a best.
    if (problem.model.law.decay() == 0 && !simulated) return std::nullopt;
    best.x = *std::ranges::find_if(times.begin(), times.end() - 1, [&](double time) {
      return miss(time) <= best.value * (1 + kTie);
    });
  }
  // With the least miss at the very start, the aim makes no difference.
  if (best.x <= 2 * span.first) return std::nullopt;
  const Member member = family.At(best.x);
  std::optional<Shot> shot = Constrain(exact, member, speeds);
  if (!shot || HeadsAway(problem, *shot, member)) return std::nullopt;
  if (rough && constraint.leaves_aim_free()) shot = Polish(problem, *shot, best.value);
  return if_allowed(shot);
}

std::optional<double> RequiredSpeed(const Problem& problem) {
  Projectile projectile = problem.projectile;
  projectile.whole_ticks = false;
  FlightModel model = problem.model;
  model.speed_cap = 0;
  const Launcher launcher = problem.launcher.WithoutSpeedLimit();
  const Problem unlimited = problem.With(projectile).With(model).With(launcher);
  const auto slowest = Constraint::Of(LeastSpeed{});

  std::optional<Shot> fast = FastSlowestShot(unlimited);
  if (fast && !Judge(unlimited, *fast).IsUsable()) fast.reset();
  const Constraint& constraint =
      problem.constraint.leaves_aim_free() ? *slowest : problem.constraint;
  // A hair more, so that asking again at this speed is a hit in spite of rounding.
  const double margin = model.simulated()                       ? 5e-7
                        : model.law.ticks() || launcher.turns() ? 1e-9
                                                                : kRounding;
  std::optional<double> least;
  for (const Shot& shot : fast ? ShotList{*fast} : FindShots(unlimited.With(constraint)).shots) {
    if (!fast && !Judge(unlimited, shot).IsUsable()) continue;
    least = std::min(shot.speed * (1 + margin), least.value_or(kInfinity));
  }
  // Where a shot needs no speed at all, no speed that a weapon can have is the least.
  if (problem.budget.exhausted() || least == 0 || least > kMaxMagnitude) return std::nullopt;
  return least;
}

}  // namespace deadeye
