#include "core/src/solve/shot_family.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/src/math/search.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

// A search needs each value to within this share of itself.
constexpr double kLoosest = 0.06;
// A target that circles for ever can be met endlessly often.
constexpr int kMostCrossings = 128;
// It can also come near a root in each lap, so later laps are not searched one by one.
constexpr int kMostLaps = 256;

// The longest time between a launch and another that the turret could be ready for.
double Leeway(const Problem& problem, const Member& member) {
  const double turn = member.launch_time - problem.delay();
  return std::max(turn, problem.launcher.longest_turn_time() - turn);
}

}  // namespace

double ThrowDrift(const Problem& problem, const Member& member) {
  const Launcher& launcher = problem.launcher;
  const double earliest = problem.delay() + member.flight_time;
  const double turn = launcher.longest_turn_time();
  double drift = problem.course.TopSpeed(earliest, earliest + turn, problem.shooter().velocity);
  if (const double swerve = launcher.Swerve(problem.delay() + turn); swerve > 0) {
    drift += swerve + Norm(launcher.InheritedRate(member.launch_time)) * member.flight_time;
  }
  return drift * member.gain + launcher.spin_rate() * member.length;
}

// Another launch time t away would need the aim to swing as far as the turret does in t. At a
// distance d from an axis, a throw that drifts at v swings by at most asin(v t / d), or half a
// turn.
bool HasOneLaunchTime(const Problem& problem, const Member& member, double drift) {
  if (drift == 0) return true;
  const Launcher& launcher = problem.launcher;
  const Turret& turret = *problem.shooter().turret;
  double shift = drift * Leeway(problem, member);
  const auto outpaces = [&](std::optional<double> rate_degrees, double lever) {
    const double most_swing = shift < lever ? std::numbers::pi / 2 : std::numbers::pi;
    return !rate_degrees || *rate_degrees * kRadiansPerDegree * lever > most_swing * drift;
  };
  if (problem.scene.view() != View::kTopDown && !outpaces(turret.pitch_rate_degrees, member.length))
    return false;
  if (!turret.yaw_rate_degrees) return true;
  const double ground =
      member.length * Norm(launcher.Mount(member.launch_time).Ground(member.direction));
  const bool limited = launcher.yaw_half_width_degrees() < 180;
  if (!limited && outpaces(turret.yaw_rate_degrees, ground)) return true;

  // Any other launch time is the yaw's: after the pitch has arrived, and within the longest turn.
  const Angles aim = launcher.AnglesOf(member);
  const double turned = member.launch_time - problem.delay();
  const double spare =
      std::min(turned, 3 * (turned - launcher.TimesFor(launcher.TurnTo(aim)).pitch));
  const double longest = std::max(launcher.TimesFor(launcher.LongestTurn(1)).yaw,
                                  launcher.TimesFor(launcher.LongestTurn(-1)).yaw);
  if (turned - spare > longest) return true;
  shift = drift * std::max(spare, longest - turned);
  // The way round changes where the aim passes straight behind.
  const double to_back = 180 - std::abs(TurnDegrees(launcher.center_yaw_degrees(), aim.yaw));
  return outpaces(turret.yaw_rate_degrees, ground) &&
         (!limited || shift < ground * SinDegrees(std::min(to_back, 90.0)));
}

ShotFamily::ShotFamily(const Problem& problem, SpeedBounds speeds, Purpose purpose)
    : problem_(problem),
      shooting_(problem, FlownSpeeds(problem, speeds)),
      launch_time_(problem.delay()),
      seeks_roots_(purpose == Purpose::kRoots) {}

