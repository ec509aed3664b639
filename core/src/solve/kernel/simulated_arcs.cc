// The shots of one speed form a front that swells and then falls. A slow target enters it once, on
// the low arc, and leaves it once, on the high one. The search follows the target's signed distance
// from the front, which unlike the launch speed it would take stays tame under any drag.
#include "core/src/solve/kernel/simulated_arcs.h"

#include <algorithm>
#include <cmath>

#include "core/src/solve/kernel/planar_flight.h"

namespace deadeye {
namespace {

// The greatest airspeed of a target, as a share of the terminal speed and of the slowest launch's
// airspeed. In shots flown forward at random, further arcs begin to appear near 1.
constexpr double kSlowShare = 0.7;

constexpr int kMostSteps = 16;
constexpr double kRough = 1e-4;  // Tolerances of the integration.
constexpr double kFine = 2e-9;
constexpr double kLongestTurn = 0.5;
constexpr double kLastChange = 1e-4;  // A step leaves an error of about its square.

// A launch and how long it flies.
struct Trial {
  double angle;  // Its place on the circle of launches toward the target: without wind, its pitch.
  double time;
};

// Near a trial, at a time dt later: the target's distance outside the front is
// gap + rate dt + curve dt^2 / 2, and the nearest shot's angle is greater by turn + turn_rate dt.
struct LocalModel {
  double gap;
  double rate;
  double curve;
  double turn;
  double turn_rate;
  double size;  // Of the flight.
};

enum class Ending { kHit, kTangent, kOutOfReach, kUnsure };

// A chase as seen from the air.
class AirChase {
 public:
  AirChase(const FlightModel& model, const Chase& chase)
      : plain_(model.uniform() && !model.law.ticks() && !model.air.lifts() &&
               IsZero(chase.acceleration)),
        wind_(model.air.wind),
        position_(chase.position),
        velocity_(chase.velocity - wind_),
        speed_(chase.speed) {
    const Vec3 gravity = chase.gravity - wind_ * model.law.decay();
    drag_ = {Norm(gravity), model.law.decay(), model.air.quadratic_drag};
    up_ = -gravity / drag_.gravity;
    // With no z where it can, so that a 2D view stays flat.
    any_heading_ = UnitOr(Ground(std::abs(up_.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}), {});
    terminal_speed_ = 2 * drag_.gravity /
                      (drag_.linear + std::sqrt(drag_.linear * drag_.linear +
                                                4 * drag_.quadratic * drag_.gravity));
  }

  bool HasAtMostTwoArcs() const {
    return plain_ && drag_.gravity > 0 && Norm(wind_) < 0.5 * speed_ &&
           Norm(velocity_) < kSlowShare * std::min(terminal_speed_, speed_ - Norm(wind_));
  }

  // The low arc starts from a straight shot, and the high one from a vertical shot's return. Both
  // have closed forms under the purely quadratic drag of the same terminal speed.
  Trial Guess(bool high) const {
    const double unit_time = terminal_speed_ / drag_.gravity;
    const double unit_length = terminal_speed_ * unit_time;
    const double speed = speed_ / terminal_speed_;
    const double fall =
        std::max(0.0, std::log1p(speed * speed) / 2 - Dot(position_, up_) / unit_length);
    double time = std::atan(speed) + fall + std::log1p(std::sqrt(-std::expm1(-2 * fall)));
    time = high ? 0.92 * time
                : std::min(0.6 * time, std::expm1(Norm(position_) / unit_length) / speed);
    // Aim from where a body dropped at launch would be.
    const double drop =
        time < 1e-3 ? time * time / 2 : time + std::log1p(std::expm1(-2 * time) / 2);
    time *= unit_time;
    const Planar target = InPlane(TargetAt(time), HeadingAt(time));
    return {std::arg(target + Planar(0, drop * unit_length)), time};
  }

  // Moves `trial` from near the front's closest approach onto it, and gives the gap there.
  std::optional<double> LeastGap(Trial& trial, Budget& budget) const {
    for (int i = 0; i < kMostSteps; ++i) {
      const std::optional<LocalModel> model = ModelAt(trial, kFine, budget);
      if (!model || !(model->curve > 0)) break;
      const double step = std::clamp(-model->rate / model->curve, -trial.time / 2, trial.time / 2);
      const double turn =
          std::clamp(model->turn + model->turn_rate * step, -kLongestTurn, kLongestTurn);
      trial = {trial.angle + turn, trial.time + step};
      if (std::abs(turn) < kLastChange && std::abs(step) < kLastChange * trial.time) {
        return model->gap + model->rate * step / 2;
      }
    }
    return std::nullopt;
  }

