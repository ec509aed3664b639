#include "core/src/solve/shooting.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/flight/integrator.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

// Shares of a shot's size.
constexpr double kSimulatedTolerance = 1e-8;  // About the integrator's own error.
constexpr double kRoughBias = 3e-5;  // An eighth of a rough flight's error, which varies smoothly.
constexpr double kNudge = 1e-6;      // For derivatives.
constexpr double kExactWithin = 3e-3;  // Farther from the answer, an exact flight is wasted.
constexpr double kBoundSlack = 3e-7;

constexpr double kGuessBias = 1e-3;  // No guess passes for a flight.

// A linear model errs by a share of its step's square, which is between these.
constexpr double kLeastCurvature = 0.03;
constexpr double kMostCurvature = 0.5;
// From a flight time more remote than this, the closed form is the better guess.
constexpr double kFarthest = 1.2;
constexpr int kMostFlights = 30;
constexpr int kPatientFailures = 16;
constexpr size_t kMostModels = 48;

Profile operator+(const Profile& a, const Profile& b) {
  return {a.position + b.position, a.velocity + b.velocity, a.rise + b.rise, a.fall + b.fall,
          a.middle + b.middle};
}

Profile operator*(const Profile& a, double k) {
  return {a.position * k, a.velocity * k, a.rise * k, a.fall * k, a.middle * k};
}

Profile operator-(const Profile& a, const Profile& b) { return a + b * -1; }

double Remoteness(double a, double b) { return std::abs(a - b) / std::min(a, b); }

double DampingRate(const FlightLaw& law) {
  return law.ticks() ? law.decay() / law.time_step() : law.decay();
}

// No less than the length, and cheaper.
double Size(Vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); }

// A body that climbs against gravity for at most some time, in a vacuum.
struct Climb {
  double speed;
  double gravity;
  double time;

  double PeakShare() const {
    return speed <= 0 ? 0 : speed < gravity * time ? speed / (gravity * time) : 1;
  }
  double HeightAt(double share) const {
    return (speed - gravity * time * share / 2) * time * share;
  }
  // What a linear model of the peak's height leaves out: that it comes sooner or later than before.
  double GainOver(const Climb& before) const {
    return HeightAt(PeakShare()) - HeightAt(before.PeakShare());
  }
};

// A bundle's profiles, and how the first and last change with the flight time.
struct Flown {
  std::array<Profile, 4> profiles;
  std::array<Profile, 2> rates;
  Snapshot end;
};

bool FlyBundle(const Problem& problem, const Shot& shot, Bundle& bundle, Flown& flown) {
  const Frame& frame = problem.frame();
  const FlightModel model = problem.ModelOf(shot);
  const FourVectors muzzles = bundle.positions;
  bundle.origin_height = frame.Height(problem.launcher.Pivot(shot.launch_time));
  bundle.finds_peaks = problem.constraint.needs_peak;
  Snapshot& now = flown.end;
  const auto height = [&](size_t body) {
    return frame.Height(now.positions[body] - muzzles[body]);
  };
  if (problem.constraint.needs_middle) {
    if (!FlyTo(model, shot.flight_time / 2, bundle, now, problem.budget)) return false;
    for (size_t i = 0; i < 4; ++i) flown.profiles[i].middle = height(i);
    for (size_t i = 0; i < 2; ++i) flown.rates[i].middle = frame.Height(now.slopes[3 * i]) / 2;
  }
  if (!FlyTo(model, shot.flight_time, bundle, now, problem.budget)) return false;
  for (size_t i = 0; i < 4; ++i) {
    Profile& profile = flown.profiles[i];
    profile.position = now.positions[i];
    profile.velocity = now.velocities[i];
    profile.rise = now.peaks[i] - frame.Height(muzzles[i]);
    profile.fall = now.peaks[i] - frame.Height(profile.position);
  }
  for (size_t i = 0; i < 2; ++i) {
    Profile& rate = flown.rates[i];
    rate.position = now.slopes[3 * i];
    rate.velocity = now.accelerations[3 * i];
    const double climb = frame.Height(rate.position);
    const bool peaks_at_end =
        climb > 0 && flown.profiles[3 * i].fall <= kRounding * now.peaks[3 * i];
    rate.rise = peaks_at_end ? climb : 0;
    rate.fall = rate.rise - climb;
  }
  return true;
}

}  // namespace