// It does not hit where the gravity that is solved for would point up.
Member ShotFamily::Estimate(double launch_time, double flight_time) {
  const Constraint& constraint = problem_.constraint;
  if (!constraint.solves_gravity) {
    return shooting_.Estimate(launch_time, flight_time, problem_.model.gravity);
  }
  Member member = shooting_.Estimate(launch_time, flight_time, {});
  if (seeks_roots_ && problem_.model.simulated()) {
    // So short a flight that no wind or thrust could make up the way needs no simulation.
    const FlightModel& model = problem_.model;
    const Vec3 gap = problem_.Gap(launch_time, launch_time + flight_time);
    const double fastest = constraint.OwnSpeed(problem_, 0) +
                           Norm(problem_.launcher.Inherited(launch_time)) + Norm(model.air.wind) +
                           (Norm(model.push) + model.MostThrust()) * flight_time;
    const double way = Norm(problem_.frame().Ground(gap)) - problem_.shooter().barrel_length;
    if (way > 2 * fastest * flight_time) {
      const double length = Norm(gap);
      Member far{{launch_time, flight_time, gap / length, length / flight_time}};
      far.length = far.size = length;
      far.reach = flight_time;
      return far;
    }
  }
  const double scale =
      Norm(problem_.Gap(launch_time, member.impact_time())) / (flight_time * flight_time);
  const double noise = std::max(kRounding, 0.1 * shooting_.final_tolerance()) * scale;
  double guess = constraint.GravitiesOf(problem_, member).asked;
  if (constraint.needs_peak && problem_.shooter().barrel_length > 0) {
    // A raised barrel lifts the apex, so a low aim would guess too little gravity to raise it.
    const Vec3 strong = problem_.frame().up * (-4 * (std::abs(guess) + scale));
    member = shooting_.Estimate(launch_time, flight_time, strong);
    guess = constraint.GravitiesOf(problem_, member).asked;
  }
  const auto excess = [&](double gravity) {
    member = shooting_.Estimate(launch_time, flight_time, Vec3{} - problem_.frame().up * gravity);
    const auto [asked, flown] = constraint.GravitiesOf(problem_, member);
    return Sample{gravity, flown - asked, noise + 0.01 * scale * member.error / member.size};
  };
  constexpr double kStrongest = 30;  // Times the guess.
  const double strongest = kStrongest * (std::abs(guess) + scale + problem_.model.MostThrust());
  const Sample first = excess(guess > noise ? guess : 0);

  // Gravity changes the mode's own speed only through drag, the barrel and the turret. Where the
  // excess is beyond all that, the guess will do; toward there, the gravity goes over to it evenly.
  double remoteness = 0;
  if (seeks_roots_) {
    const double own = constraint.OwnSpeed(problem_, 0) * member.reach;
    const double off = constraint.Excess(problem_, member);
    double doubt = (problem_.model.simulated() ? 0.4 : 0.01) * (own + std::max(0.0, off)) +
                   2 * problem_.shooter().barrel_length;
    if (problem_.launcher.turns()) {
      doubt += 0.25 * ThrowDrift(problem_, member) * problem_.launcher.longest_turn_time();
    }
    // Near a top speed, a small shift of the flight takes a great change of speed.
    remoteness = std::clamp(2 * std::abs(off) / (doubt * std::max(1.0, member.gain)) - 2, 0.0, 1.0);
  }
  const Sample root = remoteness < 1 ? FollowRoot(excess, first, 0, strongest, 1) : first;
  if (remoteness > 0 && remoteness < 1) excess(std::lerp(root.x, first.x, remoteness));
  // A height that was meant to need no gravity may, by its rounding, need this share of it upward.
  constexpr double kWeightless = 1e-7;
  const double allowed = root.noise + kWeightless * scale +
                         (member.flown ? 8 * member.noise / (flight_time * flight_time) : 0);
  if (remoteness > 0 || !(std::abs(root.value) <= allowed)) member.hits = false;
  return member;
}

Member ShotFamily::Launched(double launch_time, double flight_time, double tolerance) {
  return shooting_.Converge(launch_time, flight_time, tolerance,
                            [&] { return Estimate(launch_time, flight_time); });
}

Member ShotFamily::At(double flight_time, double tolerance) {
  return problem_.launcher.turns() ? WhenReady(flight_time, tolerance)
                                   : Launched(problem_.delay(), flight_time, tolerance);
}

Member ShotFamily::At(const Branch& branch, double place, double tolerance) {
  return branch.patch ? InPatch(*branch.patch, place - 1, tolerance) : At(place, tolerance);
}

