#include "core/src/query/throws/aim_space.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

constexpr double kPi = std::numbers::pi;

// The speed that it takes to get there at all: against gravity, drag, the clock or a runner.
double NaturalSpeed(const Thrower& thrower) {
  const Problem& problem = thrower.problem();
  const FlightModel& model = problem.model;
  const double distance = thrower.distance();
  const double decay = model.law.decay() / (model.law.ticks() ? model.law.time_step() : 1);
  const double unhindered = std::max({std::sqrt(Norm(model.steady()) * distance), decay * distance,
                                      distance / MaxFlightTime(problem.projectile).value_or(kNever),
                                      problem.course.TopSpeed(0, 0)});
  return unhindered * std::exp(std::min(model.air.quadratic_drag * distance / 2, 3.0));
}

}  // namespace

AimSpace::AimSpace(const Thrower& thrower) : problem_(thrower.problem()) {
  const Launcher& launcher = problem_.launcher;
  const double delay = problem_.delay();
  const double center = launcher.center_yaw_degrees();
  const double half_width = launcher.yaw_half_width_degrees();
  const double to_target = launcher.Mount(delay).YawDegrees(problem_.Gap(delay, delay));
  bearing_ = (center + std::clamp(TurnDegrees(center, to_target), -half_width, half_width)) *
             kRadiansPerDegree;

  const auto [least, most] = problem_.constraint.speeds;
  const double cap = problem_.model.speed_cap > 0 ? problem_.model.speed_cap : kMaxMagnitude;
  const double top = std::max(least, std::min({most, launcher.max_speed(), cap}));
  const double bottom = std::min(top, std::max(least, 1 / kMaxMagnitude));
  const bool limited = half_width < 180 && !IsFlip(&Vec3::x);
  low_ = {limited ? (center - half_width) * kRadiansPerDegree : -kInfinity,
          launcher.min_pitch_degrees() * kRadiansPerDegree, std::log(bottom)};
  high_ = {limited ? (center + half_width) * kRadiansPerDegree : kInfinity,
           launcher.max_pitch_degrees() * kRadiansPerDegree, std::log(top)};

  const double natural = NaturalSpeed(thrower);
  fastest_ = std::clamp(natural > 0 ? std::log(4 * natural) : high_.z, low_.z, high_.z);
  // A ball that rolls far needs much less speed than one that is lobbed.
  slowest_ = std::max(low_.z, fastest_ - std::log(problem_.projectile.bounce ? 16 : 6));
}

int AimSpace::dimensions() const {
  return static_cast<int>(std::ranges::count_if(kAxes, [&](auto axis) { return IsFree(axis); }));
}

std::vector<Vec3> AimSpace::Lobs() const {
  const Vec3 pull = problem_.model.steady();
  const double delay = problem_.delay();
  const Vec3 gap = problem_.Gap(delay, delay);
  const Frame mount = problem_.launcher.Mount(delay);
  const double speed = std::exp(fastest_);
  std::vector<Vec3> lobs;
  for (const double share : {1.0, 0.85, 0.7}) {
    // At the top speed, t^2 is a root of g^2 t^4 / 4 - (v^2 + g.d) t^2 + d^2.
    const Vec3 way = gap - problem_.frame().Ground(gap) * (1 - share);
    const double middle = speed * speed + Dot(pull, way);
    const double sum = middle + std::sqrt(middle * middle - Dot(pull, pull) * Dot(way, way));
    const double low = std::sqrt(2 * Dot(way, way) / sum);
    double high = std::sqrt(2 * sum / Dot(pull, pull));
    std::vector<double> times{low, high};
    if (IsFree(&Vec3::z)) {
      high = std::min(high, 0.97 * MaxFlightTime(problem_.projectile).value_or(kNever));
      times = {std::lerp(low, high, 0.3), std::lerp(low, high, 0.7), high};
    }
    for (const double time : times) {
      const Vec3 launch = way / time - pull * (time / 2);
      if (!IsFinite(launch) || IsZero(launch)) continue;
      lobs.push_back(Clamp(
          {bearing_, mount.PitchDegrees(launch) * kRadiansPerDegree, std::log(Norm(launch))}));
    }
  }
  return lobs;
}

// Steps by powers of a root of x^(d + 1) = x + 1 fill d dimensions evenly, however many are taken.
Vec3 AimSpace::EvenShares(int index) const {
  constexpr std::array kRoots{2.0, std::numbers::phi, 1.324717957244746, 1.2207440846057596};
  const double root = kRoots[dimensions()];
  Vec3 shares{0.5, 0.5, 0.5};
  double step = 1;
  for (const auto axis : kAxes) {
    if (!IsFree(axis)) continue;
    step /= root;
    const double turns = 0.5 + step * index;
    shares.*axis = turns - std::floor(turns);
  }
  return shares;
}

Vec3 AimSpace::SpreadAround(Vec3 aim, double radius, int index) const {
  return Clamp(aim + (EvenShares(index) - Vec3{0.5, 0.5, 0.5}) * (2 * radius));
}

Vec3 AimSpace::Spread(int index) const {
  const Vec3 shares = EvenShares(index);
  Vec3 aim{.x = bearing_};
  if (IsFlip(&Vec3::x)) {
    const bool forward = std::cos(bearing_) >= 0;
    aim.x = forward == (index % 3 < 2) ? 0 : kPi;
  } else {
    const double left = std::min(bearing_ - low_.x, kPi);
    const double right = std::min(high_.x - bearing_, kPi);
    const double even = shares.x * (left + right) - left;
    const double edge = even < 0 ? left : right;
    if (edge > 0) aim.x += even * (0.4 + 0.6 * std::abs(even) / edge);
  }
  // Evenly over the sphere, in 3D.
  const double pitch = shares.y;
  aim.y = problem_.scene.planar()
              ? std::lerp(low_.y, high_.y, pitch)
              : std::asin(std::lerp(std::sin(low_.y), std::sin(high_.y), pitch));
  aim.z = std::lerp(slowest_, fastest_, std::sqrt(shares.z));
  return Clamp(aim);
}

double AimSpace::Spacing(int count) const {
  const Vec3 sides{std::min(high_.x - low_.x, 4.0), std::min(high_.y - low_.y, 2.0),
                   fastest_ - slowest_};
  double volume = 1;
  for (const auto axis : kAxes) volume *= IsFree(axis) ? sides.*axis : 1;
  return std::pow(volume / count, 1.0 / std::max(dimensions(), 1));
}

Vec3 AimSpace::Clamp(Vec3 aim) const {
  for (const auto axis : kAxes) aim.*axis = std::clamp(aim.*axis, low_.*axis, high_.*axis);
  return aim;
}

std::optional<Shot> AimSpace::ShotAt(Vec3 aim) const {
  const Launcher& launcher = problem_.launcher;
  const Angles angles{TurnDegrees(0, aim.x / kRadiansPerDegree),
                      std::clamp(aim.y / kRadiansPerDegree, launcher.min_pitch_degrees(),
                                 launcher.max_pitch_degrees())};
  const auto [least, most] = problem_.constraint.speeds;
  Shot shot{.launch_time = launcher.ReadyTime(angles),
            .speed = std::clamp(std::min(std::exp(aim.z), launcher.max_speed()), least, most),
            .gravity = problem_.model.gravity};
  shot.direction = launcher.Mount(shot.launch_time).Direction(angles.yaw, angles.pitch);
  if (problem_.scene.planar()) shot.direction.z = 0;
  if (launcher.BrokenLimit(shot)) return std::nullopt;
  return shot;
}

}  // namespace deadeye
