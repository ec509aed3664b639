#include "core/src/solve/shot_family.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "core/src/flight/integrator.h"
#include "core/src/math/constants.h"
#include "core/src/math/search.h"

namespace deadeye {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kSimulatedNoise = 1e-7;
// A target that circles for ever can be met endlessly often.
constexpr size_t kMostCrossings = 128;

// Where a launch, and three beside it, are after some time.
struct Arrival {
  std::array<Vec3, 4> positions;
  Vec3 slope;  // Of the first.
};

std::optional<Arrival> Fly(const FlightModel& model, const std::array<Vec3, 4>& velocities,
                           double time, Budget& budget) {
  Integrator<4> flights(model, velocities);
  std::array<Vec3, 4> before;
  do {
    before = flights.positions();
    if (!flights.Advance(time, budget)) return std::nullopt;
  } while (flights.time() < time);
  Arrival arrival{flights.positions(), flights.velocities()[0]};
  if (const double tick = model.law.time_step(); tick > 0) {
    arrival.slope = (arrival.positions[0] - before[0]) / tick;
    for (size_t i = 0; i < before.size(); ++i) {
      arrival.positions[i] = Lerp(arrival.positions[i], before[i], (flights.time() - time) / tick);
    }
  }
  return arrival;
}

// The x for which x.x columns[0] + x.y columns[1] + x.z columns[2] is `v`.
Vec3 SolveLinear(const std::array<Vec3, 3>& columns, Vec3 v) {
  const auto& [a, b, c] = columns;
  return Vec3{Dot(v, Cross(b, c)), Dot(v, Cross(c, a)), Dot(v, Cross(a, b))} / Dot(a, Cross(b, c));
}

// No less than the length, and cheaper.
double Size(Vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); }

}  // namespace

ShotFamily::ShotFamily(const Problem& problem, double launch_time, SpeedBounds speeds)
    : problem_(problem),
      launch_time_(launch_time),
      pivot_(problem.launcher.Pivot(launch_time)),
      barrel_(problem.shooter().barrel_length) {
  if (!problem.model.simulated()) return;
  natural_speed_ = NaturalSpeed(problem, launch_time);
  const double fastest = FastestSimulated(problem, launch_time, speeds);
  speed_cap_ = std::clamp(StableSpeed(problem.model), 1.05 * fastest, 4 * fastest);
}

void ShotFamily::SetThrow(Vec3 throw_vector, Member& member) const {
  const double length = Norm(throw_vector);
  member.direction = length > 0 ? throw_vector / length : problem_.frame().forward;
  member.speed = (length - barrel_) / member.reach;
}

// In closed form, target - pivot - B gravity - A inherited = direction * (A speed + barrel).
Member ShotFamily::At(double flight_time, Vec3 gravity) {
  const FlightLaw::Terms terms = problem_.model.law.At(flight_time);
  const Course::Leg target = problem_.course.At(launch_time_ + flight_time);
  const Vec3 steady = gravity + problem_.model.push;
  const Vec3 inherited = problem_.launcher.inherited();
  const Vec3 coast = steady * terms.drop + inherited * terms.reach;
  Member member;
  member.launch_time = launch_time_;
  member.flight_time = flight_time;
  member.gravity = gravity;
  member.reach = member.weight = terms.reach;
  SetThrow(target.position - pivot_ - coast, member);
  if (problem_.model.simulated()) {
    member.reach = flight_time;
    Simulate(target, member.direction * (member.speed * flight_time + barrel_), member);
    member.weight = 1 / (std::abs(member.speed) + natural_speed_);
    member.noise = kSimulatedNoise;
    return member;
  }
  const Vec3 closing = target.velocity - steady * terms.drop_rate - inherited * terms.reach_rate;
  member.speed_rate =
      (Dot(member.direction, closing) - member.speed * terms.reach_rate) / terms.reach;
  member.noise = 4 * kEpsilon * (Size(target.position) + Size(pivot_) + Size(coast));
  member.hits = std::isfinite(member.speed) && member.speed * terms.reach >= -member.noise;
  return member;
}

