#include "core/src/solve/heights.h"

#include <algorithm>
#include <cmath>

#include "core/src/flight/flight.h"
#include "core/src/math/search.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

// From the muzzle to the target.
Vec3 Chord(const Problem& problem, const Shot& shot) {
  return problem.Gap(shot.launch_time, shot.impact_time()) -
         shot.direction * problem.shooter().barrel_length;
}

double AskedHeight(const Problem& problem, Vec3 chord, double asked) {
  const auto [full_height_distance, above_higher_end] = problem.projectile.height_rule;
  if (full_height_distance > 0) {
    asked *= std::min(1.0, Norm(problem.frame().Ground(chord)) / full_height_distance);
  }
  return above_higher_end ? asked + std::max(0.0, problem.frame().Height(chord)) : asked;
}

}  // namespace

Profile FlyProfile(const Problem& problem, const FlightModel& model, const Shot& shot) {
  const Frame& frame = problem.frame();
  const State launch = problem.launcher.Launch(shot);
  // Only layers of air need its true place, which would cost the heights digits.
  const Vec3 start = model.layers.empty() ? Vec3{} : launch.position;
  Flight flight(model, {start, launch.velocity}, problem.budget, problem.accuracy);
  const auto height = [&](double time) { return frame.Height(flight.At(time).position - start); };
  const State end = flight.At(shot.flight_time);
  Profile profile{end.position - start + shot.direction * problem.shooter().barrel_length,
                  end.velocity};
  if (problem.constraint.needs_peak) {
    profile.rise = height(flight.PeakTime(frame.up, shot.flight_time));
    profile.fall = profile.rise - frame.Height(end.position - start);
  }
  if (problem.constraint.needs_middle) profile.middle = height(shot.flight_time / 2);
  problem.budget.Spend(3);
  return profile;
}

Profile ProfileOf(const Problem& problem, const Member& member) {
  return member.flown
             ? member.profile
             : FlyProfile(problem, {problem.model.law, member.gravity, problem.model.push}, member);
}

Heights ApexRoots(const Problem& problem, const Member& member, double apex_height) {
  const Frame& frame = problem.frame();
  const Profile profile = ProfileOf(problem, member);
  const Vec3 chord = Chord(problem, member);
  const double asked = AskedHeight(problem, chord, apex_height);
  double steepness = 0;
  if (profile.rise <= 0) steepness = -frame.Height(problem.launcher.Launch(member).velocity);
  if (profile.fall <= 0) steepness = std::max(steepness, frame.Height(profile.velocity));
  return {
      std::sqrt(asked) + std::sqrt(std::max(0.0, asked - frame.Height(chord))),
      std::sqrt(std::max(0.0, profile.rise)) + std::sqrt(std::max(0.0, profile.fall)) -
          (steepness > 0 ? steepness * member.flight_time / std::sqrt(Norm(chord) + asked) : 0)};
}

Heights ApexSags(const Problem& problem, const Member& member, double apex_height) {
  const auto [asked, flown] = ApexRoots(problem, member, apex_height);
  return {2 * asked * std::abs(asked), 2 * flown * std::abs(flown)};
}

Heights MidflightSags(const Problem& problem, const Member& member, double midflight_height) {
  const Vec3 chord = Chord(problem, member);
  const double end = problem.frame().Height(chord);
  return {4 * (2 * AskedHeight(problem, chord, midflight_height) - end),
          4 * (2 * ProfileOf(problem, member).middle - end)};
}

double Headroom(const Problem& problem, const Member& member, double apex_height) {
  const Vec3 chord = Chord(problem, member);
  return AskedHeight(problem, chord, apex_height) - problem.frame().Height(chord);
}

bool ApexIsBelowTarget(const Problem& problem, const Member& member, double apex_height) {
  return Headroom(problem, member, apex_height) < -kRounding * Norm(Chord(problem, member));
}

double ClimbSpeed(const Problem& problem, Shot shot, Vec3 ground, double apex_height) {
  const Frame& frame = problem.frame();
  const double height = AskedHeight(problem, Chord(problem, shot), apex_height);
  const double gravity = -frame.Height(problem.model.steady());
  const Vec3 inherited = problem.launcher.Inherited(shot.launch_time);
  const double in_vacuum = std::sqrt(2 * gravity * height);
  const double accuracy = !problem.model.simulated()             ? kEpsilon
                          : problem.accuracy == Accuracy::kRough ? 1e-4
                                                                 : 1e-9;
  // As the climb that would give the same rise in a vacuum, so that its slope is about 1.
  const auto excess = [&](double climb) {
    const Vec3 velocity = ground + frame.Ground(inherited) + frame.up * climb;
    shot.direction = UnitOr(velocity - inherited, frame.up);
    const FlightModel model = problem.ModelOf(shot);
    const Vec3 muzzle = problem.launcher.Launch(shot).position;
    Flight flight(model, {muzzle, velocity}, problem.budget, problem.accuracy);
    const Vec3 peak = flight.At(flight.PeakTime(frame.up, problem.max_flight_time())).position;
    const double rise = problem.budget.Spend(4) ? frame.Height(peak - muzzle) : kNoValue;
    return Sample{climb, std::sqrt(2 * gravity * rise) - in_vacuum, 8 * accuracy * in_vacuum};
  };
  const bool plain = height == 0 || (problem.model.law.vacuum() && !problem.model.simulated());
  return (plain ? in_vacuum : FollowRoot(excess, excess(in_vacuum), 0, kMaxMagnitude, 1).x) -
         frame.Height(inherited);
}

}  // namespace deadeye
