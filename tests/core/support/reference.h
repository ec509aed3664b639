// Projectiles and targets moved forward by code that shares nothing with the solver. Up is +Y.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/world.h"
#include "deadeye/core/motion/target.h"

namespace deadeye::testing {

// Takes the step and the damping as given: it knows no engine's defaults.
class ReferenceFlight {
 public:
  ReferenceFlight(const World& world, const Projectile& projectile, Vec3 gravity)
      : engine_(world.engine),
        step_(world.time_step.value_or(0)),
        damping_(projectile.linear_damping.value_or(0)),
        wind_(world.wind),
        steady_(gravity + projectile.acceleration),
        drag_(projectile.quadratic_drag),
        lift_(projectile.spin * projectile.magnus) {}

  Vec3 Position(State body, double time) const {
    if (engine_ != Engine::kContinuous) return Ticked(body, time);
    if (drag_ > 0 || !IsZero(lift_)) return Integrated(body, time);
    if (damping_ == 0) return body.position + body.velocity * time + steady_ * (time * time / 2);
    const Vec3 terminal = wind_ + steady_ / damping_;
    return body.position + terminal * time -
           (body.velocity - terminal) * (std::expm1(-damping_ * time) / damping_);
  }

  // The greatest rise, up to `until`. The flight must rise and fall no more than once.
  double Apex(State body, double until) const {
    const auto rise = [&](double time) { return Position(body, time).y - body.position.y; };
    double low = 0;
    double high = until;
    for (int i = 0; i < 60; ++i) {
      const double middle = (low + high) / 2;
      const double nudge = std::min(1e-7 * until, (high - low) / 4);
      (rise(middle + nudge) > rise(middle - nudge) ? low : high) = middle;
    }
    const double tick = step_ > 0 ? std::min(until, std::round(low / step_) * step_) : 0;
    return std::max({0.0, rise(low), rise(tick), rise(until)});
  }

 private:
  Vec3 Force(Vec3 velocity) const {
    const Vec3 air = velocity - wind_;
    return steady_ + Cross(lift_, air) - air * (drag_ * Norm(air));
  }

  Vec3 Integrated(State body, double time) const {
    const auto slope = [&](Vec3 v) { return Force(v) - (v - wind_) * damping_; };
    for (double left = time; left > 0;) {
      const Vec3 v1 = body.velocity;
      const double h = std::min({left, 0.02, time / 50, 0.02 / (drag_ * Norm(v1 - wind_))});
      const Vec3 a1 = slope(v1);
      const Vec3 a2 = slope(v1 + a1 * (h / 2));
      const Vec3 a3 = slope(v1 + a2 * (h / 2));
      const Vec3 a4 = slope(v1 + a3 * h);
      body.position += (v1 + (a1 + a2 + a3) * (h / 6)) * h;
      body.velocity += (a1 + 2 * a2 + 2 * a3 + a4) * (h / 6);
      left -= h;
    }
    return body.position;
  }

  Vec3 Ticked(State body, double time) const {
    const double h = step_;
    for (int tick = 0;; ++tick) {
      const Vec3 before = body.position;
      auto& [x, v] = body;
      const Vec3 force = Force(v);
      switch (engine_) {
        case Engine::kExplicitEuler:
          x += v * h;
          v += (force - (v - wind_) * damping_) * h;
          break;
        case Engine::kGodot3In3D:
          if (tick > 0) v = v * (1 - damping_ * h) + force * h;
          x += v * h;
          break;
        case Engine::kBullet:
          v = v * std::pow(1 - damping_, h) + force * h;
          x += v * h;
          break;
        case Engine::kBox2D2:
          v = (v + force * h) / (1 + damping_ * h);
          x += v * h;
          break;
        default:
          throw std::invalid_argument("The reference does not step this engine");
      }
      if ((tick + 1) * h >= time) return Lerp(before, x, time / h - tick);
    }
  }

  Engine engine_;
  double step_;
  double damping_;
  Vec3 wind_;
  Vec3 steady_;
  double drag_;
  Vec3 lift_;
};

// For a target with at most one of: a top speed, braking, a floor, a turn, a path and samples.
inline Vec3 ReferencePosition(const Target& target, double time) {
  Vec3 at = target.position;
  const Vec3 v = target.velocity;
  const Vec3 a = target.acceleration;
  const auto steady = [&](double t) { return at + v * t + a * (t * t / 2); };
  if (target.path) {
    double walk = target.path->speed * time;
    for (const Vec3 waypoint : target.path->waypoints) {
      const double leg = Distance(at, waypoint);
      if (walk < leg) return Lerp(at, waypoint, walk / leg);
      walk -= leg;
      at = waypoint;
    }
    return at;
  }
  double since = 0;
  for (const TimedPosition& sample : target.samples) {
    if (time <= sample.time || &sample == &target.samples.back()) {
      return Lerp(at, sample.position, (time - since) / (sample.time - since));
    }
    at = sample.position;
    since = sample.time;
  }
  if (target.max_speed) {
    const double spare = *target.max_speed * *target.max_speed - Dot(v, v);
    const double top =
        (std::sqrt(Dot(v, a) * Dot(v, a) + Dot(a, a) * spare) - Dot(v, a)) / Dot(a, a);
    return time < top ? steady(time) : steady(top) + (v + a * top) * (time - top);
  }
  if (target.braking > 0) {
    const double t = std::min(time, Norm(v) / target.braking);
    return at + v * (t - target.braking * t * t / (2 * Norm(v)));
  }
  if (const double rate = target.turn_rate_degrees * std::numbers::pi / 180; rate != 0) {
    const Vec3 ahead{v.x, 0, v.z};
    const Vec3 inward{v.z, 0, -v.x};
    return at + Vec3{0, v.y * time, 0} +
           (ahead * std::sin(rate * time) + inward * (1 - std::cos(rate * time))) / rate;
  }
  at = steady(time);
  if (target.floor_height) at.y = std::max(at.y, *target.floor_height);
  return at;
}

}  // namespace deadeye::testing