Shooting::Shooting(const Problem& problem, SpeedBounds speeds)
    : problem_(problem),
      speeds_(speeds),
      barrel_(problem.shooter().barrel_length),
      simulated_(problem.model.simulated()),
      final_tolerance_(32 * kEpsilon) {
  if (!simulated_) return;
  const FlightModel& model = problem.model;
  drag_ =
      model.air.quadratic_drag * model.Density(problem.frame().Height(problem.shooter().position));
  lift_rate_ = model.air.magnus * Norm(model.air.spin);
  thrust_ = model.MostThrust();
  for (const Phase& phase : model.phases) {
    phase_force_ = std::max(
        phase_force_, std::abs(phase.thrust) + Distance(model.SteadyIn(phase), model.steady()));
    if (phase.thrust > 0) burn_time_ += phase.duration.value_or(kNever);
  }
  // Strides misplace the tick on which a top speed is reached.
  rough_bias_ = kRoughBias +
                0.03 * model.law.time_step() * (Norm(model.steady()) + thrust_) / model.top_speed;
  final_tolerance_ = problem.accuracy == Accuracy::kRough ? 2 * rough_bias_ : kSimulatedTolerance;
}

double Shooting::Fastest(const Shot& shot) const {
  const double top = problem_.model.top_speed;
  if (top == kInfinity) return speeds_.fastest;
  const Vec3 inherited = problem_.launcher.Inherited(shot.launch_time);
  const double along = Dot(inherited, shot.direction);
  const double square = along * along - Dot(inherited, inherited) + top * top;
  return std::clamp(std::sqrt(std::max(0.0, square)) - along, speeds_.slowest, speeds_.fastest);
}

// Any smooth guess will do, so long as it keeps a rocket's throw from vanishing with its speed.
double Shooting::BurnDistance(double flight_time) const {
  if (thrust_ == 0) return 0;
  return flight_time /
         ((2 / flight_time + 1 / burn_time_) / thrust_ + 1 / problem_.model.top_speed);
}

// In a straight line, quadratic drag k shortens a way x to log(1 + k x) / k.
double Shooting::LengthOf(double speed, double flight_time, double reach) const {
  const double way = speed * reach + BurnDistance(flight_time);
  return barrel_ + (drag_ * way > kEpsilon ? std::log1p(drag_ * way) / drag_ : way);
}

void Shooting::SetThrow(Vec3 throw_vector, double reach, Member& member) const {
  constexpr double kMostHalvings = 100;  // Keeps the speed finite.
  member.length = Norm(throw_vector);
  member.direction = member.length > 0 ? throw_vector / member.length : problem_.frame().forward;
  double way = member.length - barrel_;
  member.reach = reach;
  if (drag_ * way > kEpsilon) {
    const double growth = std::expm1(std::min(drag_ * way, kMostHalvings));
    way = growth / drag_;
    member.reach /= 1 + growth;
  }
  member.speed = (way - BurnDistance(member.flight_time)) / reach;
}

