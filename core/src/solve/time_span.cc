#include "core/src/solve/time_span.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>
#include <variant>

#include "core/src/flight/flight.h"

namespace deadeye {
namespace {

// Flies the most extreme shots within some speeds, to tell when no later shot can meet the target.
class Horizon {
 public:
  Horizon(const Problem& problem, double launch_time, SpeedBounds speeds)
      : problem_(problem),
        launch_time_(launch_time),
        pivot_(problem.launcher.Pivot(launch_time)),
        barrel_(problem.shooter().barrel_length),
        pull_(Norm(problem.model.steady())),
        up_(UnitOr(-problem.model.steady(), problem.frame().forward)),
        wind_(problem.model.simulated() ? problem.model.air.wind : Vec3{}),
        model_(ProbeModel()),
        highest_(model_, {{}, HighestLaunch(speeds.fastest)}, problem.budget),
        slowest_(model_,
                 {{}, up_ * std::max(0.0, speeds.slowest - Norm(problem.launcher.inherited()))},
                 problem.budget) {}

  bool IsPast(double time) {
    if (pull_ > 0 && HasSunk(time)) return true;
    if (launch_time_ + time < problem_.course.legs().back().start) return false;
    return IsOutrun(time) || (pull_ == 0 && HasPassed(time));
  }

 private:
  // With no pull, a probe flies straight through still air, and so measures the longest path.
  FlightModel ProbeModel() const {
    FlightModel model = problem_.model;
    if (pull_ == 0) model.air = {.quadratic_drag = model.air.quadratic_drag};
    return model;
  }

  // Drag couples the axes, so a simulated probe drifts with the wind and has speed in hand.
  Vec3 HighestLaunch(double speed) const {
    const double inherited = Norm(problem_.launcher.inherited());
    if (pull_ == 0) return up_ * (speed + inherited + Norm(wind_));
    const double margin = problem_.model.simulated() ? 1.5 : 1;
    return wind_ - up_ * Dot(wind_, up_) + up_ * (margin * speed + inherited);
  }

  // The highest shot is below all that is left of the course, and falls away from it.
  bool HasSunk(double time) {
    const State shot = highest_.At(time);
    const Course& course = problem_.course;
    const Course::Leg now = course.At(launch_time_ + time);
    const Course::Leg& last = now.start < course.legs().back().start ? course.legs().back() : now;
    const bool wobbles = course.turn_rate() != 0 && !problem_.frame().IsVertical(up_);
    const auto least_climb = [&](Vec3 v) { return wobbles ? -Norm(v) : Dot(v, up_); };
    if (least_climb(last.acceleration) < 0 || time <= 2 * model_.law.time_step() ||
        Dot(shot.velocity, up_) >= std::min(0.0, least_climb(last.velocity))) {
      return false;
    }
    const double height = Dot(pivot_ + shot.position, up_) + barrel_;
    return Dot(now.position, up_) > height && std::ranges::all_of(course.legs(), [&](auto& leg) {
             return leg.start < now.start || Dot(leg.position, up_) > height;
           });
  }

  // The target is beyond every shot, and leaving faster than any will ever fly.
  bool IsOutrun(double time) {
    if (problem_.course.turn_rate() != 0) return false;
    const Course::Leg target = problem_.course.At(launch_time_ + time);
    const Vec3 away = UnitOr(target.position - pivot_, {});
    const State shot = highest_.At(time);
    double speed = Norm(shot.velocity) + Norm(wind_);
    double reach = Norm(shot.position) + Norm(wind_) * time;
    if (pull_ > 0) {
      // Its airspeed is at most the terminal one, and what drag leaves of the launch.
      const double drag = model_.air.quadratic_drag;
      const double settled = std::sqrt(pull_ / drag) + Norm(wind_);
      const double launch = Norm(highest_.launch().velocity) + Norm(wind_);
      speed = settled + launch / (1 + drag * launch * time);
      reach = settled * time + std::log1p(drag * launch * time) / drag;
    }
    // Twice the speed, since a tick may move a body farther than its velocity says.
    return Dot(target.acceleration, away) >= 0 && Dot(target.velocity, away) > 2 * speed &&
           Distance(target.position, pivot_) > reach + barrel_;
  }