  // Moves `trial` to where the target enters the front, or leaves it.
  Ending Refine(Trial& trial, bool high, Budget& budget) const {
    bool fine = false;
    for (int i = 0; i < kMostSteps; ++i) {
      const std::optional<LocalModel> model = ModelAt(trial, fine ? kFine : kRough, budget);
      if (!model) break;
      const auto [gap, rate, curve, turn, turn_rate, size] = *model;
      if (std::abs(turn) > kLongestTurn) {
        trial.angle += std::clamp(turn, -2 * kLongestTurn, 2 * kLongestTurn);
        continue;
      }
      // To the wanted root of the parabola, or else to its lowest point.
      const double discriminant = rate * rate - 2 * gap * curve;
      const double noise = (fine ? 50 * kFine : 50 * kRough) * size;
      const bool touches = fine && std::abs(discriminant) < 2 * curve * noise;
      const bool crosses = discriminant > 0 && !touches;
      const double slope = std::copysign(std::sqrt(std::abs(discriminant)), high ? 1 : -1);
      double step = -rate / curve;
      if (crosses) step = rate * slope > 0 ? -2 * gap / (rate + slope) : (slope - rate) / curve;
      if (curve <= 0 && !(crosses && rate * slope > 0)) {
        step = std::copysign(trial.time, gap > 0 ? -rate : slope);
      }
      const double longest = std::min(trial.time, kLongestTurn / std::abs(turn_rate));
      step = std::clamp(step, -std::min(longest, trial.time / 2), longest);
      const double angle_step = turn + turn_rate * step;
      const double change = std::max(std::abs(angle_step), std::abs(step) / trial.time);
      if (!std::isfinite(angle_step)) break;
      trial = {trial.angle + angle_step, trial.time + step};

      if (!crosses && curve > 0 && change < 0.05 && gap > 2 * rate * rate / curve + noise) {
        return Ending::kOutOfReach;
      }
      if (fine && change < kLastChange && (crosses || touches)) {
        return crosses ? Ending::kHit : Ending::kTangent;
      }
      fine = fine || change < 0.02;
    }
    return Ending::kUnsure;
  }

  // Near the closest approach, if the target is certainly out of reach.
  std::optional<Trial> Shortfall(Budget& budget) const {
    if (!HasAtMostTwoArcs()) return std::nullopt;
    Trial trial = Guess(false);
    if (Refine(trial, false, budget) != Ending::kOutOfReach) return std::nullopt;
    return trial;
  }

  SimulatedArc ArcOf(const Trial& trial) const {
    const Vec3 heading = HeadingAt(trial.time);
    const Planar launch = Launch(heading, std::polar(1.0, trial.angle));
    return {trial.time, wind_ + heading * launch.real() + up_ * launch.imag()};
  }

 private:
  Vec3 Ground(Vec3 a) const { return a - up_ * Dot(a, up_); }
  Vec3 TargetAt(double time) const { return position_ + velocity_ * time; }
  Planar InPlane(Vec3 a, Vec3 heading) const { return {Dot(a, heading), Dot(a, up_)}; }

  // Levelled twice, because the level part of a target nearly overhead is mostly rounding.
  Vec3 HeadingAt(double time) const {
    const Vec3 heading = Ground(UnitOr(Ground(TargetAt(time)), any_heading_));
    return Norm(heading) > 0.5 ? heading / Norm(heading) : any_heading_;
  }

  // The launches of the right speed that lie in one vertical plane form a circle.
  Planar Launch(Vec3 heading, Planar direction) const {
    const Planar wind = InPlane(wind_, heading);
    return direction * std::sqrt(speed_ * speed_ - Dot(wind_, wind_) + std::norm(wind)) - wind;
  }

