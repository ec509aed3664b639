#include "core/src/solve/shot.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/src/flight/flight.h"

namespace deadeye {
namespace {

// A lob high enough is vertical to rounding, but still needs the bearing of its target.
bool HidesItsYaw(const Problem& problem, const Shot& shot) {
  const Launcher& launcher = problem.launcher;
  if (!problem.shooter().yaw_limits || Norm(problem.frame().Ground(shot.direction)) > 1e-9) {
    return false;
  }
  const Vec3 gap = problem.course.Position(shot.impact_time()) - launcher.Pivot(shot.launch_time) -
                   launcher.inherited() * problem.model.law.At(shot.flight_time).reach;
  return shot.speed * shot.flight_time > 1e5 * Norm(gap) && !launcher.AllowsYaw(gap);
}

}  // namespace

FlightModel ModelOf(const Problem& problem, const Shot& shot) {
  FlightModel model = problem.model;
  model.gravity = shot.gravity;
  return model;
}

double MissDistance(const Problem& problem, const Shot& shot) {
  const FlightModel model = ModelOf(problem, shot);
  Flight flight(model, LaunchOf(problem, shot), problem.budget);
  return Distance(flight.At(shot.flight_time).position,
                  problem.course.Position(shot.impact_time()));
}

Sample ClosestApproach(const Problem& problem, const Shot& shot, double until) {
  constexpr int kCells = 32;
  const FlightModel model = ModelOf(problem, shot);
  Flight flight(model, LaunchOf(problem, shot), problem.budget);
  // Unlike the distance, its square is smooth where the two meet.
  const auto square = [&](double time) {
    problem.budget.Spend();
    const Vec3 gap = flight.At(time).position - problem.course.Position(shot.launch_time + time);
    return Dot(gap, gap);
  };
  Sample best{0, square(0)};
  for (const Sample& dip : FindMinima(square, EvenKnots(0, until, kCells))) {
    if (dip.value < best.value) best = dip;
  }
  return {best.x, std::sqrt(best.value)};
}

std::optional<Rejection> BrokenLimit(const Problem& problem, const Shot& shot) {
  if (const auto broken = problem.launcher.BrokenLimit(shot.direction, shot.speed)) return broken;
  if (HidesItsYaw(problem, shot)) return Rejection::kYaw;
  if (problem.model.speed_cap == 0) return std::nullopt;
  const FlightModel model = ModelOf(problem, shot);
  Flight flight(model, LaunchOf(problem, shot), problem.budget);
  constexpr double kRounding = 1e-13;
  if (flight.TopSpeed(shot.flight_time) > model.speed_cap * (1 + kRounding)) {
    return Rejection::kSpeedCap;
  }
  return std::nullopt;
}

std::optional<Contact> Blocker(const Problem& problem, const Shot& shot) {
  if (problem.scene.obstacles().empty()) return std::nullopt;
  const FlightModel model = ModelOf(problem, shot);
  Flight flight(model, LaunchOf(problem, shot), problem.budget);
  const double radius = problem.projectile.radius;
  std::optional<Contact> contact =
      problem.scene.obstacles().FirstContact(flight,
                                             {.until = shot.flight_time,
                                              .radius = radius,
                                              .arrives = true,
                                              .launch_time = shot.launch_time,
                                              .ignored = problem.ignored()},
                                             problem.budget);
  // A shot that already touches the target's body has hit it.
  if (contact && problem.target_radius > 0 &&
      Distance(contact->position, problem.course.Position(shot.launch_time + contact->time)) <=
          problem.target_radius + radius) {
    return std::nullopt;
  }
  return contact;
}

std::optional<Solution> Describe(const Problem& problem, const Shot& shot) {
  const Frame& frame = problem.frame();
  const FlightModel model = ModelOf(problem, shot);
  const State launch = LaunchOf(problem, shot);
  Flight flight(model, launch, problem.budget);
  const State impact = flight.At(shot.flight_time);
  const Vec3 peak = flight.At(flight.PeakTime(frame.up, shot.flight_time)).position;
  Solution solution{
      .launch_position = launch.position,
      .launch_velocity = launch.velocity,
      .aim_direction = shot.direction,
      .yaw_degrees = problem.launcher.YawDegrees(shot.direction),
      .pitch_degrees = frame.PitchDegrees(shot.direction),
      .flight_time = shot.flight_time,
      .impact_position = impact.position,
      .impact_velocity = impact.velocity,
      .apex_height = frame.Height(peak - launch.position),
      .gravity = shot.gravity,
      .miss_distance = Distance(impact.position, problem.course.Position(shot.impact_time())),
      .launch_time = shot.launch_time,
      .launch_speed = shot.speed,
      .speed_change = shot.speed_change,
  };
  if (problem.scene.planar()) {
    solution.angle_degrees = Atan2Degrees(shot.direction.y, shot.direction.x);
  }
  // Every other number goes into one of these.
  if (!std::isfinite(solution.miss_distance + solution.apex_height + solution.speed_change) ||
      !IsFinite(impact.velocity + launch.velocity)) {
    return std::nullopt;
  }
  return solution;
}

}  // namespace deadeye
