#include "core/src/solve/time_span.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "core/src/flight/flight.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

// The most that the gap to the target changes while the turret turns, from `time` on.
double TurnSlack(const Problem& problem, double time) {
  const Launcher& launcher = problem.launcher;
  if (!launcher.turns()) return 0;
  const double turn = launcher.longest_turn_time();
  const double from = problem.delay() + time;
  return turn * (problem.course.TopSpeed(from, from + turn, problem.shooter().velocity) +
                 launcher.Swerve(problem.delay() + turn));
}

// No less than the inherited speed at any launch time.
double MostInherited(const Problem& problem) {
  const double swerve =
      problem.launcher.Swerve(problem.delay() + problem.launcher.longest_turn_time());
  return (Norm(problem.shooter().velocity) + swerve) * problem.shooter().velocity_inheritance;
}

// Flies the most extreme shots within some speeds, to tell when no later shot can meet the target.
class ExtremeShots {
 public:
  ExtremeShots(const Problem& problem, SpeedBounds speeds)
      : problem_(problem),
        pivot_(problem.launcher.Pivot(problem.delay())),
        inherited_(MostInherited(problem)),
        last_phase_(problem.model.PhaseAt(problem.model.LastPhaseChange())),
        pull_(Norm(problem.model.SteadyIn(last_phase_))),
        up_(UnitOr(-problem.model.SteadyIn(last_phase_), problem.frame().forward)),
        wind_(problem.model.air.acts() ? problem.model.air.wind : Vec3{}),
        model_(ProbeModel()),
        highest_(model_, {pivot_, HighestLaunch(speeds.fastest)}, problem.budget, Accuracy::kRough),
        slowest_(model_, {pivot_, up_ * std::max(0.0, speeds.slowest - inherited_)}, problem.budget,
                 Accuracy::kRough) {}

  bool IsPast(double time) {
    if (time <= model_.LastPhaseChange()) return false;
    slack_ = problem_.shooter().barrel_length + TurnSlack(problem_, time);
    const Course::Leg target = problem_.course.At(problem_.delay() + time);
    if (pull_ > 0 && HasSunk(time, target)) return true;
    if (target.start < problem_.course.legs().back().start) return false;
    return IsOutrun(time, target) || (pull_ == 0 && HasPassed(time, target));
  }

 private:
  // With no pull, a probe flies straight through still air, and so measures the longest path.
  FlightModel ProbeModel() const {
    FlightModel model = problem_.model;
    if (pull_ == 0) model.air = {.quadratic_drag = model.air.quadratic_drag};
    model.aim = up_;
    return model;
  }

  // Drag couples the axes, so a simulated probe drifts with the wind and has speed in hand.
  Vec3 HighestLaunch(double speed) const {
    if (pull_ == 0) return up_ * (speed + inherited_ + Norm(wind_));
    const double margin = problem_.model.simulated() ? 1.2 : 1;
    return wind_ - up_ * Dot(wind_, up_) + up_ * (margin * speed + inherited_);
  }

  // The part of the way that the speeds bound. Where gravity is solved for, any climb is possible.
  Vec3 WayTo(const Course::Leg& target) const {
    const Vec3 way = target.position - pivot_;
    return problem_.constraint.solves_gravity ? problem_.frame().Ground(way) : way;
  }

  // The highest shot is below all that is left of the course, and falls away from it.
  bool HasSunk(double time, const Course::Leg& now) {
    const State shot = highest_.At(time);
    const Course& course = problem_.course;
    const Course::Leg& last = now.start < course.legs().back().start ? course.legs().back() : now;
    const bool wobbles = course.turn_rate() != 0 && !problem_.frame().IsVertical(up_);
    const auto least_climb = [&](Vec3 v) { return wobbles ? -Norm(v) : Dot(v, up_); };
    if (least_climb(last.acceleration) < 0 || time <= 2 * model_.law.time_step() ||
        Dot(shot.velocity, up_) >= std::min(0.0, least_climb(last.velocity)) ||
        (!last_phase_.along_velocity && last_phase_.thrust >= pull_)) {
      return false;
    }
    const double height = Dot(shot.position, up_) + slack_;
    return Dot(now.position, up_) > height && std::ranges::all_of(course.legs(), [&](auto& leg) {
             return leg.start < now.start || Dot(leg.position, up_) > height;
           });
  }

