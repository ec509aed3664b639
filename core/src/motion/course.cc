#include "core/src/motion/course.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <utility>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// With turns as complex numbers: the integrals over s from 0 to 1 of e^(i angle s), and of
// s e^(i angle s).
std::pair<std::complex<double>, std::complex<double>> TurnIntegrals(double angle) {
  const std::complex<double> exponent(0, angle);
  if (std::abs(angle) > 0.25) {
    const std::complex<double> turn = std::polar(1.0, angle);
    const std::complex<double> inverse(0, -1 / angle);
    const std::complex<double> plain = (turn - 1.0) * inverse;
    return {plain, (turn - plain) * inverse};
  }
  // Those forms cancel in a slight turn.
  std::complex<double> plain;
  std::complex<double> weighted;
  std::complex<double> term = 1;
  for (int n = 1; n <= 12; ++n) {
    plain += term * (1.0 / n);
    weighted += term * (1.0 / (n + 1));
    term *= exponent * (1.0 / n);
  }
  return {plain, weighted};
}

// When an acceleration brings the speed up to `top`. A target that is already faster keeps the
// speed that it has once it stops slowing down.
double TopSpeedTime(Vec3 velocity, Vec3 acceleration, double top) {
  const double rate = Norm(acceleration);
  if (rate == 0) return kNever;
  const double along = Dot(velocity, acceleration / rate);
  const double across = Distance(velocity, acceleration / rate * along);
  return std::max(0.0, (std::sqrt(std::max(0.0, (top - across) * (top + across))) - along) / rate);
}

// When a body `gap` above a floor comes down onto it; from below, onto its own starting height.
double LandingTime(double gap, double speed, double acceleration) {
  const bool rises = speed > 0 || (speed == 0 && acceleration > 0);
  if (gap <= 0 && !rises) return 0;
  if (gap < 0 && speed * speed < 2 * acceleration * gap) gap = 0;
  const double impact_speed = std::sqrt(speed * speed - 2 * acceleration * gap);
  const double time =
      speed > 0 ? (speed + impact_speed) / -acceleration : 2 * gap / (impact_speed - speed);
  return time > 0 ? time : kNever;
}

}  // namespace

Course::Course(Vec3 position, Vec3 velocity, Vec3 acceleration)
    : legs_{{0, position, velocity, acceleration}} {}

Course::Course(const Target& target, const Frame& frame)
    : legs_{{0, target.position}},
      up_(frame.up),
      turn_rate_(target.turn_rate_degrees * kRadiansPerDegree) {
  if (target.path) {
    for (const Vec3 waypoint : target.path->waypoints) {
      const Leg& leg = legs_.back();
      Connect(std::array{TimedPosition{
          leg.start + Distance(leg.position, waypoint) / target.path->speed, waypoint}});
    }
  } else if (!target.samples.empty()) {
    Follow(target.samples);
  } else {
    Steer(target, frame);
  }
}

Course::Course(std::span<const TimedPosition> samples) : legs_(1) { Follow(samples); }

void Course::Follow(std::span<const TimedPosition> samples) {
  Connect(samples);
  if (legs_.size() > 1) legs_.pop_back();
}

void Course::Connect(std::span<const TimedPosition> samples) {
  const size_t last = legs_.size() - 1;
  legs_.resize(legs_.size() + samples.size());
  Leg* leg = &legs_[last];
  for (const auto& [time, position] : samples) {
    if (time == kNever) continue;
    const Vec3 velocity = (position - leg->position) / (time - leg->start);
    if (IsFinite(velocity)) {
      leg->velocity = velocity;
      (++leg)->start = time;
    }
    leg->position = position;
  }
  legs_.resize(leg + 1 - legs_.data());
}

Course Course::Shifted(Vec3 offset) const {
  Course shifted = *this;
  for (Leg& leg : shifted.legs_) leg.position += offset;
  return shifted;
}