// In closed form, target - pivot - B gravity - A inherited = direction * (A speed + barrel).
Member Shooting::Estimate(double launch_time, double flight_time, Vec3 gravity) const {
  const Frame& frame = problem_.frame();
  const FlightLaw::Terms terms = problem_.model.law.At(flight_time);
  const Course::Leg target = problem_.course.At(launch_time + flight_time);
  const Vec3 pivot = problem_.launcher.Pivot(launch_time);
  const Vec3 gap = target.position - pivot;
  Member member;
  member.launch_time = launch_time;
  member.flight_time = flight_time;
  member.gravity = gravity;
  problem_.budget.Spend(simulated_ ? 5 : 2);
  if (chosen_ != nullptr && Remoteness(chosen_->shot.flight_time, flight_time) < kFarthest) {
    Extrapolate(*chosen_, gap, target.velocity, terms.reach, member);
    member.noise = 10 * final_tolerance_ * member.size + kEpsilon * Size(pivot);
    return member;
  }
  const Vec3 steady = gravity + problem_.model.push;
  const Vec3 inherited = problem_.launcher.Inherited(launch_time);
  const Vec3 drift = inherited * terms.reach;
  Vec3 fall = steady * terms.drop;
  // A guess that tends to the terminal speed.
  double fall_rate = terms.drop_rate;
  if (drag_ > 0) {
    const double slowing = 1 + drag_ * Norm(fall) / 2;
    fall = fall / std::sqrt(slowing);
    fall_rate *= (1 + slowing) / (2 * slowing * std::sqrt(slowing));
  }
  SetThrow(gap - drift - fall, terms.reach, member);
  member.size = member.length + Size(gap);
  member.noise = 4 * kEpsilon * (Size(target.position) + Size(pivot) + Size(drift) + Size(fall));
  const Vec3 closing = target.velocity - steady * fall_rate - inherited * terms.reach_rate;
  const double burn_rate =
      thrust_ > 0
          ? (BurnDistance(1.01 * flight_time) - BurnDistance(flight_time)) / (0.01 * flight_time)
          : 0;
  member.speed_rate = Dot(member.direction, closing) / member.reach -
                      (member.speed * terms.reach_rate + burn_rate) / terms.reach;
  member.hits = std::isfinite(member.speed) && member.speed * terms.reach >= -member.noise;
  // A launch that must cancel so much drift has no digits left to aim with.
  constexpr double kMostDrift = 1e9;
  member.hits &= !(Size(drift) > kMostDrift * (Size(gap) + Size(fall) + barrel_)) || IsZero(gap);
  if (simulated_) {
    member.error = GuessError(member, Norm(fall), inherited);
    member.hits = member.speed >= speeds_.slowest && member.speed <= Fastest(member);
  }
  constexpr double kSteepLob = 1e5;  // Past this, the fall costs the yaw digits that matter.
  if (Size(fall) > kSteepLob * Size(gap - drift) && frame.IsVertical(fall) &&
      !frame.IsVertical(gap - drift)) {
    member.bearing = frame.Ground(gap - drift);
  }
  return member;
}

// The closed form allows for drag along a straight line. What bends the line adds to its error.
double Shooting::GuessError(const Member& member, double fall, Vec3 inherited) const {
  const FlightModel& model = problem_.model;
  const double time = member.flight_time;
  const double length = member.length;
  const bool is_straight = model.layers.empty() && !problem_.constraint.needs_profile();
  const double coupled = fall + (Size(model.air.wind) + Size(inherited)) * time +
                         length * (is_straight ? std::min(1.0, model.law.time_step() / time) : 1) +
                         length * std::min(1.0, DampingRate(model.law) * time);
  double error = model.air.quadratic_drag * length * coupled +
                 lift_rate_ * time * (length + coupled) + phase_force_ * time * time;
  if (member.speed + Size(inherited) + 2 * fall / time + phase_force_ * time > model.top_speed) {
    error += length + fall;
  }
  return std::clamp(error, kGuessBias * member.size, member.size);
}