  // The target is beyond every shot, and leaving faster than any will ever fly.
  bool IsOutrun(double time, const Course::Leg& target) {
    if (problem_.course.turn_rate() != 0) return false;
    const Vec3 away = UnitOr(WayTo(target), {});
    if (Dot(target.acceleration, away) < 0) return false;
    const auto outruns = [&](double speed, double reach) {
      return Dot(target.velocity, away) > speed && Norm(WayTo(target)) > reach + slack_;
    };
    const double launch = Norm(highest_.launch().velocity) + Norm(wind_);
    if (outruns(model_.top_speed, model_.top_speed * time + launch * model_.law.time_step())) {
      return true;
    }
    // Twice the speed, since a tick may move a body farther than its velocity says.
    if (pull_ == 0 && last_phase_.thrust == 0) {
      const State shot = highest_.At(time);
      return outruns(2 * (Norm(shot.velocity) + Norm(wind_)),
                     Distance(shot.position, pivot_) + Norm(wind_) * time);
    }
    // Its airspeed is at most the terminal one, and what drag leaves of the launch.
    double drag = model_.air.quadratic_drag;
    for (const AirLayer& layer : model_.layers) {
      drag = std::min(drag, model_.air.quadratic_drag * layer.density);
    }
    double force = pull_;
    for (const Phase& phase : model_.phases) {
      force = std::max(force, Norm(model_.SteadyIn(phase)) + std::abs(phase.thrust));
    }
    const double settled = std::sqrt(force / drag) + Norm(wind_);
    return outruns(2 * (settled + launch / (1 + drag * launch * time)),
                   settled * time + std::log1p(drag * launch * time) / drag);
  }

  // The target rests or circles, and every shot has flown by it or has stopped.
  bool HasPassed(double time, const Course::Leg& target) {
    constexpr double kStopped = 1e-15;
    const double turn_rate = std::abs(problem_.course.turn_rate());
    const bool circles = turn_rate > 0 && problem_.frame().Height(target.velocity) == 0;
    if (!IsZero(target.acceleration) || !(circles || IsZero(target.velocity)) || !IsZero(wind_) ||
        problem_.model.air.lifts()) {
      return false;
    }
    const double diameter = circles ? 2 * Norm(target.velocity) / turn_rate : 0;
    const double distance = Distance(target.position, pivot_);
    const State fastest = highest_.At(time);
    const double farthest = Distance(fastest.position, pivot_);
    if (Norm(fastest.velocity) * time < kStopped * farthest) {
      return farthest + slack_ < Norm(WayTo(target)) - diameter || IsZero(fastest.velocity);
    }
    // Thrust against the aim brings a shot back.
    const State slowest = slowest_.At(time);
    const Vec3 way = slowest.position - pivot_;
    return Norm(way) > distance + diameter + slack_ && Dot(way, slowest.velocity) >= 0 &&
           (last_phase_.along_velocity || Dot(way, up_) * last_phase_.thrust >= 0);
  }

  const Problem& problem_;
  Vec3 pivot_;
  double inherited_;
  Phase last_phase_;
  double pull_;
  Vec3 up_;  // Against the pull.
  Vec3 wind_;
  FlightModel model_;
  Flight highest_;
  Flight slowest_;
  double slack_ = 0;  // How far from the pivot a launch may be.
};

}  // namespace

