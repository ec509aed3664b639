#include "core/src/solve/heights.h"

#include <algorithm>
#include <cmath>

#include "core/src/flight/flight.h"
#include "core/src/math/constants.h"
#include "core/src/math/search.h"

namespace deadeye {
namespace {

constexpr double kRounding = 1e-13;

double SignedRoot(double x) { return std::copysign(std::sqrt(std::abs(x)), x); }

// From the muzzle to the target.
Vec3 Chord(const Problem& problem, const Shot& shot) {
  return problem.course.Position(shot.impact_time()) - LaunchOf(problem, shot).position;
}

bool ApexIsBelowTarget(const Problem& problem, const Shot& shot, double apex_height) {
  const Vec3 chord = Chord(problem, shot);
  return AskedHeight(problem, shot, apex_height) <
         problem.frame().Height(chord) - kRounding * Norm(chord);
}

// sqrt(rise) + sqrt(fall), less the same for the asked apex. In a vacuum that is linear in the
// flight time, so unlike the apex itself it crosses zero cleanly even where the apex is at one end
// of the flight. A flight that only climbs or only falls is marked down by how steeply it does.
double ApexExcess(const Problem& problem, const Shot& shot, double apex_height) {
  const Frame& frame = problem.frame();
  const FlightModel model = ModelOf(problem, shot);
  const Vec3 velocity = LaunchOf(problem, shot).velocity;
  Flight flight(model, {{}, velocity}, problem.budget);
  const double peak_time = flight.PeakTime(frame.up, shot.flight_time);
  const State end = flight.At(shot.flight_time);
  const double rise = frame.Height(flight.At(peak_time).position);
  const double fall = std::max(0.0, rise - frame.Height(end.position));
  double steepness = 0;
  if (peak_time == 0) steepness = -frame.Height(velocity);
  if (peak_time == shot.flight_time) steepness = frame.Height(end.velocity);

  const double asked = AskedHeight(problem, shot, apex_height);
  const Vec3 chord = Chord(problem, shot);
  problem.budget.Spend(4);
  return std::sqrt(rise) + std::sqrt(fall) - std::sqrt(asked) -
         SignedRoot(asked - frame.Height(chord)) -
         (steepness > 0 ? steepness * shot.flight_time / std::sqrt(Norm(chord) + asked) : 0);
}

double MidflightExcess(const Problem& problem, const Shot& shot, double midflight_height) {
  const FlightModel model = ModelOf(problem, shot);
  Flight flight(model, {{}, LaunchOf(problem, shot).velocity}, problem.budget);
  problem.budget.Spend(2);
  return problem.frame().Height(flight.At(shot.flight_time / 2).position) -
         AskedHeight(problem, shot, midflight_height);
}

// The gravity that gives `shot` its height in a vacuum, if the muzzle stays where it is.
double VacuumGravity(const Problem& problem, const Shot& shot, const LateralLaunch& mode) {
  const double end = problem.frame().Height(Chord(problem, shot));
  const double asked =
      AskedHeight(problem, shot, mode.apex_height ? *mode.apex_height : *mode.midflight_height);
  const double root = std::sqrt(std::abs(asked)) + std::sqrt(std::max(0.0, asked - end));
  const double sag = mode.apex_height ? 2 * root * root : 4 * (2 * asked - end);
  return sag / (shot.flight_time * shot.flight_time) + problem.frame().Height(problem.model.push);
}

Member WithSolvedGravity(ShotFamily& family, double time, const LateralLaunch& mode) {
  const Problem& problem = family.problem();
  const auto under = [&](double gravity) {
    return family.At(time, Vec3{} - problem.frame().up * gravity);
  };
  const auto excess_of = [&](const Shot& shot) {
    return mode.apex_height ? ApexExcess(problem, shot, *mode.apex_height)
                            : MidflightExcess(problem, shot, *mode.midflight_height);
  };
  const Member weightless = under(0);
  const double size = Norm(Chord(problem, weightless));
  const double scale = size / (time * time);
  const double guess = VacuumGravity(problem, weightless, mode);
  if (problem.model.law.vacuum() && !problem.model.simulated() &&
      problem.shooter().barrel_length == 0) {
    Member member = under(std::max(0.0, guess));
    member.hits &= guess >= -kRounding * scale;
    return member;
  }

  if (problem.model.simulated() && !weightless.hits) return weightless;

  const double accuracy = problem.model.simulated() ? 1e-9 : kRounding;
  const auto excess = [&](double gravity) {
    const Member member = under(gravity);
    if (problem.model.simulated() && !member.hits) return kNoValue;
    const double value = excess_of(member);
    return std::abs(value) < 0.01 * accuracy * (mode.apex_height ? std::sqrt(size) : size) ? 0
                                                                                           : value;
  };
  Sample low{0, excess_of(weightless)};
  const double noise = mode.apex_height ? std::sqrt(accuracy * size) : accuracy * size;
  Member failed = weightless;
  failed.hits &= std::abs(low.value) <= noise;
  if (!(low.value < -noise)) return failed;
  // More gravity needs a higher arc.
  constexpr int kMostGrowths = 40;
  double gravity = std::max(1.25 * guess, 1e-3 * scale);
  for (int i = 0; i < kMostGrowths && !problem.budget.exhausted(); ++i, gravity *= 4) {
    const Sample high{gravity, excess(gravity)};
    if (high.value >= 0) return under(FindRoot(excess, low, high));
    if (!(high.value > low.value)) break;
    low = high;
  }
  return failed;
}

}  // namespace

double AskedHeight(const Problem& problem, const Shot& shot, double asked) {
  const auto [full_height_distance, above_higher_end] = problem.projectile.height_rule;
  if (full_height_distance == 0 && !above_higher_end) return asked;
  const Vec3 chord = Chord(problem, shot);
  if (full_height_distance > 0) {
    asked *= std::min(1.0, Norm(problem.frame().Ground(chord)) / full_height_distance);
  }
  return above_higher_end ? asked + std::max(0.0, problem.frame().Height(chord)) : asked;
}

Member MeasureApex(ShotFamily& family, double flight_time, double apex_height) {
  const Problem& problem = family.problem();
  Member member = family.At(flight_time);
  const double gravity = -problem.frame().Height(problem.model.steady());
  member.excess = std::sqrt(2 * gravity) * ApexExcess(problem, member, apex_height);
  member.hits &= !ApexIsBelowTarget(problem, member, apex_height);
  return member;
}

Member MemberOfMode(ShotFamily& family, double flight_time) {
  const Problem& problem = family.problem();
  if (!SolvesGravity(problem.projectile.launch)) return family.At(flight_time);
  const auto& mode = std::get<LateralLaunch>(problem.projectile.launch);
  Member member = WithSolvedGravity(family, flight_time, mode);
  if (mode.apex_height) member.hits &= !ApexIsBelowTarget(problem, member, *mode.apex_height);
  return member;
}

}  // namespace deadeye
