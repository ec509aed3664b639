#include "core/src/solve/fast_paths.h"

#include <algorithm>
#include <cmath>

#include "core/src/solve/constraint.h"
#include "core/src/solve/kernel/flight_times.h"
#include "core/src/solve/kernel/simulated_arcs.h"
#include "core/src/solve/shot_family.h"

namespace deadeye {
namespace {

// The problem as the kernels take it, if it is that plain. A turret changes nothing but the launch
// time where nothing moves.
std::optional<Chase> ChaseOf(const Problem& problem) {
  const double delay = problem.delay();
  const Vec3 inherited = problem.launcher.Inherited(delay);
  const bool vacuum = problem.model.law.vacuum() && !problem.model.simulated();
  if (problem.shooter().barrel_length > 0 || problem.course.turn_rate() != 0 ||
      delay < problem.course.legs().back().start || !(vacuum || IsZero(inherited)) ||
      !problem.model.uniform()) {
    return std::nullopt;
  }
  const Course::Leg target = problem.course.At(delay);
  if (problem.launcher.turns() &&
      !(problem.launcher.IsStill() && IsZero(target.velocity) && IsZero(target.acceleration))) {
    return std::nullopt;
  }
  const Chase chase{.position = target.position - problem.launcher.Pivot(delay),
                    .velocity = target.velocity - inherited,
                    .acceleration = target.acceleration,
                    .gravity = problem.model.steady(),
                    .speed = problem.constraint.speeds.fastest};
  const bool fits = !IsZero(chase.position) && chase.speed > 0 &&
                    (!problem.model.simulated() || problem.constraint.fixes_speed());
  return fits ? std::optional(chase) : std::nullopt;
}

std::optional<Shot> ShotOf(const Problem& problem, const std::optional<SimulatedArc>& arc) {
  if (!arc || arc->flight_time > problem.max_flight_time()) return std::nullopt;
  const double speed = Norm(arc->launch_velocity);
  Shot shot{.flight_time = arc->flight_time,
            .direction = arc->launch_velocity / speed,
            .speed = speed,
            .gravity = problem.model.gravity};
  shot.launch_time = problem.launcher.ReadyTime(shot);
  return shot;
}

// The shots of one speed form a front that swells ever more slowly, and then falls. A target that
// is far slower than the front enters it once, on the low arc, and leaves it once, on the high one.
class TwoArcs {
 public:
  static bool Takes(const Problem& problem) {
    const auto brakes = [](const Phase& phase) { return phase.thrust < 0; };
    return problem.constraint.fixes_speed() && !problem.IsPointBlank(problem.delay()) &&
           std::ranges::none_of(problem.model.phases, brakes);
  }

  explicit TwoArcs(const Problem& problem)
      : problem_(problem),
        launcher_(problem.launcher),
        speed_(problem.constraint.speeds.fastest),
        shooting_(problem, problem.constraint.speeds) {}

  std::optional<Member> Low() {
    const double delay = problem_.delay();
    const double way = Norm(problem_.Gap(delay, delay)) - problem_.shooter().barrel_length;
    std::optional<Member> low = Find(delay, way / speed_, 1);
    if (!low) return low;
    const double starting = std::min(speed_, problem_.model.top_speed) -
                            Norm(launcher_.Inherited(low->launch_time)) -
                            Norm(problem_.model.air.wind);
    return IsFarFaster(starting, low->impact_time()) ? low : std::nullopt;
  }

  // Whether the target is still inside the front for a lob that lands with the low arc. If not, a
  // high arc with less to turn could land first.
  bool LandsFirst(const Member& low) {
    const double longest = low.impact_time() - problem_.delay();
    if (longest < 1.1 * low.flight_time) return true;
    const Member lob = shooting_.Converge(problem_.delay(), longest, 0.1, [&] {
      return shooting_.Estimate(problem_.delay(), longest, problem_.model.gravity);
    });
    return !shooting_.lost() && problem_.constraint.Excess(problem_, lob) < -lob.error;
  }