void Shooting::Extrapolate(const LocalModel& model, Vec3 gap, Vec3 target_velocity, double reach,
                           Member& member) const {
  const double time = member.flight_time;
  const double later = time - model.shot.flight_time;
  const double delayed = member.launch_time - model.shot.launch_time;
  const double heavier = problem_.frame().Height(model.shot.gravity - member.gravity);

  // Where the same launch is by then. Each tick past the flown one changes the slope once.
  const double beyond = std::max({time - model.straight_until, model.straight_from - time, 0.0});
  const double tick = model.straight_until - model.straight_from;
  const double speeding = tick > 0 ? (std::floor(beyond / tick) + 1) * tick : beyond;
  const double fading = 1 + model.fade_rate * std::max(0.0, later);
  const Vec3 bend = model.acceleration * (speeding * (beyond - (speeding - tick) / 2) / fading);
  const Vec3 shift = model.by_gravity.position * heavier;
  const Vec3 miss = gap - model.profile.position - model.by_time.position * later - bend - shift -
                    model.by_launch_time.position * delayed;
  const Vec3 closing = target_velocity - model.by_time.position -
                       model.acceleration * std::copysign(beyond > 0 ? speeding : 0, later);

  std::array<double, 3> steps{};
  Vec3 throw_rate;
  for (size_t i = 0; i < steps.size(); ++i) {
    steps[i] = Dot(model.duals[i], miss);
    member.correction += model.axes[i] * steps[i];
    throw_rate += model.axes[i] * Dot(model.duals[i], closing);
  }
  const double length = model.stretch * LengthOf(model.shot.speed, time, reach);
  SetThrow(model.shot.direction * length + member.correction, reach, member);
  member.speed_rate = Dot(member.direction, throw_rate) / member.reach;
  member.gain = model.gain;
  member.flown = true;
  member.size =
      std::min(member.length, Size(model.profile.position) + Size(model.by_time.position) * time) +
      Size(gap);
  if (problem_.constraint.needs_profile()) {
    member.profile = model.profile + model.by_time * later + model.by_gravity * heavier +
                     model.by_launch_time * delayed + model.by_throw[0] * steps[0] +
                     model.by_throw[1] * steps[1] + model.by_throw[2] * steps[2];
  }
  if (problem_.constraint.needs_peak) {
    // The fall is a climb from the end, backward in time.
    const auto climbs = [&](const Shot& shot, const Profile& profile) {
      const Frame& frame = problem_.frame();
      const double gravity = -frame.Height(shot.gravity + problem_.model.push);
      const double launch = frame.Height(problem_.launcher.Launch(shot).velocity);
      return std::pair{Climb{launch, gravity, shot.flight_time},
                       Climb{-frame.Height(profile.velocity), gravity, shot.flight_time}};
    };
    Shot bounded = member;
    bounded.speed = std::clamp(member.speed, speeds_.slowest, Fastest(member));
    const auto [rise, fall] = climbs(bounded, member.profile);
    const auto [flown_rise, flown_fall] = climbs(model.shot, model.profile);
    member.profile.rise += rise.GainOver(flown_rise);
    member.profile.fall += fall.GainOver(flown_fall);
  }

  const double step =
      std::max(Norm(member.correction) / (length + 0.01 * member.size), Norm(miss) / member.size) +
      Remoteness(model.shot.flight_time, time) + Size(shift) / member.size +
      std::abs(delayed) * model.curl;
  // The first tick may follow another rule, so its acceleration does not foretell the next's.
  const bool is_early = std::min(time, model.shot.flight_time) < 2 * tick;
  const double unforeseen = Size(model.acceleration) * tick + (is_early ? member.size / time : 0);
  member.error = (model.curvature * step * step + model.bias) * member.size +
                 0.1 * unforeseen * std::min(beyond, tick);

  // The throw means something else past a bound, so a model from the other side is off at once.
  const double fastest = Fastest(member);
  const double over = member.speed > 1.1 * fastest ? member.length - LengthOf(fastest, time, reach)
                                                   : (member.speed - fastest) * member.reach;
  const double under = (speeds_.slowest - member.speed) * member.reach;
  const double outside = std::max(over, under);
  member.hits = outside <= kBoundSlack * member.size + member.error;
  if (speeds_.slowest < speeds_.fastest) {
    member.error += std::max(0.0, model.side == 0 ? outside : model.side > 0 ? -over : -under) / 2;
  }
}

double Shooting::Choose(double launch_time, double flight_time, double tolerance) {
  double least = kFarthest * kFarthest;
  chosen_ = nullptr;
  for (LocalModel& model : models_) {
    const double step = Remoteness(model.shot.flight_time, flight_time) +
                        std::abs(launch_time - model.shot.launch_time) * model.staleness;
    const double error = step * step + (model.bias > tolerance ? model.bias : 0);
    if (error < least) {
      least = error;
      chosen_ = &model;
    }
  }
  return least;
}