// The pace (top speed or braking) and the landing each end one part of the acceleration.
void Course::Steer(const Target& target, const Frame& frame) {
  const auto paced = [&](Vec3 v) { return target.floor_height ? frame.Ground(v) : v; };
  const Vec3 velocity = paced(target.velocity);
  const Vec3 braking = UnitOr(velocity, {}) * -target.braking;
  legs_[0].velocity = target.velocity;
  legs_[0].acceleration = target.acceleration + braking;

  double pace_time = kNever;
  if (target.max_speed)
    pace_time = TopSpeedTime(velocity, paced(target.acceleration), *target.max_speed);
  if (target.braking > 0) pace_time = Norm(velocity) / target.braking;
  const double landing_time =
      target.floor_height
          ? LandingTime(frame.Height(target.position) - *target.floor_height,
                        frame.Height(target.velocity), frame.Height(target.acceleration))
          : kNever;

  for (const double time : {std::min(pace_time, landing_time), std::max(pace_time, landing_time)}) {
    if (time == kNever) break;
    Leg leg = At(time);
    const bool pace_over = time >= pace_time;
    const bool landed = time >= landing_time;
    // Each part is kept or dropped whole, so that a stop is exact.
    const auto without = [&](Vec3 v, bool paced_part) {
      if (landed) return paced_part ? Vec3{} : frame.Ground(v);
      if (!paced_part) return v;
      return target.floor_height ? frame.up * frame.Height(v) : Vec3{};
    };
    leg.acceleration = without(leg.acceleration, pace_over);
    leg.velocity = without(leg.velocity, pace_over && target.braking > 0);
    if (time == legs_.back().start) legs_.pop_back();
    legs_.push_back(leg);
  }
}

Course::Leg Course::Turned(const Leg& leg, double time) const {
  const double t = time - leg.start;
  const Vec3 velocity = leg.velocity + leg.acceleration * t;
  // Scales the vertical part by `vertical`, and turns and scales the rest by `ground`.
  const auto apply = [&](Vec3 v, double vertical, std::complex<double> ground) {
    const Vec3 along_up = up_ * Dot(v, up_);
    return along_up * vertical + (v - along_up) * ground.real() + Cross(up_, v) * ground.imag();
  };
  const std::complex<double> turn = std::polar(1.0, turn_rate_ * t);
  const auto [plain, weighted] = TurnIntegrals(turn_rate_ * t);
  return {time,
          leg.position +
              (apply(leg.velocity, 1, plain) + apply(leg.acceleration, 0.5, weighted) * t) * t,
          apply(velocity, 1, turn), apply(leg.acceleration, 1, turn)};
}

const Course::Leg* Course::LegAt(double time) const {
  return std::ranges::upper_bound(legs_.begin() + 1, legs_.end(), time, {}, &Leg::start) - 1;
}

Course::Leg Course::At(double time) const {
  const Leg& leg = *LegAt(time);
  if (turn_rate_ != 0) return Turned(leg, time);
  const double t = time - leg.start;
  return {time, leg.position + (leg.velocity + leg.acceleration * (t / 2)) * t,
          leg.velocity + leg.acceleration * t, leg.acceleration};
}

double Course::TopSpeed(double from, double until, Vec3 velocity) const {
  // A turn keeps the speed, but may bring the heading round against the other's.
  const Vec3 relative_to = turn_rate_ == 0 ? velocity : Vec3{};
  double square = 0;
  for (const Leg* leg = LegAt(from); leg != legs_.end() && leg->start <= until; ++leg) {
    const double end = leg + 1 == legs_.end() ? until : std::min(until, leg[1].start);
    for (const double time : {std::max(from, leg->start), end}) {
      const Vec3 then = leg->velocity + leg->acceleration * (time - leg->start) - relative_to;
      square = std::max(square, Dot(then, then));
      if (IsZero(leg->acceleration)) break;
    }
  }
  return std::sqrt(square) + (turn_rate_ == 0 ? 0 : Norm(velocity));
}

std::optional<double> Course::RestTime() const {
  std::optional<double> time;
  for (size_t i = legs_.size(); i-- > 0;) {
    if (!IsZero(legs_[i].velocity) || !IsZero(legs_[i].acceleration)) break;
    time = legs_[i].start;
  }
  return time;
}

}  // namespace deadeye
