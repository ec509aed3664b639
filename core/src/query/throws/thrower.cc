#include "core/src/query/throws/thrower.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/collision/bounce/bounce.h"
#include "core/src/solve/judge.h"

namespace deadeye {
namespace {

// Both are shares of the radius of arrival.
constexpr double kRoughSlack = 2e-3;
constexpr double kPassTolerance = 1e-4;
// One throw may take this share of the work that one shot may.
constexpr int64_t kThrowsPerShot = 16;
// With no limit on time or bounces, a touch is looked for through this many contacts.
constexpr int kMostContacts = 64;
// A rough throw is given up once it can close no more than this share of its gap.
constexpr double kHopelessShare = 0.7;
constexpr int kSurfacesOfRoute = 3;
// A gap that closes this many times as slowly as a throw flies is not waited for.
constexpr double kSlowestPace = 32;

// Finds where one leg of a flight passes nearest to the target, if that is nearer than the best so
// far. It halves the leg, and drops each part whose chord and bend keep it farther off.
class PassSearch {
 public:
  PassSearch(Flight& flight, const Course& course, double start, double tolerance, Budget& budget)
      : flight_(flight), course_(course), start_(start), tolerance_(tolerance), budget_(budget) {}

  std::optional<double> Run(double duration, double to_beat) {
    best_ = to_beat;
    Search(At(0), At(duration));
    return time_;
  }

 private:
  struct Point {
    Knot knot;
    Vec3 gap;
    Course::Leg target;
  };

  Point At(double time) {
    budget_.Spend();
    const Knot knot = flight_.KnotAt(time);
    const Course::Leg target = course_.At(start_ + time);
    const Vec3 gap = knot.position - target.position;
    if (Norm(gap) < best_) {
      best_ = Norm(gap);
      time_ = time;
    }
    return {knot, gap, target};
  }

  // How far the target strays from moving evenly between two points.
  double TargetSag(const Point& from, const Point& to) const {
    if (course_.legs().size() == 1 && course_.turn_rate() == 0) {
      return Distance(from.target.velocity, to.target.velocity) * (to.knot.time - from.knot.time) /
             8;
    }
    const double span = to.knot.time - from.knot.time;
    const Vec3 mean = (to.target.position - from.target.position) / span;
    const double speed = course_.TopSpeed(from.target.start, to.target.start, mean);
    if (course_.turn_rate() == 0) return speed * span / 2;
    const double swerve = speed * std::abs(course_.turn_rate()) +
                          std::max(Norm(from.target.acceleration), Norm(to.target.acceleration));
    return std::min(speed, swerve * span / 4) * span / 2;
  }

  void Search(const Point& from, const Point& to) {
    const double span = to.knot.time - from.knot.time;
    if (!(span > kTie * to.knot.time) || budget_.exhausted()) return;
    const Vec3 chord = to.gap - from.gap;
    const double share =
        IsZero(chord) ? 0 : std::clamp(-Dot(from.gap, chord) / Dot(chord, chord), 0.0, 1.0);
    const double sag = flight_.Between(from.knot, to.knot).Sag() + TargetSag(from, to);
    if (!(Norm(from.gap + chord * share) - sag < best_ - tolerance_)) return;
    if (sag <= tolerance_ + kPassTolerance * best_) {
      At(from.knot.time + span * share);
      return;
    }
    const Point middle = At(from.knot.time + span / 2);
    if (share > 0.5) Search(middle, to);
    Search(from, middle);
    if (share <= 0.5) Search(middle, to);
  }

  Flight& flight_;
  const Course& course_;
  double start_;
  double tolerance_;
  Budget& budget_;
  double best_ = kInfinity;
  std::optional<double> time_;
};

}  // namespace

// One throw, as it is followed.
class Thrower::Follower {
 public:
  // With `full`, it also gathers the contacts and the apex.
  Follower(const Thrower& thrower, const Shot& shot, Throw* full)
      : thrower_(thrower),
        problem_(thrower.problem_),
        query_(thrower.query_),
        launch_(problem_.launcher.Launch(shot)),
        attempt_{.shot = shot},
        full_(full) {}