double NaturalSpeed(const Problem& problem) {
  const Course::Leg target = problem.course.At(problem.delay());
  const double distance = Distance(target.position, problem.launcher.Pivot(problem.delay()));
  const FlightModel& model = problem.model;
  return problem.constraint.OwnSpeed(problem, distance) + Norm(target.velocity) +
         MostInherited(problem) + Norm(model.air.wind) +
         std::sqrt(distance *
                   (Norm(model.steady()) + model.MostThrust() + Norm(target.acceleration))) +
         distance / problem.max_flight_time();
}

SpeedBounds FlownSpeeds(const Problem& problem, SpeedBounds speeds) {
  constexpr double kHeadroom = 4000;  // Times the scene's own speed.
  const FlightModel& model = problem.model;
  if (!model.simulated()) return speeds;
  // Thrust along the velocity takes the slowest launches wherever gravity or inheritance points.
  const auto steers = [](const Phase& phase) { return phase.along_velocity && phase.thrust > 0; };
  if (std::ranges::any_of(model.phases, steers)) {
    speeds.slowest = std::clamp(
        1.2 * Norm(problem.launcher.Inherited(problem.delay())) + 0.02 * NaturalSpeed(problem),
        speeds.slowest, speeds.fastest);
  }
  if (speeds.fastest < kInfinity) return speeds;
  // A tick's drag leaves v (1 - k h v), which peaks at 0.5 / (k h) and is too flat to search near
  // it.
  const double stable = 0.35 / (model.air.quadratic_drag * model.law.time_step() *
                                model.Density(problem.frame().Height(problem.shooter().position)));
  const double fastest = std::min(
      {kHeadroom * NaturalSpeed(problem), stable, model.top_speed + MostInherited(problem)});
  return {speeds.slowest, std::max(speeds.slowest, fastest)};
}

TimeSpan SpanOf(const Problem& problem, SpeedBounds speeds) {
  // Where no end can be shown, this many of the scene's own times are simulated.
  constexpr double kPatience = 64;
  constexpr double kShortest = 1e-280;
  const FlightModel& model = problem.model;
  const double natural = NaturalSpeed(problem);
  const double distance = Norm(problem.Gap(problem.delay(), problem.delay()));
  const double way = distance - problem.shooter().barrel_length;
  const bool bounded = speeds.fastest < kInfinity;
  speeds = FlownSpeeds(problem, speeds);

  TimeSpan span{.last = problem.max_flight_time()};
  const double shortest_way = way - TurnSlack(problem, 0);
  span.smooth_until = std::clamp(std::max(shortest_way, way / 3) / (1.25 * natural),
                                 std::min(kShortest, span.last / 2), span.last / 2);
  for (const Course::Leg& leg : problem.course.legs()) {
    if (leg.start > problem.delay()) {
      span.smooth_until = std::min(span.smooth_until, leg.start - problem.delay());
      break;
    }
  }
  // Times grow from this one by multiplying, which zero and the least doubles do not.
  span.smooth_until = std::max(span.smooth_until, std::numeric_limits<double>::min());
  span.first = span.smooth_until * (!model.simulated() ? 1e-6 : bounded ? 0.125 : 1e-4);
  if (speeds.fastest == kInfinity) return span;
  if (!bounded) {
    // The fastest launch that is flown takes well over this long.
    const double soonest = shortest_way / (2 * (speeds.fastest + natural));
    span.first = std::clamp(soonest, span.first, span.smooth_until / 8);
  }
  // With no drag to end it, lift takes a shot round in loops for ever. One is searched.
  if (model.air.lifts() && model.air.quadratic_drag == 0 && model.law.decay() == 0 &&
      !MaxFlightTime(problem.projectile)) {
    const double loop = 2 * std::numbers::pi / (model.air.magnus * Norm(model.air.spin));
    span.last = std::clamp(0.9 * loop, 2 * span.smooth_until, span.last);
  }

  const double pull = Norm(model.steady());
  const double patience = kPatience * (distance / natural + (pull > 0 ? natural / pull : 0)) +
                          2 * model.LastPhaseChange();
  // Lift, thrust or a top speed can hold a slanted shot up for longer than a vertical one.
  const double margin = model.air.lifts() || !model.uniform() ? 2 : 1;
  // With no top speed, only launches on the scene's own scale are followed to their end. Drag
  // raises that scale, the more so for a slanted way.
  if (!bounded) {
    const double slant = problem.constraint.fixes_angle ? 8 : 2;
    speeds.fastest = std::min(speeds.fastest,
                              6 * natural * std::exp(slant * model.air.quadratic_drag * distance));
  }
  ExtremeShots extremes(problem, speeds);
  double time = 4 * span.smooth_until;
  while (time > 0 && time < span.last) {
    if (extremes.IsPast(time) && !problem.budget.exhausted()) {
      span.last = std::min(span.last, margin * time);
      break;
    }
    if (model.simulated() && (time > patience || problem.budget.exhausted())) {
      span.last = time;
      // Only launches far faster than the scene are still aloft.
      span.complete = !bounded && pull > 0 && !problem.budget.exhausted() && model.phases.empty();
    }
    time *= model.simulated() ? std::numbers::sqrt2 : 2;
  }
  return span;
}

