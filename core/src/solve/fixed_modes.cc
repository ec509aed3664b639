#include "core/src/solve/fixed_modes.h"

#include <optional>
#include <utility>

#include "core/src/solve/fast_paths.h"
#include "core/src/solve/heights.h"
#include "core/src/solve/kernel/flight_times.h"
#include "core/src/solve/kernel/simulated_arcs.h"
#include "core/src/solve/time_span.h"

namespace deadeye {
namespace {

void Keep(ShotFamily& family, double flight_time, Found& found) {
  const Member member = MemberOfMode(family, flight_time);
  if (member.hits) found.shots.push_back(member);
}

// Nothing where no fast path is sure of every flight time.
std::optional<Found> FastShots(ShotFamily& family, const std::optional<Chase>& chase) {
  const Problem& problem = family.problem();
  if (!chase || IsZero(chase->position) || chase->speed == 0 || problem.model.simulated()) {
    return std::nullopt;
  }
  const FlightLaw& law = problem.model.law;
  const std::optional<FlightTimes> times =
      law.vacuum() ? VacuumFlightTimes(*chase) : DampedFlightTimes(law, *chase);
  if (!times) return std::nullopt;
  problem.budget.Spend(law.vacuum() ? 4 : 20);
  Found found;
  for (const double time : *times) {
    if (time > problem.max_flight_time()) break;
    Keep(family, time, found);
  }
  return found;
}

// The same under quadratic drag, for a fixed speed.
std::optional<Found> FastSimulatedShots(const Problem& problem, double launch_time,
                                        const std::optional<Chase>& chase) {
  if (!chase || !problem.model.simulated()) return std::nullopt;
  const std::optional<SimulatedArcList> arcs = SimulatedArcs(problem.model, *chase, problem.budget);
  if (!arcs) return std::nullopt;
  Found found;
  for (const SimulatedArc& arc : *arcs) {
    if (arc.flight_time > problem.max_flight_time()) break;
    found.shots.push_back(ShotOf(problem, launch_time, arc));
    found.shots.back().speed = chase->speed;
  }
  return found;
}

}  // namespace

Found ShotsOfMode(const Problem& problem, double launch_time, FixedSpeed mode) {
  const std::optional<Chase> chase = ChaseOf(problem, launch_time, mode.speed);
  if (auto found = FastSimulatedShots(problem, launch_time, chase)) return *std::move(found);
  const SpeedBounds speeds{mode.speed, mode.speed};
  ShotFamily family(problem, launch_time, speeds);
  std::optional<Found> found = FastShots(family, chase);
  if (!found) {
    found = family.Roots(SpanOf(problem, launch_time, speeds), [&](double time) {
      Member member = family.At(time);
      member.excess = member.speed - mode.speed;
      return member;
    });
  }
  for (Shot& shot : found->shots) shot.speed = mode.speed;
  return *std::move(found);
}

Found ShotsOfMode(const Problem& problem, double launch_time, const LateralLaunch& mode) {
  const Frame& frame = problem.frame();
  const bool solves_gravity = SolvesGravity(problem.projectile.launch);
  FlightModel weightless = problem.model;
  weightless.gravity = {};
  // Seen from above, it is a fixed speed.
  std::optional<Chase> chase = ChaseOf(problem, launch_time, mode.speed);
  if (chase) {
    if (solves_gravity) chase->gravity = weightless.steady();
    for (Vec3* v : {&chase->position, &chase->velocity, &chase->acceleration, &chase->gravity}) {
      *v = frame.IsVertical(*v) ? Vec3{} : frame.Ground(*v);
    }
  }
  ShotFamily family(problem, launch_time);
  if (std::optional<Found> found = FastShots(family, chase)) return *std::move(found);

  // The world's gravity says nothing of how long a flight under a solved one can last. Drag on
  // the climb slows the shot over the ground, which a quarter of the speed allows for.
  const TimeSpan span =
      solves_gravity && problem.model.simulated()
          ? SpanOf(problem.With(weightless), launch_time, {mode.speed / 4, mode.speed})
          : SpanOf(problem, launch_time, {});
  const auto measured = [&](Member member) {
    member.excess = member.speed * Norm(frame.Ground(member.direction)) - mode.speed;
    return member;
  };
  if (!solves_gravity || problem.model.simulated()) {
    return family.Roots(span, [&](double time) { return measured(MemberOfMode(family, time)); });
  }
  // In closed form, gravity moves the track over the ground only by tilting the barrel. So it
  // need not be solved for where the track is off by more than that.
  const double barrel = problem.shooter().barrel_length;
  Found found = family.Roots(span, [&](double time) {
    const Member rough = measured(family.At(time, {}));
    return std::abs(rough.excess * rough.reach) < 2 * barrel ? measured(MemberOfMode(family, time))
                                                             : rough;
  });
  if (problem.budget.exhausted()) problem.budget.NextShot();
  for (const Shot& shot : std::exchange(found.shots, {})) Keep(family, shot.flight_time, found);
  return found;
}

Found ShotsOfMode(const Problem& problem, double launch_time, FixedFlightTime mode) {
  if (mode.flight_time > problem.max_flight_time()) return {};
  ShotFamily family(problem, launch_time);
  Member member = family.At(mode.flight_time);
  Found found{.search = family.SearchOf({}, member.hits)};
  member.speed = std::max(0.0, member.speed);
  if (member.hits) found.shots.push_back(member);
  return found;
}

Found ShotsOfMode(const Problem& problem, double launch_time, FixedPitch mode) {
  const Frame& frame = problem.frame();
  const double sine = SinDegrees(mode.pitch_degrees);
  const double cosine = CosDegrees(mode.pitch_degrees);
  ShotFamily family(problem, launch_time);
  // Late shots point ever more nearly against gravity, and so away from this pitch.
  const double apart = std::abs(frame.PitchDegrees(-problem.model.steady()) - mode.pitch_degrees);
  const TimeSpan span = UntilFallen(problem, launch_time, SpanOf(problem, launch_time, {}),
                                    {.share = SinDegrees(std::min(apart, 90.0))});
  Found found = family.Roots(span, [&](double time) {
    Member member = family.At(time);
    // With the barrel, so that it does not vanish with the speed.
    const double throw_speed = member.speed + problem.shooter().barrel_length / member.reach;
    member.excess = throw_speed * (frame.Height(member.direction) * cosine -
                                   Norm(frame.Ground(member.direction)) * sine);
    return member;
  });
  for (Shot& shot : found.shots) {
    shot.direction = frame.Facing(shot.direction).forward * cosine + frame.up * sine;
  }
  return found;
}

Found ShotsOfMode(const Problem& problem, double launch_time, FixedApex mode) {
  ShotFamily family(problem, launch_time);
  // Half the flight, and so a quarter of the fall, lies to one side of the apex. Ticks get a
  // margin.
  const Vec3 steady = problem.model.steady();
  const double share = -problem.frame().Height(steady) / Norm(steady) / 6;
  const double extra = mode.apex_height + problem.shooter().barrel_length;
  const TimeSpan span = UntilFallen(problem, launch_time, SpanOf(problem, launch_time, {}),
                                    {.share = share, .extra = extra});
  return family.Roots(span,
                      [&](double time) { return MeasureApex(family, time, mode.apex_height); });
}

}  // namespace deadeye