Member Shooting::Converge(double launch_time, double flight_time, double tolerance,
                          absl::FunctionRef<Member()> solve) {
  if (!simulated_) return solve();
  tolerance = std::max(tolerance, final_tolerance_);
  // A loose search may need no flight at all.
  constexpr double kNear = 0.2;
  if (Choose(launch_time, flight_time, tolerance) > kNear * kNear && chosen_ != nullptr &&
      tolerance > kGuessBias) {
    LocalModel* nearest = std::exchange(chosen_, nullptr);
    const Member guess = Estimate(launch_time, flight_time, nearest->shot.gravity);
    if (guess.error > tolerance * guess.size) chosen_ = nearest;
  }
  LocalModel* own = nullptr;
  double last_step = kInfinity;
  double longest_step = kInfinity;
  bool stalled = false;  // In the noise of rough flights.
  for (int flights = 0;; ++flights) {
    Member member = solve();
    if (member.error <= tolerance * member.size && member.error < kInfinity) return member;

    // Newton's step is cut short wherever the last one has made things worse.
    Member trial = member;
    if (own != nullptr && member.flown) {
      const double step = Norm(member.correction);
      stalled |= flights > 3 && !(step < last_step / 2) && member.error < 0.01 * member.size;
      longest_step = step < last_step ? 2 * longest_step : std::min(longest_step, last_step) / 2;
      last_step = step;
      if (step > longest_step) {
        trial.gravity = Lerp(own->shot.gravity, member.gravity, longest_step / step);
        SetThrow(member.direction * member.length - member.correction * (1 - longest_step / step),
                 problem_.model.law.At(member.flight_time).reach, trial);
      }
    }
    const bool exact = stalled || (tolerance < 2 * rough_bias_ &&
                                   member.error < (kExactWithin + rough_bias_) * member.size);
    LocalModel model;
    if (flights == (failures_ < kPatientFailures ? kMostFlights : kMostFlights / 5) ||
        !std::isfinite(trial.length + trial.flight_time) ||
        !Fly(trial, exact ? Accuracy::kExact : Accuracy::kRough, model)) {
      // What it flew on the way would mislead the next search.
      if (own != nullptr) own->staleness = own->shot.launch_time = kInfinity;
      chosen_ = nullptr;
      ++failures_;
      member.hits = false;
      member.error = 0;
      member.noise = kInfinity;
      return member;
    }
    if (own == nullptr) {
      models_.reserve(kMostModels);
      own = models_.size() < kMostModels ? &models_.emplace_back()
                                         : &models_[oldest_++ % kMostModels];
    }
    *own = model;
    chosen_ = own;
  }
}

// The shot, two beside it, and a fourth body: a faster shot, or outside the bounds a dropped body.
bool Shooting::Fly(const Member& member, Accuracy accuracy, LocalModel& model) const {
  const double time = member.flight_time;
  const double reach = problem_.model.law.At(time).reach;
  const double fastest = Fastest(member);
  model.shot = member;
  model.shot.speed = std::clamp(member.speed, speeds_.slowest, fastest);
  model.side = member.speed >= fastest ? 1 : member.speed < speeds_.slowest ? -1 : 0;
  const bool stretched = model.side != 0;
  const double own_length = stretched ? LengthOf(model.shot.speed, time, reach) : member.length;
  const double own_reach =
      reach / (1 + drag_ * std::max(0.0, model.shot.speed * reach + BurnDistance(time)));
  model.stretch = stretched ? member.length / own_length : 1;

  const Frame around = problem_.frame().Facing(member.direction);
  const Vec3 side = UnitOr(around.side - member.direction * Dot(around.side, member.direction), {});
  // The third is toward the middle of the bounds, so as not to cross one.
  model.axes = {side, Cross(member.direction, side),
                stretched || member.speed > fastest / 2 ? -member.direction : member.direction};
  const double nudge = kNudge * (member.length + 0.01 * member.size);
  const Vec3 inherited = problem_.launcher.Inherited(member.launch_time);
  Bundle bundle{.accuracy = accuracy};
  std::array<double, 3> stretches{};
  Shot shot = model.shot;
  for (size_t i = 0; i < (stretched ? 3 : 4); ++i) {
    double length = member.length;
    if (i > 0) {
      const Vec3 throw_vector = member.direction * member.length + model.axes[i - 1] * nudge;
      length = Norm(throw_vector);
      shot.direction = throw_vector / length;
      shot.speed = model.side == 0  ? member.speed + (length - member.length) / own_reach
                   : model.side > 0 ? Fastest(shot)
                                    : speeds_.slowest;
    }
    if (stretched)
      stretches[i] = length / (own_length + (shot.speed - model.shot.speed) * own_reach);
    bundle.positions.Set(i, shot.direction * barrel_);
    bundle.velocities.Set(i, inherited + shot.direction * shot.speed);
    bundle.aims.Set(i, shot.direction);
  }
  if (stretched) bundle.velocities.Set(3, inherited);

  Flown flown;
  if (!FlyBundle(problem_, model.shot, bundle, flown)) return false;
  auto& [profiles, rates, end] = flown;
  model.by_time = rates[0];
  if (stretched) {
    model.by_throw[2] = (profiles[3] - profiles[0]) * (1 / own_length);
    model.by_time = rates[1] + (rates[0] - rates[1]) * model.stretch;
    for (size_t i = 0; i < 3; ++i)
      profiles[i] = profiles[3] + (profiles[i] - profiles[3]) * stretches[i];
  }
  for (size_t i = 0; i < (stretched ? 2 : 3); ++i) {
    model.by_throw[i] = (profiles[i + 1] - profiles[0]) * (1 / nudge);
  }
  model.profile = profiles[0];
  model.acceleration = model.by_time.velocity;
  model.fade_rate = 2 * drag_ * Norm(end.velocities[0]) / 3;
  model.straight_from = end.straight_from;
  model.straight_until = end.straight_until;
  const bool strode = accuracy == Accuracy::kRough && bundle.took_strides;
  model.bias = strode ? rough_bias_ : 0;

  const auto column = [&](size_t i) { return model.by_throw[i % 3].position; };
  const double inverse = 1 / Dot(column(0), Cross(column(1), column(2)));
  double square = 0;
  for (size_t i = 0; i < 3; ++i) {
    model.duals[i] = Cross(column(i + 1), column(i + 2)) * inverse;
    square = std::max(square, Dot(model.duals[i], model.duals[i]));
  }
  model.gain = std::sqrt(square);
  // How far the flight is from a closed form's shows in its derivatives, and in its loss of speed.
  double distortion = (drag_ * Norm(end.velocities[0]) / 4 + lift_rate_) * time;
  for (size_t i = 0; i < 3; ++i) distortion += Distance(column(i), model.axes[i]);
  model.curvature = problem_.model.uniform() && !problem_.constraint.needs_profile()
                        ? std::clamp(distortion / 2, kLeastCurvature, kMostCurvature)
                        : kMostCurvature;
  if (problem_.launcher.turns()) {
    const double drift =
        problem_.course.TopSpeed(member.impact_time(), member.impact_time(),
                                 problem_.launcher.PivotVelocity(member.launch_time));
    model.staleness = drift / member.size;
  }
  return std::isfinite(inverse + model.gain) && FlyChanges(accuracy, model);
}