  // The front must fall for good, and faster than the target can follow.
  std::optional<Member> High(const Member& low) {
    const FlightModel& model = problem_.model;
    const double pull = Norm(model.steady());
    const Phase last = model.PhaseAt(kMaxMagnitude);
    if (pull == 0 || last.thrust != 0 || last.gravity_scale ||
        !IsZero(problem_.course.legs().back().acceleration))
      return std::nullopt;
    double drag = model.air.quadratic_drag;
    for (const AirLayer& layer : model.layers)
      drag = std::max(drag, model.air.quadratic_drag * layer.density);
    const double lift = model.air.magnus * Norm(model.air.spin);
    const double damping =
        model.law.decay() / (model.law.ticks() ? model.law.time_step() : 1) + 2 * lift;
    const double terminal = 2 * pull / (damping + std::sqrt(damping * damping + 4 * drag * pull));
    if (!IsFarFaster(std::min(terminal, model.top_speed) - Norm(model.air.wind), kMaxMagnitude))
      return std::nullopt;

    // About when a vertical shot comes back.
    const double boosted = speed_ + model.MostThrust() * model.LastPhaseChange();
    const double aloft =
        1.9 * boosted / pull / std::pow(1 + boosted * boosted / (terminal * terminal), 0.22);
    std::optional<Member> high = Find(low.launch_time, aloft, -1);
    // Lift that turns a shot through more than a radian may bring it round again.
    return high && high->flight_time > low.flight_time && lift * high->flight_time < 1
               ? high
               : std::nullopt;
  }

 private:
  bool IsFarFaster(double speed, double until) const {
    return speed >
           2 * problem_.course.TopSpeed(problem_.delay(), until + launcher_.longest_turn_time());
  }

  // `sense` is 1 where the target enters the front, and -1 where it leaves.
  std::optional<Member> Find(double launch_time, double flight_time, double sense) {
    launch_time_ = launch_time;
    flight_time_ = flight_time;
    by_launch_ = -1;
    by_flight_ = 0;
    Member member =
        shooting_.Converge(launch_time, flight_time, 0, [&] { return Solve(flight_time, sense); });
    const double closing = -sense * member.speed_rate * member.reach;
    if (!member.hits || !IsFarFaster(closing, member.impact_time())) return std::nullopt;
    member.speed = speed_;
    if (!launcher_.turns()) return member;
    // The aim swings faster than the throw drifts by as much as the front has slowed.
    const double drift = ThrowDrift(problem_, member) * std::max(1.0, speed_ / closing / 2);
    return HasOneLaunchTime(problem_, member, drift) ? std::optional(member) : std::nullopt;
  }

  // Newton's method on the launch time and the flight time together, among the estimates. How the
  // turret's lateness varies is learnt on the way, by Broyden's update. Where it fails, or strays
  // far from the `guess`, the member does not hit.
  Member Solve(double guess, double sense) {
    constexpr int kMostSteps = 16;
    double later = 0;
    double longer = 0;
    for (int i = 0; i < kMostSteps && flight_time_ > guess / 8 && flight_time_ < 4 * guess; ++i) {
      Member member = shooting_.Estimate(launch_time_, flight_time_, problem_.model.gravity);
      const double excess = (member.speed - speed_) * member.reach;
      const double closing = -member.speed_rate * member.reach;
      const double lateness = launcher_.ReadyTime(member) - launch_time_;
      const double error = std::min(member.error, 0.1 * member.size);
      const double allowed = std::max(
          0.1 * shooting_.final_tolerance() * member.size + member.noise / 100, 0.03 * error);
      if (!(sense * closing > 0)) break;
      if (std::abs(excess) + std::abs(lateness * closing) <=
          allowed + (member.flown ? 0 : member.noise))
        return member;

      double receding = 0;
      if (launcher_.turns()) {
        if (i > 0) {
          const double surprise = lateness / (later * later + longer * longer);
          by_launch_ += surprise * later;
          by_flight_ += surprise * longer;
        }
        receding = Dot(member.direction, problem_.course.At(member.impact_time()).velocity -
                                             launcher_.PivotVelocity(launch_time_) -
                                             launcher_.InheritedRate(launch_time_) * member.reach);
      }
      later = -(lateness + by_flight_ * excess / closing) /
              (by_launch_ + by_flight_ * receding / closing);
      longer = (excess + receding * later) / closing;
      launch_time_ += later;
      flight_time_ += longer;
    }
    return {};
  }