  Attempt Run(Accuracy accuracy) {
    Budget& budget = problem_.budget;
    budget.NextShot();
    const Shot shot = attempt_.shot;
    if (problem_.shooter().barrel_length > 0 && !problem_.scene.obstacles().empty() &&
        Judge(problem_, shot).BarrelContact()) {
      return attempt_;
    }
    last_step_ = budget.spent() + budget.limits().steps_per_shot / kThrowsPerShot;
    until_ = thrower_.TimeLimit(shot.speed);
    may_give_up_ = accuracy == Accuracy::kRough && until_;
    Watch watch{.until = until_,
                .on_contact = [this](const Contact& contact) { Count(contact); },
                .passage = {shot.launch_time, problem_.ignored()},
                .has_seen_enough = [this] { return HasSeenEnough(); },
                .slack = accuracy == Accuracy::kRough ? kRoughSlack * thrower_.reach_ : 0};
    if (touches() || full_ != nullptr) {
      watch.on_leg = [this](Flight& flight, double start, double duration) {
        Read(flight, start, duration);
      };
    }
    const Ending ending =
        FollowBounces(problem_.scene.obstacles(), problem_.frame().up, thrower_.projectile_,
                      problem_.ModelOf(shot), launch_, watch, budget);
    if (touches()) {
      if (ending.reason == EndReason::kAtRest) LieStill(ending, *until_);
    } else if (ending.time < kMaxMagnitude) {
      const EndReason wanted =
          query_.arrival == Arrival::kAtFuse ? EndReason::kFuse : EndReason::kAtRest;
      Arrive(ending.time, {ending.position, ending.velocity},
             Faults() + (ending.reason == wanted || has_given_up_ ? 0 : 1));
    }
    if (budget.exhausted() || !IsFinite(attempt_.miss)) return {.shot = shot};
    attempt_.contacts = contacts_;
    if (full_ != nullptr) full_->contacts.resize(contacts_at_arrival_);
    return attempt_;
  }

 private:
  bool touches() const { return query_.arrival == Arrival::kTouch; }

  // A target may yet run onto a ball that has stopped.
  void LieStill(const Ending& rest, double until) {
    if (problem_.course.RestTime().value_or(kNever) <= attempt_.shot.launch_time + rest.time)
      return;
    const FlightModel still;
    Flight flight(still, {rest.position, {}}, problem_.budget);
    Read(flight, rest.time, until - rest.time);
  }

  int Faults() const {
    return std::max(
        {0, query_.min_bounces - contacts_, contacts_ - query_.max_bounces.value_or(contacts_)});
  }

  bool HasSeenEnough() const {
    if (has_given_up_ || problem_.budget.spent() > last_step_) return true;
    if (!touches()) return false;
    const bool limited = MaxFlightTime(problem_.projectile).has_value();
    return has_passed_ || contacts_ > query_.max_bounces.value_or(
                                          limited ? contacts_ : query_.min_bounces + kMostContacts);
  }

  // Whether the ball is by now too slow to close much of the gap. It might yet roll down a slope.
  bool IsHopeless(const Contact& contact) const {
    const double now = attempt_.shot.launch_time + contact.time;
    const double left = *until_ - contact.time;
    const Vec3 gap = problem_.frame().Ground(contact.position - problem_.course.Position(now));
    const double pace = Norm(contact.rebound_velocity) + problem_.course.TopSpeed(now, now + left);
    return pace * left < kHopelessShare * (Norm(gap) - thrower_.reach_);
  }

  void Count(const Contact& contact) {
    if (!problem_.projectile.bounce) return;
    ++contacts_;
    has_given_up_ = may_give_up_ && IsHopeless(contact);
    if (full_ != nullptr) full_->contacts.push_back(contact);
    // A surface is an obstacle and a normal, to about 30 degrees.
    uint64_t surface = contact.obstacle_index + 1;
    for (const double part : {contact.normal.x, contact.normal.y, contact.normal.z}) {
      surface = 5 * surface + static_cast<uint64_t>(std::lround(2 * part + 2));
    }
    if (surface != std::exchange(last_surface_, surface) && surfaces_++ < kSurfacesOfRoute) {
      route_ = route_ * 0x9e3779b97f4a7c15 + surface;
    }
  }

  void Arrive(double time, State state, int faults) {
    attempt_.shot.flight_time = time;
    attempt_.arrival = state;
    attempt_.miss = state.position - problem_.course.Position(attempt_.shot.impact_time());
    attempt_.distance = Norm(attempt_.miss);
    attempt_.faults = faults;
    attempt_.route = route_;
    contacts_at_arrival_ = contacts_;
    if (full_ != nullptr) full_->solution.apex_height = apex_;
  }