Member ShotFamily::WhenReady(double flight_time, double tolerance) {
  const Launcher& launcher = problem_.launcher;
  const double latest = problem_.delay() + launcher.longest_turn_time();
  tolerance = std::max(tolerance, shooting_.final_tolerance());
  double drift = kNoValue;
  Sample late;
  Member member = shooting_.Converge(launch_time_, flight_time, tolerance, [&] {
    Member estimate;
    const auto lateness = [&](double time) {
      estimate = Estimate(time, flight_time);
      if (std::isnan(drift)) drift = ThrowDrift(problem_, estimate);
      const double allowed = std::max(tolerance * estimate.size, 0.1 * estimate.error) / 2;
      return Sample{time, launcher.ReadyTime(estimate) - time, allowed / drift};
    };
    late = FollowRoot(lateness, lateness(launch_time_), problem_.delay(), latest, -1);
    launch_time_ = late.x;
    return estimate;
  });
  // What is left moves the target by no more than this.
  drift = ThrowDrift(problem_, member);
  const double left = std::abs(late.value) * drift / std::max(1.0, member.gain);
  if (left <= std::max(2 * tolerance, 1e3 * kRounding) * member.size + member.noise) {
    launch_time_ = member.launch_time = late.x + late.value;
    member.error += left;
  } else {
    // The time to turn jumps past the launch time here, so this search has failed.
    member.hits = false;
    member.noise = kInfinity;
  }

  const double shift = 2 * drift * Leeway(problem_, member);
  if (member.noise == kInfinity) {
    doubt_ = {0, 0};
  } else if (!HasOneLaunchTime(problem_, member, drift) &&
             (problem_.constraint.preference
                  ? problem_.constraint.Excess(problem_, member)
                  : std::abs(problem_.constraint.Excess(problem_, member))) <= shift) {
    doubt_.speed = std::min(doubt_.speed, member.speed - shift / member.reach);
    doubt_.impact_time = std::min(doubt_.impact_time, problem_.delay() + flight_time / 2);
  }
  return member;
}

double ShotFamily::Lag(const Slew& slew, const Member& member) const {
  const Launcher& launcher = problem_.launcher;
  const Turret& turret = *problem_.shooter().turret;
  const bool yaws = slew.axis == &Angles::yaw;
  const double rate = *(yaws ? turret.yaw_rate_degrees : turret.pitch_rate_degrees);
  const double angle =
      kRadiansPerDegree *
      (launcher.rest().*slew.axis + slew.sense * rate * (member.launch_time - problem_.delay()));
  const Frame mount = launcher.Mount(member.launch_time);
  const Vec3 aim = member.direction;
  const double across = yaws ? Dot(aim, mount.side) : mount.Height(aim);
  const double along = yaws ? Dot(aim, mount.forward) : Norm(mount.Ground(aim));
  return member.length * slew.sense * (across * std::cos(angle) - along * std::sin(angle));
}