TimeSpan UntilFallen(const Problem& problem, TimeSpan span, Fall fall) {
  const FlightLaw& law = problem.model.law;
  const double pull = fall.share * Norm(problem.model.steady());
  const double speed = MostInherited(problem) + fall.speed;
  const Course::Leg& last = problem.course.legs().back();
  if (problem.model.simulated() || Norm(last.acceleration) > (law.vacuum() ? pull : 0)) return span;
  double time =
      std::max({4 * span.smooth_until, 8 * law.time_step(), last.start - problem.delay()});
  while (time > 0 && time < span.last) {
    const FlightLaw::Terms terms = law.At(time);
    const Course::Leg target = problem.course.At(problem.delay() + time);
    const double distance = Distance(target.position, problem.launcher.Pivot(problem.delay())) +
                            TurnSlack(problem, time);
    // The speed that makes up the fall B g is about B g / A. It rises wherever B outgrows A, as it
    // does under every rule whose velocity gains from gravity.
    const bool quickens = terms.drop_rate * terms.reach > 1.5 * terms.drop * terms.reach_rate;
    if (quickens && pull * terms.drop > distance + fall.extra + speed * terms.reach &&
        pull * terms.drop_rate > Norm(target.velocity) + speed * terms.reach_rate) {
      span.last = time;
    }
    time *= 2;
  }
  return span;
}

// The launch must then make up the fall to within a sixth, in size and in rate.
TimeSpan UntilOnlyWorse(const Problem& problem, const TimeSpan& span, double speed) {
  if (speed == kInfinity) return span;
  return UntilFallen(problem, span,
                     {.share = 1.0 / 6, .extra = problem.shooter().barrel_length, .speed = speed});
}

std::vector<double> SearchTimes(const Problem& problem, double launch_time, const TimeSpan& span,
                                double ratio, double flank) {
  constexpr int kMostQuarterTurns = 256;
  std::vector<double> times;
  times.reserve(32);
  times.push_back(span.first);
  double next = span.smooth_until;
  while (next > 0 && next < span.last) times.push_back(std::exchange(next, next * ratio));
  times.push_back(span.last);
  const auto add = [&](double time) {
    const bool inside = time > span.first && time < span.last;
    if (inside) times.push_back(time);
    return inside;
  };
  for (const Course::Leg& leg : problem.course.legs()) {
    const double corner = leg.start - launch_time;
    add(corner);
    if (flank == 0) continue;
    add(corner * (1 - flank));
    add(corner * (1 + flank));
  }
  const double quarter_turn = std::numbers::pi / 2 / std::abs(problem.course.turn_rate());
  for (int i = 1; i <= kMostQuarterTurns && add(i * quarter_turn);) ++i;
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

}  // namespace deadeye