  const Problem& problem_;
  const Launcher& launcher_;
  double speed_;
  Shooting shooting_;
  double launch_time_ = 0;
  double flight_time_ = 0;
  double by_launch_ = -1;
  double by_flight_ = 0;
};

std::optional<Found> BothArcs(const Problem& problem) {
  if (!TwoArcs::Takes(problem)) return std::nullopt;
  TwoArcs arcs(problem);
  const std::optional<Member> low = arcs.Low();
  const std::optional<Member> high = low ? arcs.High(*low) : std::nullopt;
  if (!high) return std::nullopt;
  Found found;
  for (const Member& shot : {*low, *high}) {
    if (shot.flight_time <= problem.max_flight_time()) found.shots.push_back(shot);
  }
  return found;
}

}  // namespace

std::optional<Found> FastShots(const Problem& problem) {
  const std::optional<Chase> chase = ChaseOf(problem);
  if (!chase) return problem.model.simulated() ? BothArcs(problem) : std::nullopt;
  const Constraint& constraint = problem.constraint;
  Found found;
  if (problem.model.simulated()) {
    const std::optional<SimulatedArcList> arcs =
        SimulatedArcs(problem.model, *chase, problem.budget);
    if (!arcs) return BothArcs(problem);
    for (const SimulatedArc& arc : *arcs) {
      if (const std::optional<Shot> shot = ShotOf(problem, arc)) found.shots.push_back(*shot);
    }
  } else {
    const std::optional<FlightTimes> times = constraint.FlightTimesOf(problem, *chase);
    if (!times) return std::nullopt;
    problem.budget.Spend(problem.model.law.vacuum() ? 4 : 20);
    ShotFamily family(problem, constraint.speeds);
    for (const double time : *times) {
      if (time > problem.max_flight_time()) break;
      Member member = family.Launched(problem.delay(), time);
      member.launch_time = problem.launcher.ReadyTime(member);
      if (member.hits && constraint.Settle(problem, member)) found.shots.push_back(member);
    }
  }
  for (Shot& shot : found.shots) {
    if (constraint.fixes_speed()) shot.speed = chase->speed;
  }
  return found;
}

std::optional<Shot> SoonestShot(const Problem& problem) {
  if (!TwoArcs::Takes(problem) || problem.projectile.whole_ticks ||
      (!problem.model.simulated() && ChaseOf(problem)))
    return std::nullopt;
  TwoArcs arcs(problem);
  const std::optional<Member> low = arcs.Low();
  if (!low || low->flight_time > problem.max_flight_time() || !arcs.LandsFirst(*low))
    return std::nullopt;
  return low;
}

std::optional<Shot> FastNearestShot(const Problem& problem, double speed) {
  std::optional<Chase> chase = ChaseOf(problem);
  if (!chase || !problem.model.simulated()) return std::nullopt;
  chase->speed = speed;
  std::optional<Shot> shot = ShotOf(problem, ClosestArc(problem.model, *chase, problem.budget));
  if (shot) shot->speed = speed;
  return shot;
}

std::optional<Shot> FastSlowestShot(const Problem& problem) {
  const std::optional<Chase> chase = ChaseOf(problem);
  if (!chase || !problem.model.simulated()) return std::nullopt;
  return ShotOf(problem, SlowestArc(problem.model, *chase, problem.budget));
}

}  // namespace deadeye