  // The target rests or circles, and every shot has flown by it or has stopped.
  bool HasPassed(double time) {
    const Course::Leg target = problem_.course.At(launch_time_ + time);
    const double turn_rate = std::abs(problem_.course.turn_rate());
    const bool circles = turn_rate > 0 && problem_.frame().Height(target.velocity) == 0;
    if (!IsZero(target.acceleration) || !(circles || IsZero(target.velocity)) || !IsZero(wind_) ||
        problem_.model.air.lifts()) {
      return false;
    }
    const double diameter = circles ? 2 * Norm(target.velocity) / turn_rate : 0;
    const double distance = Distance(target.position, pivot_);
    const State fastest = highest_.At(time);
    const bool stopped = Norm(fastest.velocity) * time < 1e-15 * Norm(fastest.position);
    return Norm(slowest_.At(time).position) > distance + diameter + barrel_ ||
           (stopped && Norm(fastest.position) + barrel_ < distance - diameter);
  }

  const Problem& problem_;
  double launch_time_;
  Vec3 pivot_;
  double barrel_;
  double pull_;
  Vec3 up_;  // Against the pull.
  Vec3 wind_;
  FlightModel model_;
  Flight highest_;
  Flight slowest_;
};

double AskedSpeed(const Launch& launch) {
  if (const auto* mode = std::get_if<FixedSpeed>(&launch)) return mode->speed;
  if (const auto* mode = std::get_if<LateralLaunch>(&launch)) return mode->speed;
  if (const auto* mode = std::get_if<SpeedRange>(&launch)) return mode->max_speed;
  return 0;
}

}  // namespace

double NaturalSpeed(const Problem& problem, double launch_time) {
  const Course::Leg target = problem.course.At(launch_time);
  const double distance = Distance(target.position, problem.launcher.Pivot(launch_time));
  const auto* fixed_time = std::get_if<FixedFlightTime>(&problem.projectile.launch);
  return AskedSpeed(problem.projectile.launch) + Norm(target.velocity) +
         Norm(problem.launcher.inherited()) + Norm(problem.model.air.wind) +
         std::sqrt(distance * (Norm(problem.model.steady()) + Norm(target.acceleration))) +
         distance / (fixed_time ? fixed_time->flight_time : problem.max_flight_time());
}

double StableSpeed(const FlightModel& model) {
  // A tick's drag leaves v (1 - k h v), which peaks at 0.5 / (k h) and is too flat to search near
  // it.
  return 0.35 / (model.air.quadratic_drag * model.law.time_step());
}

double FastestSimulated(const Problem& problem, double launch_time, SpeedBounds speeds) {
  if (std::isfinite(speeds.fastest)) return speeds.fastest;
  return std::min(problem.headroom * NaturalSpeed(problem, launch_time),
                  0.8 * StableSpeed(problem.model));
}

TimeSpan SpanOf(const Problem& problem, double launch_time, SpeedBounds speeds) {
  // Where the horizon cannot be shown, this many of the scene's own times are simulated.
  constexpr double kPatience = 64;
  const bool simulated = problem.model.simulated();
  const double natural = NaturalSpeed(problem, launch_time);
  const double distance =
      Distance(problem.course.Position(launch_time), problem.launcher.Pivot(launch_time));
  if (simulated) speeds.fastest = FastestSimulated(problem, launch_time, speeds);

  TimeSpan span{.last = problem.max_flight_time()};
  const double closing = 2 * (simulated ? speeds.fastest + natural : natural);
  span.smooth_until = std::clamp((distance - problem.shooter().barrel_length) / closing,
                                 std::min(1e-280, span.last / 2), span.last / 2);
  for (const Course::Leg& leg : problem.course.legs()) {
    if (leg.start > launch_time) {
      span.smooth_until = std::min(span.smooth_until, leg.start - launch_time);
      break;
    }
  }
  // Times grow from this one by multiplying, which zero and the least doubles do not.
  span.smooth_until = std::max(span.smooth_until, std::numeric_limits<double>::min());
  span.first = span.smooth_until * (simulated ? 0.25 : 1e-6);
  if (!std::isfinite(speeds.fastest)) return span;
  // With no drag to end it, lift takes a shot round in loops for ever. One is searched.
  if (const Air& air = problem.model.air; air.lifts() && air.quadratic_drag == 0 &&
                                          problem.model.law.decay() == 0 &&
                                          !problem.projectile.max_flight_time) {
    const double loop = 2 * std::numbers::pi / (air.magnus * Norm(air.spin));
    span.last = std::clamp(0.9 * loop, 2 * span.smooth_until, span.last);
  }

  const double pull = Norm(problem.model.steady());
  const double patience = kPatience * (distance / natural + (pull > 0 ? natural / pull : 0));
  Horizon horizon(problem, launch_time, speeds);
  double time = 4 * span.smooth_until;
  while (time > 0 && time < span.last) {
    if (horizon.IsPast(time) && !problem.budget.exhausted()) {
      // Lift can hold a shot up for longer than it did the probe.
      span.last = std::min(span.last, problem.model.air.lifts() ? 3 * time : time);
      break;
    }
    if (simulated && (time > patience || problem.budget.exhausted())) {
      span.last = time;
      span.complete = false;
    }
    time *= 2;
  }
  return span;
}

TimeSpan UntilFallen(const Problem& problem, double launch_time, TimeSpan span, Fall fall) {
  const FlightLaw& law = problem.model.law;
  const double pull = fall.share * Norm(problem.model.steady());
  const double speed = Norm(problem.launcher.inherited()) + fall.speed;
  const Course::Leg& last = problem.course.legs().back();
  if (problem.model.simulated() || Norm(last.acceleration) > (law.vacuum() ? pull : 0)) return span;
  double time = std::max({8 * span.smooth_until, 8 * law.time_step(), last.start - launch_time});
  while (time > 0 && time < span.last) {
    const FlightLaw::Terms terms = law.At(time);
    const Course::Leg target = problem.course.At(launch_time + time);
    const double distance = Distance(target.position, problem.launcher.Pivot(launch_time));
    if (pull * terms.drop > distance + fall.extra + speed * terms.reach &&
        pull * terms.drop_rate > Norm(target.velocity) + speed * terms.reach_rate) {
      span.last = time;
    }
    time *= 2;
  }
  return span;
}

// The launch must then make up the fall B g to within a sixth, in size and in rate. The speed for
// that, about B g / A, rises wherever B grows as A^2 does. A custom rule's B need not.
TimeSpan UntilOnlyWorse(const Problem& problem, double launch_time, const TimeSpan& span,
                        double speed) {
  if (problem.scene.engine() == Engine::kCustom || speed == kInfinity) return span;
  return UntilFallen(problem, launch_time, span,
                     {.share = 1.0 / 6, .extra = problem.shooter().barrel_length, .speed = speed});
}

std::vector<double> Knots(const Problem& problem, double launch_time, const TimeSpan& span,
                          double ratio, double flank) {
  constexpr int kMostQuarterTurns = 256;
  std::vector<double> knots;
  knots.reserve(32);
  knots.push_back(span.first);
  double next = span.smooth_until;
  while (next > 0 && next < span.last) knots.push_back(std::exchange(next, next * ratio));
  knots.push_back(span.last);
  const auto add = [&](double time) {
    const bool inside = time > span.first && time < span.last;
    if (inside) knots.push_back(time);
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
  std::ranges::sort(knots);
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  return knots;
}

}  // namespace deadeye