  std::optional<LocalModel> ModelAt(const Trial& trial, double tolerance, Budget& budget) const {
    // The trial, its neighbours on the front, and the same angle toward the target a moment later.
    constexpr double kNudge = 1e-3;
    const Planar nudge = std::polar(1.0, kNudge);
    const double moment = 1e-7 * trial.time;
    const Planar direction = std::polar(1.0, trial.angle);
    const Vec3 heading = HeadingAt(trial.time);
    const std::optional<PlanarFlights> flights =
        FlyFour(drag_,
                {Launch(heading, direction), Launch(heading, direction * nudge),
                 Launch(heading, direction * std::conj(nudge)),
                 Launch(HeadingAt(trial.time + moment), direction)},
                trial.time, tolerance, budget);
    if (!flights) return std::nullopt;
    const auto& [x, v, acceleration] = *flights;

    // Turned so that the real part is along the front's normal, and the imaginary along the front.
    const Planar along = (x[1] - x[2]) / (2 * kNudge);
    const double spread = std::sqrt(std::norm(along));
    const Planar to_front = Planar(along.imag(), along.real()) / spread;
    const Planar target = InPlane(TargetAt(trial.time), heading);
    const Planar target_velocity = InPlane(velocity_, heading);
    const Planar offset = (target - x[0]) * to_front;
    const Planar drift = (target_velocity - v[0] - (x[3] - x[0]) / moment) * to_front;
    // A target that crosses the plane is carried outward as the plane turns with it.
    const double crossing = std::max(0.0, Dot(velocity_, velocity_) - std::norm(target_velocity));
    const double outward = crossing / (target.real() + 1e-3 * spread);

    // How fast the normal turns with the angle, and with time.
    const double bend =
        -((x[1] + x[2] - 2.0 * x[0]) * to_front).real() / (kNudge * kNudge * spread);
    const double twist = -((v[1] - v[2]) * to_front).real() / (2 * kNudge * spread);
    const double outside = std::max(0.0, offset.real());
    const double lever = spread + std::max(0.0, bend) * outside;
    const double turn = offset.imag() / lever;
    const double turn_rate = (drift.imag() - twist * outside) / lever;
    const double rate_by_angle = bend * drift.imag() + twist * spread;
    return LocalModel{.gap = offset.real() + bend * offset.imag() * turn / 2,
                      .rate = drift.real() + rate_by_angle * turn,
                      .curve = twist * drift.imag() + ((outward - acceleration) * to_front).real() +
                               rate_by_angle * turn_rate,
                      .turn = turn,
                      .turn_rate = turn_rate,
                      .size = spread + std::sqrt(std::norm(x[0]))};
  }

  bool plain_;
  Vec3 wind_;
  Vec3 position_;
  Vec3 velocity_;
  double speed_;
  PlanarDrag drag_{};
  Vec3 up_;
  Vec3 any_heading_;
  double terminal_speed_ = 0;
};

}  // namespace

std::optional<SimulatedArcList> SimulatedArcs(const FlightModel& model, const Chase& chase,
                                              Budget& budget) {
  const AirChase air(model, chase);
  if (!air.HasAtMostTwoArcs()) return std::nullopt;

  Trial low = air.Guess(false);
  const Ending ending = air.Refine(low, false, budget);
  if (ending == Ending::kOutOfReach) return SimulatedArcList{};
  if (ending == Ending::kTangent) return SimulatedArcList{air.ArcOf(low)};
  if (ending != Ending::kHit) return std::nullopt;
  Trial high = air.Guess(true);
  if (air.Refine(high, true, budget) != Ending::kHit || !(low.time < high.time))
    return std::nullopt;
  return SimulatedArcList{air.ArcOf(low), air.ArcOf(high)};
}

// In a wind, the closest shot may lie outside the target's plane.
std::optional<SimulatedArc> ClosestArc(const FlightModel& model, const Chase& chase,
                                       Budget& budget) {
  if (!IsZero(model.air.wind)) return std::nullopt;
  const AirChase air(model, chase);
  std::optional<Trial> trial = air.Shortfall(budget);
  if (!trial || !air.LeastGap(*trial, budget)) return std::nullopt;
  return air.ArcOf(*trial);
}

// The secant method on the logarithm of the speed, with which the reach under drag grows evenly.
std::optional<SimulatedArc> SlowestArc(const FlightModel& model, Chase chase, Budget& budget) {
  constexpr double kLongestStep = 0.5;
  std::optional<Trial> trial = AirChase(model, chase).Shortfall(budget);
  double step = 0.1;
  double last_gap = 0;
  for (int i = 0; trial && i < kMostSteps; ++i) {
    const AirChase air(model, chase);
    const std::optional<double> gap = air.LeastGap(*trial, budget);
    if (!gap) break;
    if (i > 0) step = std::clamp(step * *gap / (last_gap - *gap), -kLongestStep, kLongestStep);
    if (std::abs(step) < 3e-8) return air.ArcOf(*trial);
    last_gap = *gap;
    chase.speed *= std::exp(step);
  }
  return std::nullopt;
}

}  // namespace deadeye
