#include "core/src/solve/classic/methods.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/src/math/constants.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/judge.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

constexpr double kDefaultTolerance = 1e-3;  // A share of the distance, or of the speed.

// The first t > 0 with |position + velocity t| = speed t + head_start: the law of cosines.
std::optional<double> LeadTime(Vec3 position, Vec3 velocity, double speed, double head_start) {
  const double a = (Norm(velocity) - speed) * (Norm(velocity) + speed);
  const double half_b = Dot(position, velocity) - speed * head_start;
  const double c = (Norm(position) - head_start) * (Norm(position) + head_start);
  const double root = std::sqrt(half_b * half_b - a * c);
  // Each form adds terms of one sign. The first holds at equal speeds, where a is zero.
  const double time = half_b <= 0 ? c / (root - half_b) : (half_b + root) / -a;
  return c > 0 && time > 0 && time <= kMaxMagnitude ? std::optional(time) : std::nullopt;
}

// One method at one launch time.
class ClassicAim {
 public:
  ClassicAim(const Problem& problem, const Iteration& iteration, double launch_time)
      : problem_(problem),
        iteration_(iteration),
        launch_time_(launch_time),
        speed_(problem.constraint.speeds.fastest),
        barrel_(problem.shooter().barrel_length) {
    const Course::Leg target = problem.course.At(launch_time);
    position_ = target.position - problem.launcher.Pivot(launch_time);
    velocity_ = target.velocity - problem.launcher.Inherited(launch_time);
  }

  std::optional<Attempt> StaticIteration() const {
    const double tolerance = iteration_.tolerance.value_or(kDefaultTolerance * Norm(position_));
    Vec3 point = problem_.course.Position(launch_time_);
    const std::optional<Shot> first = ShotAtStillPoint(point);
    if (!first) return std::nullopt;
    Attempt attempt{*first, 0};
    while (attempt.iterations < iteration_.max_iterations.value_or(5) && problem_.budget.Spend(8)) {
      ++attempt.iterations;
      const Vec3 next = problem_.course.Position(attempt.shot.impact_time());
      if (next == point) break;
      const std::optional<Shot> shot = ShotAtStillPoint(next);
      if (!shot) break;
      attempt.shot = *shot;
      if (Distance(next, point) <= tolerance) break;
      point = next;
    }
    return attempt;
  }

  std::optional<Attempt> CosinesGround() const {
    return Straight(Ground(position_), Ground(velocity_));
  }
  std::optional<Attempt> Cosines3D() const { return Straight(position_, velocity_); }

  std::optional<Attempt> CosinesGravity() const {
    const std::optional<Shot> shot = Lob(speed_);
    return shot ? std::optional(Attempt{*shot}) : std::nullopt;
  }

  // Bisects the ground speed, toward the greatest that the weapon's speed allows: the low arc.
  std::optional<Attempt> CosinesIterated() const {
    const double tolerance = iteration_.tolerance.value_or(kDefaultTolerance * speed_);
    std::optional<Shot> best;
    double low = 0;
    double high = speed_;
    double ground_speed = speed_ / std::numbers::sqrt2;
    int iterations = 0;
    while (iterations < iteration_.max_iterations.value_or(20) && problem_.budget.Spend(2)) {
      ++iterations;
      const std::optional<Shot> shot = Lob(ground_speed);
      bool too_fast = shot && shot->speed > speed_;
      if (shot && !too_fast) {
        best = shot;
        if (speed_ - shot->speed <= tolerance) break;
      } else if (shot && !best) {
        // Until one fits, it may be the climb that is too steep: go the way that needs less.
        const std::optional<Shot> faster = Lob(ground_speed * (1 + 1e-7));
        too_fast = faster && faster->speed > shot->speed;
      }
      (too_fast ? high : low) = ground_speed;
      ground_speed = (low + high) / 2;
      if (ground_speed == low || ground_speed == high) break;
    }
    return best ? std::optional(Attempt{*best, iterations}) : std::nullopt;
  }

  // Fires straight at the target, then moves the aim by what each shot missed by.
  std::optional<Attempt> Simulation() const {
    const double tolerance = iteration_.tolerance.value_or(kDefaultTolerance * Norm(position_));
    Shot shot = ShotAlong(position_, Norm(position_) / speed_, speed_);
    std::optional<Shot> best;
    double least_miss = kInfinity;
    int iterations = 0;
    while (iterations < iteration_.max_iterations.value_or(20) && !problem_.budget.exhausted()) {
      ++iterations;
      const Sample pass = PassingPoint(problem_, shot);
      if (pass.x == 0) break;
      shot.flight_time = pass.x;
      if (pass.value < least_miss) {
        least_miss = pass.value;
        best = shot;
      }
      if (pass.value <= tolerance) break;
      const Vec3 gap = Judge(problem_, shot).Gap(pass.x);
      shot.direction = UnitOr(shot.direction * (speed_ * pass.x + barrel_) + gap, shot.direction);
    }
    return best ? std::optional(Attempt{*best, iterations}) : std::nullopt;
  }