Member ShotFamily::InPatch(const Patch& patch, double share, double tolerance) {
  const Launcher& launcher = problem_.launcher;
  tolerance = std::max(tolerance, shooting_.final_tolerance());
  const auto launch_time = [&](double across) {
    return std::lerp(patch.first_launch, patch.last_launch, patch.along_launch ? share : across);
  };
  const auto flight_time = [&](double across) {
    return std::lerp(patch.shortest_flight, patch.longest_flight,
                     patch.along_launch ? across : share);
  };
  // The curve is followed a little past the patch, so that it has no corner where it leaves.
  constexpr double kOverhang = 0.25;
  const double room =
      patch.along_launch
          ? patch.shortest_flight / (patch.longest_flight - patch.shortest_flight) / 2
          : (patch.first_launch - problem_.delay()) / (patch.last_launch - patch.first_launch);
  const double first = -std::min(kOverhang, room);
  const double last = 1 + kOverhang;
  Sample lag{0.5};
  Member member = shooting_.Converge(launch_time(lag.x), flight_time(lag.x), tolerance, [&] {
    Member estimate;
    const auto lag_at = [&](double across) {
      estimate = Estimate(launch_time(across), flight_time(across));
      return Sample{across,
                    patch.follows_condition ? problem_.constraint.Excess(problem_, estimate)
                                            : Lag(patch.slew, estimate),
                    std::max(tolerance * estimate.size, 0.1 * estimate.error) / 4};
    };
    lag = FollowRoot(lag_at, lag_at(lag.x), first, last, patch.slope);
    return estimate;
  });

  // It is on the branch within the patch, while the other axis has arrived.
  const double root = lag.x - lag.value / patch.slope;
  const double turned = member.launch_time - problem_.delay();
  const Angles times = launcher.TimesFor(launcher.TurnTo(launcher.AnglesOf(member)));
  const double other = patch.slew.axis == &Angles::yaw ? times.pitch : times.yaw;
  const double longest = launcher.longest_turn_time();
  member.margin = std::min(std::min(root, 1 - root) * std::abs(patch.slope),
                           other == 0 ? kInfinity : (turned - other) / longest * member.size);
  const bool on_curve = lag.x > first && lag.x < last;
  if (on_curve) member.error += 2 * std::abs(lag.value);
  const double allowed = std::max(300 * tolerance, 1e3 * kRounding);
  member.hits = member.hits && member.margin >= -(allowed * member.size + member.noise) &&
                std::abs(std::max(times.yaw, times.pitch) - turned) <= allowed * longest;
  return member;
}

void ShotFamily::Crossings(const Branch& branch, Measure measure, Visitor visit) {
  FindZeros(branch, measure, /*is_slope=*/false, visit);
}

void ShotFamily::Turns(const Branch& branch, Preference preference, Visitor visit) {
  FindZeros(
      branch, [&](const Member& member) { return Slope(branch, member, preference); },
      /*is_slope=*/true, visit);
}

// Along the branch, as a length for each doubling of the flight time or each crossing of the patch.
double ShotFamily::Slope(const Branch& branch, const Member& member, Preference preference) {
  const double flight_time = member.flight_time;
  if (!problem_.launcher.turns()) return member.speed_rate * member.reach * flight_time;
  constexpr double kNudge = 1e-7;
  const std::optional<Patch>& patch = branch.patch;
  const double launch_scale =
      patch ? patch->last_launch - patch->first_launch : problem_.launcher.longest_turn_time();
  const double flight_scale = patch ? patch->longest_flight - patch->shortest_flight : flight_time;
  struct Values {
    double lateness;
    double objective;
  };
  const auto values = [&](double later, double longer) {
    const Member near =
        Estimate(member.launch_time + later * launch_scale, flight_time + longer * flight_scale);
    return Values{
        patch ? Lag(patch->slew, near) : problem_.launcher.ReadyTime(near) - near.launch_time,
        preference == Preference::kLeastSpeed ? near.speed * member.reach
                                              : near.impact_time() * member.size / flight_time};
  };
  const Values here = values(0, 0);
  Values along = values(0, kNudge);
  Values across = values(kNudge, 0);
  if (patch && patch->along_launch) std::swap(along, across);
  const double follow = (here.lateness - along.lateness) / (across.lateness - here.lateness);
  return (along.objective - here.objective + (across.objective - here.objective) * follow) / kNudge;
}