  void Read(Flight& flight, double start, double duration) {
    const auto climb = [&](double until) {
      if (full_ == nullptr) return;
      const Vec3 peak = flight.At(flight.PeakTime(problem_.frame().up, until)).position;
      apex_ = std::max(apex_, problem_.frame().Height(peak - launch_.position));
    };
    const int faults = Faults();
    if (touches() && !has_passed_ && (!attempt_.flew() || faults <= attempt_.faults)) {
      const std::optional<double> time =
          PassSearch(flight, problem_.course, attempt_.shot.launch_time + start,
                     kPassTolerance * thrower_.reach_, problem_.budget)
              .Run(duration, faults == attempt_.faults ? attempt_.distance : kInfinity);
      if (time) {
        climb(*time);
        Arrive(start + *time, flight.At(*time), faults);
      }
      // The first pass that is near enough is the arrival.
      has_passed_ = thrower_.Arrives(attempt_) && attempt_.shot.flight_time < start + duration;
    }
    if (start + duration < kMaxMagnitude) climb(duration);
  }

  const Thrower& thrower_;
  const Problem& problem_;
  const ThrowQuery& query_;
  State launch_;
  Attempt attempt_;
  Throw* full_;
  std::optional<double> until_;
  int64_t last_step_ = 0;
  int contacts_ = 0;
  int contacts_at_arrival_ = 0;
  int surfaces_ = 0;
  uint64_t last_surface_ = 0;
  uint64_t route_ = 0;
  double apex_ = 0;
  bool has_passed_ = false;
  bool may_give_up_ = false;
  bool has_given_up_ = false;
};

Thrower::Thrower(const Problem& problem, const ThrowQuery& query)
    : problem_(problem),
      query_(query),
      projectile_(query.projectile),
      reach_(query.radius + query.target.radius),
      distance_(std::max(reach_, Norm(problem.Gap(problem.delay(), problem.delay())))),
      scene_size_(std::max(distance_, problem.scene.obstacles().Size(problem.launcher.Pivot(0)))) {
  if (query.arrival == Arrival::kAtRest) projectile_.bounce->fuse_time.reset();
}

// With no limit of its own, a touch gets the time to cross the scene, climb and fall several times.
// The crossing is at the slowest pace that may close the gap: the throw's, the target's or the
// difference between them.
std::optional<double> Thrower::TimeLimit(double speed) const {
  const std::optional<double> limit = MaxFlightTime(problem_.projectile);
  if (limit || query_.arrival != Arrival::kTouch) return limit;
  const double pull = Norm(problem_.model.steady());
  const double run = problem_.course.TopSpeed(0, distance_ / speed);
  const double pace = std::max(run > 0 ? std::min(run, std::abs(speed - run)) : speed,
                               std::max(speed, std::sqrt(scene_size_ * pull)) / kSlowestPace);
  const double drag = std::min(problem_.model.air.quadratic_drag * distance_, 3.0);
  const double crossing = scene_size_ / pace * std::exp(drag);
  const double lob = pull > 0 ? 2 * speed / pull : 0;
  return std::min((4.0 + query_.min_bounces) * (crossing + lob), kMaxMagnitude / 2);
}

Attempt Thrower::Follow(const Shot& shot, Accuracy accuracy) const {
  return Follower(*this, shot, nullptr).Run(accuracy);
}

std::optional<Throw> Thrower::Describe(const Attempt& attempt) const {
  Throw full{.distance = attempt.distance};
  Follower(*this, attempt.shot, &full).Run(Accuracy::kExact);
  Budget& budget = problem_.budget;
  budget.NextShot();
  Shot first_leg = attempt.shot;
  if (!full.contacts.empty()) first_leg.flight_time = full.contacts.front().time;
  Judge judge(problem_, first_leg);
  const std::optional<Solution> launch = judge.Describe();
  if (!launch || judge.BrokenLimit()) return std::nullopt;

  Solution& solution = full.solution;
  const double apex_height = solution.apex_height;
  solution = *launch;
  solution.apex_height = apex_height;
  solution.flight_time = attempt.shot.flight_time;
  solution.impact_position = attempt.arrival.position;
  solution.impact_velocity = attempt.arrival.velocity;
  solution.miss_distance = attempt.distance;
  if (problem_.projectile.bounce) {
    const int64_t last_step = budget.spent() + budget.limits().steps_per_shot / kThrowsPerShot;
    solution.ending = FollowBounces(problem_.scene.obstacles(), problem_.frame().up,
                                    problem_.projectile, problem_.ModelOf(attempt.shot),
                                    {solution.launch_position, solution.launch_velocity},
                                    {.until = problem_.projectile.max_flight_time,
                                     .passage = {solution.launch_time, problem_.ignored()},
                                     .has_seen_enough = [&] { return budget.spent() > last_step; }},
                                    budget);
    if (solution.ending->reason == EndReason::kTimeLimit && !problem_.projectile.max_flight_time) {
      solution.ending.reset();
    }
  }
  return full;
}

}  // namespace deadeye