 private:
  Vec3 Ground(Vec3 v) const {
    return problem_.frame().IsVertical(v) ? Vec3{} : problem_.frame().Ground(v);
  }

  Shot ShotAlong(Vec3 aim, double flight_time, double speed) const {
    return {.launch_time = launch_time_,
            .flight_time = flight_time,
            .direction = UnitOr(aim, problem_.frame().forward),
            .speed = speed,
            .gravity = problem_.model.gravity};
  }

  // The soonest arc that the launcher can fire, so that a mortar lobs; else the soonest.
  std::optional<Shot> ShotAtStillPoint(Vec3 point) const {
    const Course course(point);
    Shooter ready = problem_.shooter();
    ready.launch_delay = launch_time_;
    ready.turret.reset();
    const Launcher launcher(problem_.scene, ready, problem_.course.Position(0) - ready.position);
    const ShotList shots = FindShots(problem_.With(course).With(launcher)).shots;
    for (const Shot& shot : shots) {
      if (!launcher.WithoutSpeedLimit().BrokenLimit(shot)) return shot;
    }
    return shots.empty() ? std::nullopt : std::optional(shots[0]);
  }

  std::optional<Attempt> Straight(Vec3 position, Vec3 velocity) const {
    const std::optional<double> time = LeadTime(position, velocity, speed_, barrel_);
    if (!time) return std::nullopt;
    return Attempt{ShotAlong(position + velocity * *time, *time, speed_)};
  }

  // Leads over the ground, and climbs as the textbook parabola must. The barrel covers less ground
  // the higher it points, so with one the pitch is found by going round again.
  std::optional<Shot> Lob(double ground_speed) const {
    constexpr int kMostRounds = 64;
    const Frame& frame = problem_.frame();
    const Vec3 fall = frame.up * frame.Height(problem_.model.steady());
    Shot shot;
    double cosine = 0;
    for (int round = 0; round < kMostRounds && problem_.budget.Spend(); ++round) {
      const std::optional<double> time =
          LeadTime(Ground(position_), Ground(velocity_), ground_speed, barrel_ * cosine);
      if (!time) return std::nullopt;
      shot = ShotAlong(position_ + (velocity_ - fall * (*time / 2)) * *time, *time, 0);
      const double before = cosine;
      cosine = Norm(frame.Ground(shot.direction));
      if (barrel_ == 0 || std::abs(cosine - before) <= 1e-15) break;
    }
    shot.speed = ground_speed / cosine;
    return shot.speed <= kMaxMagnitude ? std::optional(shot) : std::nullopt;
  }

  const Problem& problem_;
  const Iteration& iteration_;
  double launch_time_;
  double speed_;
  double barrel_;
  Vec3 position_;  // The target's, from the pivot.
  Vec3 velocity_;  // The target's, less what the projectile inherits.
};

}  // namespace

std::optional<Attempt> TryMethod(const Problem& problem, Method method, const Iteration& iteration,
                                 double launch_time) {
  const ClassicAim aim(problem, iteration, launch_time);
  switch (method) {
    case Method::kStaticIteration:
      return aim.StaticIteration();
    case Method::kCosinesGround:
      return aim.CosinesGround();
    case Method::kCosines3D:
      return aim.Cosines3D();
    case Method::kCosinesGravity:
      return aim.CosinesGravity();
    case Method::kCosinesIterated:
      return aim.CosinesIterated();
    case Method::kSimulation:
      return aim.Simulation();
    case Method::kExact:
      break;
  }
  return std::nullopt;
}

Sample PassingPoint(const Problem& problem, const Shot& shot) {
  constexpr int kMostWidenings = 6;
  double until = std::min(2 * shot.flight_time, problem.max_flight_time());
  Judge judge(problem, shot);
  Sample pass = judge.ClosestApproach(0, until);
  // Drag, or a target that flees, may leave the shot still closing in.
  for (int i = 0; i < kMostWidenings && pass.x > 0.99 * until; ++i) {
    if (until == problem.max_flight_time() || problem.budget.exhausted()) break;
    until = std::min(4 * until, problem.max_flight_time());
    pass = judge.ClosestApproach(0, until);
  }
  return pass;
}

}  // namespace deadeye