// Each member is only as exact as it takes to be sure of the measure's sign, so that a simulated
// search flies exactly only beside a zero.
void ShotFamily::FindZeros(const Branch& branch, Measure measure, bool is_slope, Visitor visit) {
  if (problem_.budget.exhausted()) return;
  const double finest = shooting_.final_tolerance();
  const bool exact = !problem_.model.simulated() && !problem_.launcher.turns();
  // A slope errs by about the root of what a value does. Near its zero, the value is level.
  const double slope_noise = exact ? 0 : problem_.model.simulated() ? std::sqrt(finest) : 1e-7;
  // A linear model understates its error near a top speed, and where the aim whips round.
  const double loosest =
      branch.patch || problem_.model.top_speed < kInfinity ? kLoosest / 20 : kLoosest;
  const auto tolerance_for = [&](double share) {
    constexpr double kNearlyLevel = 0.01;
    if (!is_slope) return loosest * share;
    return share > kNearlyLevel ? 0.1 * kLoosest * share : 0.01 * share * share;
  };
  // Where the launch time jumps, this search can go on halving. The turret's branches cover it.
  const Budget& budget = problem_.budget;
  const int64_t patience = budget.spent() + budget.limits().steps_per_shot / 8;
  const auto sample = [&](double place) {
    if (problem_.launcher.turns() && budget.spent() > patience) {
      doubt_ = {0, 0};
      lost_ = true;
      return Sample{place, kNoValue, kInfinity};
    }
    for (double tolerance = loosest, last_error = kInfinity;;) {
      const Member member = At(branch, place, tolerance);
      const double value = measure(member);
      if (member.noise == kInfinity) return Sample{place, kNoValue, kInfinity};
      const double needed = tolerance_for(std::abs(value) / member.size);
      const double error = member.error / member.size;
      // Where the family jumps, no tolerance is met, and a finer one changes nothing.
      const bool is_stuck = error > 4 * tolerance && error > 0.9 * last_error;
      last_error = error;
      if (error > needed && tolerance > finest && !is_stuck) {
        // A first value may be all error, so no one step goes all the way to an exact flight.
        tolerance = std::min({std::max(needed, error * error / 4), error / 2, tolerance / 2});
        continue;
      }
      const double noise = member.noise + (is_slope ? slope_noise
                                           : exact  ? 0
                                                    : finest) *
                                              member.size;
      // Zero ends the refinement of a root, which would otherwise go on into the noise.
      const double negligible = exact ? 0 : (is_slope ? 0.1 * slope_noise : finest) * member.size;
      return Sample{place, std::abs(value) < negligible ? 0 : value, noise};
    }
  };
  int count = 0;
  double last = 0;
  const auto keep = [&](double place) {
    constexpr double kSamePlace = 1e-7;
    if (std::abs(place - last) <= kSamePlace * last) return true;
    Member member = At(branch, place);
    if (!is_slope && problem_.model.simulated()) {
      // A rough flight may have had the wrong sign, and so put the root a little to one side.
      constexpr double kNudge = 1e-5;
      const auto exactly = [&](double x) {
        member = At(branch, x);
        return Sample{x, measure(member), 2 * finest * member.size};
      };
      if (const Sample found{place, measure(member), member.noise};
          std::abs(found.value) > found.noise) {
        const double slope =
            (exactly(place * (1 - kNudge)).value - found.value) / (-kNudge * place);
        const double reach = 0.03 * place;
        const bool is_near = std::abs(found.value / slope) < reach;
        place = is_near ? FollowRoot(exactly, found, std::max(place - reach, branch.knots.front()),
                                     std::min(place + reach, branch.knots.back()), slope)
                              .x
                        : place;
        member = At(branch, place);
        if (std::abs(place - last) <= 100 * kSamePlace * last) return true;
      }
    }
    last = place;
    if (problem_.budget.exhausted()) return false;
    visit(place, member);
    lost_ |= ++count == kMostCrossings;
    return count < kMostCrossings;
  };
  const double resolution = exact ? 1e-10 : is_slope ? 1e-4 : std::max(1e-11, 10 * finest);
  const double lap = 2 * std::numbers::pi / std::abs(problem_.course.turn_rate());
  FindRoots(sample, branch.knots, resolution, problem_.budget, keep,
            branch.patch ? kInfinity : kMostLaps * lap);
}

Search ShotFamily::SearchOf(const TimeSpan& span, bool found_any) const {
  // Of a best shot, later crossings say nothing.
  const bool enough = found_any && (!lost_ || problem_.constraint.preference);
  return ((span.complete && !lost_) || enough) && !shooting_.lost() && !problem_.budget.exhausted()
             ? Search::kComplete
             : Search::kCutShort;
}

}  // namespace deadeye
