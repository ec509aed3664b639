#include "core/src/solve/best_try.h"

#include <algorithm>
#include <cmath>
#include <variant>
#include <vector>

#include "core/src/flight/flight.h"
#include "core/src/math/constants.h"
#include "core/src/math/overloaded.h"
#include "core/src/solve/fast_paths.h"
#include "core/src/solve/heights.h"
#include "core/src/solve/shot_family.h"
#include "core/src/solve/solver.h"
#include "core/src/solve/time_span.h"

namespace deadeye {
namespace {

// The speeds that the mode and the limits leave.
SpeedBounds AllowedSpeeds(const Problem& problem) {
  SpeedBounds speeds;
  const Launch& launch = problem.projectile.launch;
  if (const auto* mode = std::get_if<FixedSpeed>(&launch)) speeds = {mode->speed, mode->speed};
  if (const auto* mode = std::get_if<SpeedRange>(&launch))
    speeds = {mode->min_speed, mode->max_speed};
  speeds.fastest = std::min(speeds.fastest, problem.launcher.max_speed());
  if (const double cap = problem.model.speed_cap; cap > 0) {
    speeds.fastest =
        std::min(speeds.fastest, std::max(0.0, cap - Norm(problem.launcher.inherited())));
  }
  speeds.slowest = std::min(speeds.slowest, speeds.fastest);
  return speeds;
}

// The weapon's own vertical speed that, beside `ground` velocity, peaks at `height`.
double ClimbSpeed(const Problem& problem, Vec3 ground, double height) {
  const Frame& frame = problem.frame();
  const Vec3 inherited = problem.launcher.inherited();
  const auto excess = [&](double climb) {
    Flight flight(problem.model, {{}, ground + frame.Ground(inherited) + frame.up * climb},
                  problem.budget);
    problem.budget.Spend(4);
    return frame.Height(flight.At(flight.PeakTime(frame.up, kMaxMagnitude)).position) - height;
  };
  double climb = std::sqrt(-2 * frame.Height(problem.model.steady()) * height);
  if (height > 0 && (!problem.model.law.vacuum() || problem.model.simulated())) {
    Sample high{climb, excess(climb)};
    while (high.value < 0 && high.x < kMaxMagnitude && !problem.budget.exhausted()) {
      high = {2 * high.x, excess(2 * high.x)};
    }
    climb = FindRoot(excess, {0, -height}, high);
  }
  return climb - frame.Height(inherited);
}

// The shot of the mode, within the limits, that is most like a member of the family.
std::optional<Shot> Constrain(const Problem& problem, const Member& member, SpeedBounds speeds) {
  const Frame& frame = problem.frame();
  const Vec3 velocity = member.direction * member.speed;
  Vec3 aim = member.direction;
  std::optional<double> speed;
  const auto launch_at = [&](Vec3 ground, double climb) {
    aim = UnitOr(ground + frame.up * climb, aim);
    speed = Norm(ground + frame.up * climb);
  };
  std::visit(Overloaded{
                 [&](const LateralLaunch& mode) {
                   launch_at(frame.Facing(aim).forward * mode.speed, frame.Height(velocity));
                 },
                 [&](FixedApex mode) {
                   const Vec3 ground = frame.Ground(velocity);
                   const double height = AskedHeight(problem, member, mode.apex_height);
                   launch_at(ground, ClimbSpeed(problem, ground, height));
                 },
                 [&](FixedPitch mode) {
                   aim = frame.Direction(problem.launcher.YawDegrees(aim), mode.pitch_degrees);
                 },
                 [](const auto&) {},
             },
             problem.projectile.launch);
  const std::optional<Vec3> allowed = problem.launcher.NearestAllowed(aim);
  if (!allowed || (SolvesGravity(problem.projectile.launch) && !member.hits)) return std::nullopt;
  const double barrel = problem.shooter().barrel_length / member.reach;
  Shot shot = member;
  shot.direction = *allowed;
  shot.speed =
      std::clamp(speed.value_or((member.speed + barrel) * Dot(member.direction, *allowed) - barrel),
                 speeds.slowest, speeds.fastest);
  return BrokenLimit(problem, shot) ? std::nullopt : std::optional(shot);
}

// Drag bends the shots of one speed off a sphere, so the aim that points at the exact launch is
// only near the best. This turns it, one axis at a time, to the closest approach.
Shot Polish(const Problem& problem, Shot shot, double until) {
  constexpr double kWidthDegrees = 30;
  const Frame& frame = problem.frame();
  double miss = MissDistance(problem, shot);
  for (const bool pitches : {true, false, true}) {
    if (problem.scene.view() == (pitches ? View::kTopDown : View::kSide)) continue;
    const Shot start = shot;
    const double yaw = problem.launcher.YawDegrees(start.direction);
    const double pitch = frame.PitchDegrees(start.direction);
    const auto try_turn = [&](double turn) {
      Shot turned = start;
      turned.direction =
          pitches ? frame.Direction(yaw, pitch + turn) : frame.Direction(yaw + turn, pitch);
      const Sample closest = ClosestApproach(problem, turned, until);
      turned.flight_time = closest.x;
      if (problem.budget.exhausted() || BrokenLimit(problem, turned)) return kNoValue;
      if (closest.value < miss && closest.x > 0) {
        miss = closest.value;
        shot = turned;
      }
      return closest.value;
    };
    FindMinima(try_turn, EvenKnots(-kWidthDegrees, kWidthDegrees, 6));
  }
  return shot;
}

// What `find` makes of a fixed speed that falls short under drag, if the launcher can fire that.
template <class Find>
std::optional<Shot> FastTry(const Problem& problem, double launch_time, double speed, Find find) {
  const std::optional<Chase> chase = ChaseOf(problem, launch_time, speed);
  if (!chase || !problem.model.simulated() || problem.shooter().turret) return std::nullopt;
  const std::optional<SimulatedArc> arc = find(problem.model, *chase, problem.budget);
  if (!arc || arc->flight_time > problem.max_flight_time()) return std::nullopt;
  const Shot shot = ShotOf(problem, launch_time, *arc);
  return BrokenLimit(problem, shot) ? std::nullopt : std::optional(shot);
}

std::optional<Shot> NearestLaunchedAt(const Problem& problem, double launch_time) {
  if (IsPointBlank(problem, launch_time)) return std::nullopt;
  const Launch& launch = problem.projectile.launch;
  const bool simulated = problem.model.simulated();
  const SpeedBounds speeds = AllowedSpeeds(problem);
  if (speeds.fastest == 0) return std::nullopt;
  if (std::holds_alternative<FixedSpeed>(launch)) {
    if (std::optional<Shot> shot = FastTry(problem, launch_time, speeds.fastest, ClosestArc)) {
      shot->speed = speeds.fastest;
      return shot;
    }
  }
  ShotFamily family(problem, launch_time, speeds);
  const auto shot_at = [&](double time) {
    return Constrain(problem, MemberOfMode(family, time), speeds);
  };
  if (const auto* mode = std::get_if<FixedFlightTime>(&launch)) {
    return mode->flight_time <= problem.max_flight_time() ? shot_at(mode->flight_time)
                                                          : std::nullopt;
  }
  const auto miss = [&](double time) {
    if (!problem.budget.Spend(4)) return kNoValue;
    const std::optional<Shot> shot = shot_at(time);
    return shot ? MissDistance(problem, *shot) : kNoValue;
  };
  // The closest approach may come after the last time at which a hit could.
  TimeSpan span = SpanOf(problem, launch_time, simulated ? speeds : SpeedBounds{});
  if (!SolvesGravity(launch)) span = UntilOnlyWorse(problem, launch_time, span, speeds.fastest);
  span.smooth_until = std::max(span.first, span.smooth_until / 16);
  // Each side of a corner may have a dip of its own.
  const std::vector<double> knots = Knots(problem, launch_time, span, 1.6, /*flank=*/1e-4);
  const std::vector<Sample> dips = FindMinima(miss, knots);
  if (dips.empty()) return std::nullopt;
  Sample best = *std::ranges::min_element(dips, {}, &Sample::value);

  const double noise = simulated ? 0 : family.At(span.last).noise;
  if (!problem.projectile.max_flight_time && miss(span.last) <= best.value + noise) {
    // It is ever closer. Under damping it comes to a stop, which is as good as a best.
    if (problem.model.law.decay() == 0 && !simulated) return std::nullopt;
    best.x = *std::ranges::find_if(knots.begin(), knots.end() - 1, [&](double time) {
      return miss(time) <= best.value * (1 + 1e-9);
    });
  }
  // With the least miss at the very start, the aim makes no difference.
  if (best.x <= 2 * span.first) return std::nullopt;
  const std::optional<Shot> shot = shot_at(best.x);
  const bool aim_is_free = IsFreeMode(launch) || std::holds_alternative<FixedSpeed>(launch);
  if (!shot || !simulated || !aim_is_free || problem.budget.exhausted()) return shot;
  return Polish(problem, *shot, std::min(2 * best.x, problem.max_flight_time()));
}

}  // namespace

std::optional<Shot> NearestShot(const Problem& problem) {
  // Any aim makes a true try once the turret has turned to it, so a few rounds are enough.
  const int rounds = problem.launcher.LongestTurnTime() > 0 ? 4 : 1;
  const double delay = problem.shooter().launch_delay;
  std::optional<Shot> nearest;
  for (int round = 0; round < rounds; ++round) {
    problem.budget.NextShot();
    const std::optional<Shot> shot =
        NearestLaunchedAt(problem, nearest ? nearest->launch_time : delay);
    if (!shot || problem.budget.exhausted()) break;
    nearest = shot;
    nearest->launch_time = delay + problem.launcher.TurnTime(shot->direction);
  }
  problem.budget.NextShot();
  return nearest;
}

std::optional<double> RequiredSpeed(const Problem& problem) {
  Projectile projectile = problem.projectile;
  projectile.whole_ticks = false;
  if (IsFreeMode(projectile.launch) || std::holds_alternative<FixedSpeed>(projectile.launch)) {
    projectile.launch = LeastSpeed{};
  }
  FlightModel model = problem.model;
  model.speed_cap = 0;
  const Launcher launcher = problem.launcher.WithoutSpeedLimit();
  const Problem unlimited{problem.scene,         projectile,    model, launcher, problem.course,
                          problem.target_radius, problem.budget};
  std::optional<Shot> slowest;
  if (const auto* mode = std::get_if<FixedSpeed>(&problem.projectile.launch)) {
    slowest = FastTry(unlimited, problem.shooter().launch_delay, mode->speed, SlowestArc);
  }
  const bool settled = slowest && !Blocker(unlimited, *slowest);
  std::optional<double> least;
  for (const Shot& shot : settled ? ShotList{*slowest} : FindShots(unlimited).shots) {
    if (BrokenLimit(unlimited, shot) || Blocker(unlimited, shot)) continue;
    // A hair more, so that asking again at this speed is a hit in spite of rounding.
    const double speed = shot.speed * (1 + (model.simulated()   ? 5e-7
                                            : model.law.ticks() ? 1e-9
                                                                : 1e-13));
    least = std::min(speed, least.value_or(speed));
  }
  // Where a shot needs no speed at all, no speed that a weapon can have is the least.
  if (problem.budget.exhausted() || least == 0 || least > kMaxMagnitude) return std::nullopt;
  const bool turns = launcher.LongestTurnTime() > 0;
  if (!least || !turns || !std::holds_alternative<FixedSpeed>(problem.projectile.launch))
    return least;

  // The slowest shot at its own launch time is not the slowest of all, since a flatter one takes
  // less turning; and at the very edge of reach, the search for that launch time can lose it.
  const auto hits = [&](double speed) {
    projectile.launch = FixedSpeed{speed};
    problem.budget.NextShot();
    const absl::StatusOr<Choice> choice =
        Choose(unlimited, FindShots(unlimited), Arc::kSoonestClear);
    return choice.ok() && choice->outcome == Outcome::kHit;
  };
  for (const double margin : {1e-5, 1e-3, 0.03}) {
    const double speed = *least * (1 + margin);
    if (hits(speed)) return model.simulated() ? speed : FindEdge(hits, speed, speed / 2, 22);
  }
  return std::nullopt;
}

}  // namespace deadeye