// Newton's method on the throw, from the nearest member that is known or else from the given guess.
void ShotFamily::Simulate(const Course::Leg& target, Vec3 throw_vector, Member& member) {
  constexpr int kMostSteps = 40;
  constexpr int kMostStepsAtCap = 3;
  constexpr double kNudge = 1e-6;
  // The last step squares this error.
  constexpr double kCloseEnough = 3e-6;
  const double time = member.flight_time;
  const auto remoteness = [&](const Known& known) {
    return std::max(known.time / time, time / known.time);
  };
  if (const auto near = std::ranges::min_element(known_, {}, remoteness);
      near != known_.end() && remoteness(*near) < 2) {
    throw_vector = near->throw_vector + near->throw_rate * (time - near->time);
  }
  const FlightModel model = ModelOf(problem_, member);
  const double longest = speed_cap_ * time + barrel_;
  const double shortest = 1e-3 * (Distance(target.position, pivot_) + natural_speed_ * time);
  Vec3 step;
  double last_miss = kInfinity;
  for (int steps = 0, steps_at_cap = 0; steps < kMostSteps; ++steps) {
    const bool at_cap = Norm(throw_vector) > longest;
    if (at_cap) throw_vector = UnitOr(throw_vector, {}) * longest;
    const double length = Norm(throw_vector) + shortest;
    const double nudge = kNudge * length;
    const std::array<Vec3, 4> nudges{{{}, {nudge, 0, 0}, {0, nudge, 0}, {0, 0, nudge}}};
    std::array<Vec3, 4> muzzles;
    std::array<Vec3, 4> velocities;
    for (size_t i = nudges.size(); i-- > 0;) {
      SetThrow(throw_vector + nudges[i], member);
      muzzles[i] = member.direction * barrel_;
      velocities[i] = problem_.launcher.inherited() + member.direction * member.speed;
    }
    const std::optional<Arrival> arrival = Fly(model, velocities, time, problem_.budget);
    if (!arrival) break;
    const auto landing = [&](size_t i) { return muzzles[i] + arrival->positions[i]; };
    const Vec3 miss = target.position - pivot_ - landing(0);
    if (!at_cap && Norm(miss) > last_miss) {
      step = step / 2;
      throw_vector -= step;
      continue;
    }
    const std::array columns{(landing(1) - landing(0)) / nudge, (landing(2) - landing(0)) / nudge,
                             (landing(3) - landing(0)) / nudge};
    const Vec3 drift = SolveLinear(columns, target.velocity - arrival->slope);
    step = SolveLinear(columns, miss);
    if (!IsFinite(step + drift)) break;
    throw_vector += step;
    last_miss = Norm(miss);
    member.speed_rate = Dot(member.direction, drift) / time;
    if (Norm(step) <= kCloseEnough * length) {
      SetThrow(throw_vector, member);
      member.hits = member.speed >= 0;
      known_.push_back({time, throw_vector, member.direction * member.speed + drift});
      return;
    }
    if (at_cap && Norm(throw_vector) > longest && ++steps_at_cap == kMostStepsAtCap) return;
  }
  lost_ = true;
  member.speed = speed_cap_;
}

std::vector<Member> ShotFamily::Crossings(const TimeSpan& span, Measure measure) {
  const bool simulated = problem_.model.simulated();
  std::vector<Member> crossings;
  const auto weighted_excess = [&](double time) {
    const Member member = measure(time);
    const double value = member.excess * member.weight;
    // Zero ends the refinement of a root, which would otherwise go on into the noise.
    return Sample{time, simulated && std::abs(value) < 0.01 * member.noise ? 0 : value,
                  member.noise};
  };
  const auto keep = [&](double time) {
    if (!crossings.empty() && time <= crossings.back().flight_time * (1 + 1e-7)) return true;
    const Member member = measure(time);
    if (problem_.budget.exhausted()) return false;
    crossings.push_back(member);
    lost_ |= crossings.size() == kMostCrossings;
    return crossings.size() < kMostCrossings;
  };
  FindRoots(weighted_excess, Knots(problem_, launch_time_, span, simulated ? 2 : 4),
            simulated ? 1e-4 : 1e-10, problem_.budget, keep);
  return crossings;
}

Found ShotFamily::Roots(const TimeSpan& span, Measure measure) {
  constexpr double kJump = 1e-6;
  const double natural_speed = NaturalSpeed(problem_, launch_time_);
  Found found;
  for (Member& member : Crossings(span, measure)) {
    const double allowed = kJump * (member.speed + natural_speed) + member.noise / member.weight;
    member.speed = std::max(0.0, member.speed);
    if (member.hits && std::abs(member.excess) <= allowed) found.shots.push_back(member);
  }
  found.search = SearchOf(span, !found.shots.empty());
  return found;
}

Search ShotFamily::SearchOf(const TimeSpan& span, bool found_any) const {
  return (span.complete || found_any) && !lost_ && !problem_.budget.exhausted() ? Search::kComplete
                                                                                : Search::kCutShort;
}

}  // namespace deadeye
