// A game's own mounts and projectiles, in code that shares nothing with the solver. Up is +Y, and
// forward +Z.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/aim/world.h"

namespace deadeye::game {

inline constexpr double kDegree = std::numbers::pi / 180;

inline Quaternion Times(const Quaternion& a, const Quaternion& b) {
  return {
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

// About `turn`, by its length in radians.
inline Quaternion Rotation(Vec3 turn) {
  const Vec3 part = UnitOr(turn, {}) * std::sin(Norm(turn) / 2);
  return {part.x, part.y, part.z, std::cos(Norm(turn) / 2)};
}

inline Quaternion Inverse(const Quaternion& q) { return {-q.x, -q.y, -q.z, q.w}; }

inline Vec3 Apply(const Quaternion& q, Vec3 v) {
  const Quaternion turned = Times(Times(q, {v.x, v.y, v.z, 0}), Inverse(q));
  return {turned.x, turned.y, turned.z};
}

inline double Yaw(Vec3 v) { return std::atan2(v.x, v.z) / kDegree; }
inline double Pitch(Vec3 v) { return std::atan2(v.y, std::hypot(v.x, v.z)) / kDegree; }
inline Vec3 Pointing(double yaw, double pitch) {
  const double level = std::cos(pitch * kDegree);
  return {level * std::sin(yaw * kDegree), std::sin(pitch * kDegree),
          level * std::cos(yaw * kDegree)};
}

// A shooter with a unit `orientation`, or else a `facing`.
class Mount {
 public:
  explicit Mount(const Shooter& shooter) : shooter_(shooter) {}

  Quaternion Hull(double time) const {
    const Quaternion now = shooter_.orientation.value_or(
        Rotation({0, Yaw(shooter_.facing.value_or(Vec3{0, 0, 1})) * kDegree, 0}));
    return Times(Rotation(shooter_.angular_velocity * time), now);
  }

  // A direction in the world, as the hull sees it.
  Vec3 Local(Vec3 direction, double time) const { return Apply(Inverse(Hull(time)), direction); }

  double ReadyTime(Vec3 local) const {
    if (!shooter_.turret) return shooter_.launch_delay;
    const Vec3 rest = Local(shooter_.turret->aim_direction.value(), 0);
    double yaw = std::remainder(Yaw(local) - Yaw(rest), 360);
    if (const auto& limits = shooter_.yaw_limits) {
      yaw = std::remainder(Yaw(local) - limits->center_degrees, 360) -
            std::remainder(Yaw(rest) - limits->center_degrees, 360);
    }
    return shooter_.launch_delay +
           std::max(std::abs(yaw) / shooter_.turret->yaw_rate_degrees.value_or(INFINITY),
                    std::abs(Pitch(local) - Pitch(rest)) /
                        shooter_.turret->pitch_rate_degrees.value_or(INFINITY));
  }

  bool Allows(Vec3 local, double speed) const {
    constexpr double kSlack = 1e-8;
    const auto [center, half_width] = shooter_.yaw_limits.value_or(YawLimits{0, 180});
    return speed <= shooter_.max_speed.value_or(INFINITY) + kSlack &&
           Pitch(local) >= shooter_.min_pitch_degrees.value_or(-90) - kSlack &&
           Pitch(local) <= shooter_.max_pitch_degrees.value_or(90) + kSlack &&
           (std::abs(Pitch(local)) > 90 - 1e-4 ||
            std::abs(std::remainder(Yaw(local) - center, 360)) <= half_width + kSlack);
  }

  State Fire(double time, Vec3 direction, double speed) const {
    const auto [forward, up, side] = shooter_.hand_offset;
    const Vec3 arm = Apply(Hull(time), {side, up, forward});
    const Vec3 velocity = shooter_.velocity + shooter_.acceleration * time;
    return {shooter_.position + (shooter_.velocity + velocity) * (time / 2) + arm +
                direction * shooter_.barrel_length,
            (velocity + Cross(shooter_.angular_velocity, arm)) * shooter_.velocity_inheritance +
                direction * speed};
  }

 private:
  const Shooter& shooter_;
};

// A projectile in flight. It takes the step and the damping as given: it knows no defaults.
class Shell {
 public:
  // `gravity` is before any scale.
  Shell(const World& world, const Projectile& projectile, Vec3 gravity, State launch, Vec3 aim)
      : world_(world), projectile_(projectile), gravity_(gravity), aim_(aim), body_(launch) {
    if (world.engine == Engine::kContinuous) body_.velocity = Limited(body_.velocity);
    trail_.push_back(launch.position);
  }

  // Times must not go back.
  State At(double time) {
    return world_.engine == Engine::kContinuous ? Integrate(time) : Tick(time);
  }

  // Its positions so far, with each turn from climbing to falling among them.
  const std::vector<Vec3>& trail() const { return trail_; }

 private:
  double top() const { return projectile_.top_speed.value_or(INFINITY); }
  double damping() const { return projectile_.linear_damping.value_or(0); }
  Vec3 Limited(Vec3 v) const { return Norm(v) > top() ? v * (top() / Norm(v)) : v; }

  // The phase at a time, with its end as its duration.
  Phase PhaseAt(double time) const {
    double end = 0;
    for (Phase phase : projectile_.phases) {
      phase.duration = end += phase.duration.value_or(INFINITY);
      if (time < end - 1e-12) return phase;
    }
    return {.duration = INFINITY};
  }

  double Density(double height) const {
    const std::vector<AirLayer>& layers = world_.air_layers;
    double density = layers.empty() ? 1 : layers[0].density;
    for (size_t i = 1; i < layers.size(); ++i) {
      const double share =
          (height - layers[i - 1].height) / (layers[i].height - layers[i - 1].height);
      density += std::clamp(share, 0.0, 1.0) * (layers[i].density - layers[i - 1].density);
    }
    return density;
  }

  Vec3 Force(const State& body, const Phase& phase) const {
    const Vec3 air = body.velocity - world_.wind;
    return gravity_ * phase.gravity_scale.value_or(projectile_.gravity_scale.value_or(1)) +
           projectile_.acceleration +
           (phase.along_velocity ? UnitOr(body.velocity, aim_) : aim_) * phase.thrust +
           (Cross(projectile_.spin, air) * projectile_.magnus -
            air * (projectile_.quadratic_drag * Norm(air))) *
               Density(body.position.y);
  }

  State RungeKutta(const Phase& phase, double h) const {
    const bool at_top = Norm(body_.velocity) >= top() * (1 - 1e-9);
    const auto rates = [&](const State& from, double by) {
      const State body{body_.position + from.position * by, body_.velocity + from.velocity * by};
      const Vec3 v = body.velocity;
      const Vec3 a = Force(body, phase) - (v - world_.wind) * damping();
      return State{v, at_top ? a - v * (std::max(0.0, Dot(a, v)) / Dot(v, v)) : a};
    };
    const State k1 = rates({}, 0);
    const State k2 = rates(k1, h / 2);
    const State k3 = rates(k2, h / 2);
    const State k4 = rates(k3, h);
    return {
        body_.position + (k1.position + 2 * (k2.position + k3.position) + k4.position) * (h / 6),
        body_.velocity + (k1.velocity + 2 * (k2.velocity + k3.velocity) + k4.velocity) * (h / 6)};
  }

  // However fast it flies, no step may stride over the corners of the density.
  double TimeToLayers() const {
    double gap = INFINITY;
    for (const AirLayer& layer : world_.air_layers)
      gap = std::min(gap, std::abs(body_.position.y - layer.height));
    return std::max(0.004, gap / Norm(body_.velocity));
  }

  State Integrate(double until) {
    while (time_ < until) {
      const Phase phase = PhaseAt(time_);
      const double airspeed = Distance(body_.velocity, world_.wind);
      const bool has_corners = projectile_.top_speed || !world_.air_layers.empty();
      double h = std::min({until - time_, *phase.duration - time_, TimeToLayers(),
                           std::max(time_ / 500, has_corners ? 0.004 : 0.02),
                           0.02 / (projectile_.quadratic_drag * airspeed),
                           0.05 * (airspeed + 1) / Norm(Force(body_, phase)),
                           phase.along_velocity
                               ? 1e-6 + 0.03 * Norm(body_.velocity) / Norm(Force(body_, phase))
                               : INFINITY});
      State next = RungeKutta(phase, h);
      // Creeps up on the top speed and on each peak.
      while (h > 1e-6 && ((Norm(next.velocity) > top() * (1 + 1e-6)) ||
                          (body_.velocity.y > 1e-4 && next.velocity.y < -1e-4))) {
        next = RungeKutta(phase, h /= 2);
      }
      body_ = {next.position, Limited(next.velocity)};
      time_ = h == until - time_ ? until : time_ + h;
      trail_.push_back(body_.position);
    }
    return body_;
  }

  State Stepped() const {
    const double h = world_.time_step.value();
    const Vec3 force = Force(body_, PhaseAt(time_));
    auto [x, v] = body_;
    switch (world_.engine) {
      case Engine::kExplicitEuler:
        return {x + v * h, Limited(v + (force - (v - world_.wind) * damping()) * h)};
      case Engine::kUnrealProjectile:
        v = Limited(v + force * h);
        return {x + (body_.velocity + v) * (h / 2), v};
      case Engine::kBullet:
        v = Limited(v * std::pow(1 - damping(), h) + force * h);
        break;
      case Engine::kBox2D2:
        v = Limited((v + force * h) / (1 + damping() * h));
        break;
      case Engine::kUnity3D:
        v = Limited((v + force * h) * (1 - damping() * h));
        break;
      default:
        throw std::invalid_argument("The game does not step this engine");
    }
    return {x + v * h, v};
  }

  State Tick(double until) {
    const double h = world_.time_step.value();
    while ((ticks_ + 1) * h <= until) {
      body_ = Stepped();
      time_ = ++ticks_ * h;
      trail_.push_back(body_.position);
    }
    const State next = Stepped();
    const double share = until / h - ticks_;
    return {Lerp(body_.position, next.position, share), Lerp(body_.velocity, next.velocity, share)};
  }

  const World& world_;
  const Projectile& projectile_;
  Vec3 gravity_;
  Vec3 aim_;
  State body_;
  double time_ = 0;
  int ticks_ = 0;
  std::vector<Vec3> trail_;
};

}  // namespace deadeye::game