// A second bundle, where the gravity is solved for or a later launch flies differently.
bool Shooting::FlyChanges(Accuracy accuracy, LocalModel& model) const {
  const Launcher& launcher = problem_.launcher;
  const Shot& shot = model.shot;
  const Vec3 up = problem_.frame().up;
  Vec3 quickening;
  Vec3 climb;
  if (launcher.turns()) {
    quickening = launcher.InheritedRate(shot.launch_time);
    if (!problem_.model.layers.empty())
      climb = up * Dot(launcher.PivotVelocity(shot.launch_time), up);
  }
  const double size =
      Size(model.profile.position) + Size(model.by_time.position) * shot.flight_time;
  const double change = (Norm(quickening) * shot.flight_time + Norm(climb)) / size;
  if (!problem_.constraint.solves_gravity && change == 0) return true;

  const double heavier = kNudge * size / (shot.flight_time * shot.flight_time);
  const double delayed = change > 0 ? kNudge / change : 1;
  const Vec3 muzzle = shot.direction * barrel_;
  const Vec3 velocity = launcher.Launch(shot).velocity;
  Bundle bundle{.accuracy = accuracy,
                .positions = FourVectors::All(muzzle),
                .velocities = FourVectors::All(velocity),
                .aims = FourVectors::All(shot.direction)};
  bundle.extra_gravity.Set(1, up * -heavier);
  bundle.positions.Set(2, muzzle + climb * delayed);
  bundle.velocities.Set(2, velocity + quickening * delayed);
  Flown flown;
  if (!FlyBundle(problem_, shot, bundle, flown)) return false;
  if (problem_.constraint.solves_gravity) {
    model.by_gravity = (flown.profiles[1] - flown.profiles[0]) * (1 / heavier);
  }
  if (change > 0) {
    model.by_launch_time = (flown.profiles[2] - flown.profiles[0]) * (1 / delayed);
    model.by_launch_time.position -= climb;
    model.curl = change + std::sqrt(change * (launcher.spin_rate() + change));
    model.staleness += model.curl;
  }
  return true;
}

}  // namespace deadeye
