#include "core/src/collision/bounce/bounce.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/collision/bounce/impulse.h"
#include "core/src/collision/bounce/roller.h"

namespace deadeye {
namespace bounce {
namespace {

constexpr double kSolidBall = 0.4;  // I / (m r^2).
// Hops and errors of position below the larger of these do not count: a share of the radius, and a
// share of how far the launch would carry in OwnTime.
constexpr double kSlackOfRadius = 1e-6;
constexpr double kSlackOfFlight = 1e-8;
// A rolling ball is at least this many slacks in radius, so that it can tell a wall from a seam.
constexpr double kLeastRadius = 16;
// Of the launch's speeds: drag alone never quite stops a ball.
constexpr double kRestSpeed = 1e-7;
// A wedge may throw a ball to and fro at one instant. After this many, it stops bouncing.
constexpr int kImpactsAtOnce = 64;

// The continuous motion with the same decay and terminal velocity as an engine's ticks. Engines
// differ on contacts, and their ticks would make or lose energy in each small hop. A contact
// ends the phases.
FlightModel AfterContact(FlightModel model) {
  model.phases = {};
  if (!model.law.ticks()) return model;
  const double h = model.law.time_step();
  const auto [a, b, c, d] = model.law.rule();
  const double decay = std::min(model.law.decay(), 16.0);
  const double scale = (a < 1 ? decay / (1 - a) : 1) * (c / h * b + (1 - a) * d / h) / h;
  model.law = FlightLaw(decay / h);
  model.gravity = model.gravity * scale;
  model.push = model.push * scale;
  return model;
}

// One unit of time, or less if the launch turns round and falls through the whole scene sooner.
double OwnTime(const ObstacleSet& obstacles, State launch, double pull) {
  const double horizon = obstacles.Horizon(launch.position);
  double size = std::isfinite(horizon) ? horizon : 0;
  for (const auto& [point, normal] : obstacles.Planes({})) {
    size = std::max(size, std::abs(Dot(launch.position - point, normal)));
  }
  const double time = Norm(launch.velocity) / pull + std::sqrt(2 * size / pull);
  return time > 0 && time < 1 ? time : 1;
}

// Takes turns between a leg, through the air or along surfaces, and meeting what is at its end.
class Follower {
 public:
  Follower(const ObstacleSet& obstacles, Vec3 up, const Projectile& projectile,
           const FlightModel& model, State launch, const Watch& watch, Budget& budget)
      : obstacles_(obstacles),
        up_(up),
        bounce_(projectile.bounce),
        radius_(projectile.radius),
        watch_(watch),
        budget_(budget),
        launch_model_(model),
        model_(AfterContact(model)),
        roller_(obstacles, model_, material_, radius_, budget),
        ball_{launch.position, launch.velocity, model.air.spin * radius_},
        until_(watch.until.value_or(kMaxMagnitude)),
        own_time_(OwnTime(obstacles, launch, Norm(model_.steady()))),
        flying_radius_(radius_) {
    if (!bounce_) return;
    material_ = {
        bounce_->friction, bounce_->rolling_resistance,
        radius_ > 0 ? 1 / std::max(bounce_->inertia_factor.value_or(kSolidBall), 1e-100) : 0};
    until_ = std::min(until_, bounce_->fuse_time.value_or(until_));

    const double speed = Norm(launch.velocity) + Norm(model_.steady()) * own_time_ / 2;
    const double carry = std::min(speed * own_time_, obstacles.Horizon(launch.position));
    least_slack_ = std::max(kSlackOfRadius * radius_, kSlackOfFlight * carry);
    slack_ = least_slack_;
    rest_speed_ = kRestSpeed * speed;
  }

  Ending Run() {
    if (bounce_) StepOntoThinFloor();
    if (bounce_ && StartsOnGround()) Meet(0);
    for (;;) {
      if (!budget_.Spend()) return End(EndReason::kNotConverged);
      if (bounce_ && roller_.Holds(ball_, supports_, rest_speed_)) return Rest();
      if (const auto ending = supports_.empty() ? Fly() : Roll()) return *ending;
    }
  }

 private:
  // How a leg ended: at its full length, at a contact, or with the whole flight.
  struct Leg {
    double duration = 0;
    std::optional<Contact> contact;
    std::optional<Ending> ending;
  };

  static double GapAt(const Contact& contact) {
    return Dot(contact.position - contact.point, contact.normal);
  }

  double RollingRadius() const { return std::max(radius_, kLeastRadius * slack_); }

  // A ball that leaves a surface more slowly than this hops no higher than the slack.
  double HopSpeed() const {
    return std::sqrt(2 * slack_ * Norm(roller_.FreeAcceleration(ball_))) +
           1e-9 * Norm(ball_.velocity);
  }

  Passage Now() const { return watch_.passage.After(time_); }

  // A centre that starts on a triangle has no side yet, and every bounce would have to guess it.
  void StepOntoThinFloor() {
    const double skin = kSkinOfPosition * Norm(ball_.position) + slack_;
    for (const Touch& touch : obstacles_.Near(ball_.position, skin, Now(), budget_)) {
      if (!touch.triangle || touch.triangle->width == 0) continue;
      const double level = Dot(touch.triangle->normal, up_);
      if (std::abs(level) < kSteepestFloor) continue;
      const Vec3 normal = touch.triangle->normal * (level > 0 ? 1 : -1);
      const double height = Dot(ball_.position - touch.triangle->origin, normal);
      ball_.position += normal * std::max(0.0, 1e-4 * slack_ + 64 * touch.rounding - height);
    }
  }

  bool StartsOnGround() const {
    const Touches touches = obstacles_.Near(ball_.position, radius_ + slack_, Now(), budget_);
    return !touches.empty() && touches[0].distance >= -slack_ &&
           std::abs(SpeedFrom(touches[0], ball_.velocity)) <= HopSpeed() &&
           Dot(roller_.FreeAcceleration(ball_), touches[0].normal) < 0;
  }

  Ending End(EndReason reason) const {
    return {reason, time_, ball_.position + offset_, ball_.velocity};
  }

  Ending Rest() {
    ball_.velocity = {};
    if (bounce_->fuse_time != until_) return End(EndReason::kAtRest);
    const FlightModel still;
    Flight flight(still, {ball_.position + offset_, {}}, budget_);
    if (watch_.on_leg) watch_.on_leg(flight, time_, until_ - time_);
    time_ = until_;
    return End(EndReason::kFuse);
  }

  // Moves the ball along `shown`, the flight as the caller sees it, up to the landing or the first
  // contact of `swept`.
  Leg Travel(Flight& shown, Flight& swept, Sweep sweep) {
    const double left = until_ - time_;
    sweep.own_time = own_time_;
    sweep.launch_time = Now().time;
    sweep.ignored = watch_.passage.ignored;
    std::optional<double> landing;
    if (watch_.landing_height) {
      landing = shown.DescentTime(up_, *watch_.landing_height, sweep.until);
      sweep.until = landing.value_or(sweep.until);
    }
    Leg leg{sweep.until, obstacles_.FirstContact(swept, sweep, budget_)};
    if (leg.contact && landing && leg.contact->time >= *landing * (1 - kTie)) leg.contact.reset();
    if (leg.contact) leg.duration = leg.contact->time;
    // Simulating a flight that never ends up to the last instant would only use up the budget.
    const bool endless = !watch_.until && !leg.contact && time_ + leg.duration >= kMaxMagnitude;
    const State state = swept.At(endless ? 0 : leg.duration);
    if (!budget_.exhausted() && watch_.on_leg) watch_.on_leg(shown, time_, leg.duration);
    if (budget_.exhausted()) return {.ending = End(EndReason::kNotConverged)};

    ball_.position = state.position;
    ball_.velocity = state.velocity;
    time_ = leg.duration == left ? until_ : time_ + leg.duration;
    if (leg.contact) return leg;
    if (landing) {
      leg.ending = End(EndReason::kLanded);
    } else if (time_ >= until_) {
      leg.ending =
          End(bounce_ && bounce_->fuse_time == until_ ? EndReason::kFuse : EndReason::kTimeLimit);
    }
    return leg;
  }

  std::optional<Ending> Fly() {
    FlightModel model = touched_ ? model_ : launch_model_;
    if (touched_) model.air = roller_.AirAround(ball_);
    double duration = until_ - time_;
    if (bounce_ && model_.law.decay() > 0 && IsZero(roller_.FreeAcceleration({}))) {
      const double slowing = std::log(2 * Norm(ball_.velocity) / rest_speed_) / model_.law.decay();
      duration = std::min(duration, std::max(slowing, model.law.time_step()));
    }
    Flight flight(model, {ball_.position, ball_.velocity}, budget_);
    Leg leg = Travel(flight, flight,
                     {.until = duration, .radius = flying_radius_, .knows_side = touched_});
    if (!leg.contact) return leg.ending;

    const bool buried = !touched_ && leg.duration == 0 && GapAt(*leg.contact) < 0;
    if (!bounce_ || buried) {
      if (watch_.on_contact) watch_.on_contact(*leg.contact);
      return End(EndReason::kObstacle);
    }
    Meet(GapAt(*leg.contact));
    return std::nullopt;
  }

  std::optional<Ending> Roll() {
    const auto step = roller_.Next(ball_, supports_, until_ - time_, slack_, Now());
    if (!step) return End(EndReason::kNotConverged);
    const Ball start = ball_;
    FlightModel model;
    if (step->duration > 0) model.push = (step->end.velocity - start.velocity) / step->duration;
    Flight shown(model, {start.position + offset_, start.velocity}, budget_);
    Flight swept(model, {start.position, start.velocity}, budget_);
    // A slightly smaller ball meets neither the supports nor the seams between them.
    const Leg leg = Travel(
        shown, swept, {.until = step->duration, .radius = clearance_ - slack_, .forgives = false});
    if (leg.ending) return leg.ending;
    if (leg.duration > 0) ball_.rim = Lerp(start.rim, step->end.rim, leg.duration / step->duration);
    ball_.velocity = ball_.velocity * std::min(1.0, model_.top_speed / Norm(ball_.velocity));
    if (leg.contact) roller_.Shorten(std::max(leg.duration, step->duration / 4));
    Meet(leg.contact ? GapAt(*leg.contact) : 0);
    return std::nullopt;
  }

  // Bounces off what the ball touches, out to `gap` at least, and finds what it then rests on.
  void Meet(double gap) {
    touched_ = true;
    const double reach = std::max(RollingRadius(), gap) + 2 * slack_;
    const Touches surfaces =
        SurfacesNear(obstacles_, ball_.position, reach, slack_ / 4, Now(), budget_);
    double rounding = 0;
    for (const Touch& surface : surfaces) rounding = std::max(rounding, surface.rounding);
    slack_ = std::max(least_slack_, 64 * rounding);
    // Even a point keeps off surfaces, or it could not tell which side of a thin one it is on.
    flying_radius_ = std::max(radius_, 1e-4 * least_slack_ + 16 * rounding);

    const double hop_speed = HopSpeed();
    Collide(surfaces, hop_speed);
    const auto supports = [&](const Touch& surface) {
      return SpeedFrom(surface, ball_.velocity) <= hop_speed;
    };
    const bool rolls = std::ranges::any_of(surfaces, supports);
    const double radius = rolls || !supports_.empty() ? RollingRadius() : flying_radius_;
    // Steps over a curved support drift off it.
    Vec3 pull;
    if (rolls && supports(surfaces[0]))
      pull = surfaces[0].normal * std::min(0.0, radius - surfaces[0].distance);
    const Vec3 shift = Shift(pull, surfaces, radius);

    clearance_ = radius;
    supports_.clear();
    Limits inflation;
    for (Touch surface : surfaces) {
      surface.distance += Dot(shift, surface.normal);
      clearance_ = std::min(clearance_, surface.distance);
      if (!supports(surface) || surface.distance > std::max(reach, radius + 2 * slack_)) continue;
      supports_.push_back(surface);
      inflation.push_back({surface.normal, radius - radius_});
    }
    if (supports_.empty()) {
      ball_.position +=
          UnitOr(std::exchange(offset_, {}), {}) * std::max(0.0, radius - flying_radius_);
    } else {
      offset_ = -NearestAllowed({}, inflation);
    }
  }

  void Collide(const Touches& surfaces, double hop_speed) {
    const Limits limits = LimitsOf(surfaces);
    for (int count = 0; count < kImpactsAtOnce && budget_.Spend(); ++count) {
      const Vec3 arrival = ball_.velocity;
      Vec3 impulse = NearestAllowed(arrival, limits) - arrival;
      const double speed = Norm(impulse);
      if (speed <= 1e-14 * Norm(arrival) || surfaces.empty()) break;
      if (bounce_->restitution * speed > hop_speed) impulse += impulse * bounce_->restitution;
      const auto approach = [&](const Touch& surface) { return SpeedFrom(surface, arrival); };
      const Touch& struck = *std::ranges::min_element(surfaces, {}, approach);
      ball_.velocity += impulse - struck.velocity;
      ApplyFriction(impulse, material_, ball_);
      ball_.velocity += struck.velocity;
      if (speed <= hop_speed) break;
      if (watch_.on_contact) Report(struck, arrival);
    }
    ball_.velocity = NearestAllowed(ball_.velocity, limits);
  }

  void Report(const Touch& surface, Vec3 arrival) const {
    const Vec3 point = ball_.position - surface.normal * surface.distance;
    watch_.on_contact({.obstacle_name = obstacles_.name(surface.obstacle_index),
                       .obstacle_index = surface.obstacle_index,
                       .time = time_,
                       .point = point,
                       .normal = surface.normal,
                       .position = point + surface.normal * std::min(surface.distance, radius_),
                       .velocity = arrival,
                       .rebound_velocity = ball_.velocity});
  }

  // Moves the ball as nearly by `wish` as keeps it `radius` from each surface, unless it is wedged.
  Vec3 Shift(Vec3 wish, const Touches& surfaces, double radius) {
    Limits limits;
    for (const Touch& surface : surfaces)
      limits.push_back({surface.normal, radius - surface.distance});
    const Vec3 shift = NearestAllowed(wish, limits);
    double deepest = Norm(wish);
    for (const auto& [normal, depth] : limits) {
      if (Dot(shift, normal) < depth - slack_) return {};
      deepest = std::max(deepest, depth);
    }
    if (Norm(shift) > 16 * deepest) return {};
    ball_.position += shift;
    // Making up for a step's error must not lift it for free.
    const double work = -2 * Dot(shift, model_.steady());
    const double square = Dot(ball_.velocity, ball_.velocity);
    if (deepest <= 2 * slack_ && work > 0 && square > 0) {
      ball_.velocity = ball_.velocity * std::sqrt(std::max(0.25, 1 - work / square));
    }
    return shift;
  }

  const ObstacleSet& obstacles_;
  Vec3 up_;
  const std::optional<Bounce>& bounce_;
  double radius_;
  const Watch& watch_;
  Budget& budget_;
  const FlightModel& launch_model_;
  FlightModel model_;  // From the first contact on.
  Material material_;
  Roller roller_;

  Ball ball_;
  double time_ = 0;
  double until_;
  bool touched_ = false;
  Touches supports_;      // None while it flies.
  Vec3 offset_;           // To its true centre, while it rolls with a larger radius than its own.
  double clearance_ = 0;  // To the nearest surface, while it rolls.
  double own_time_;
  double flying_radius_;
  double least_slack_ = 0;
  double slack_ = 0;  // Larger than the least where coordinates are too large to resolve that.
  double rest_speed_ = 0;
};

}  // namespace
}  // namespace bounce

Ending FollowBounces(const ObstacleSet& obstacles, Vec3 up, const Projectile& projectile,
                     const FlightModel& model, State launch, const Watch& watch, Budget& budget) {
  return bounce::Follower(obstacles, up, projectile, model, launch, watch, budget).Run();
}

Ending FollowBounces(const ObstacleSet& obstacles, Vec3 up, const Projectile& projectile,
                     const FlightModel& model, State launch, Budget& budget,
                     const Passage& passage) {
  const Watch watch{.until = projectile.max_flight_time.value_or(kMaxMagnitude),
                    .passage = passage};
  return FollowBounces(obstacles, up, projectile, model, launch, watch, budget);
}

void WarnIfEndless(const Projectile& projectile, const Ending& ending, Validator& check) {
  const auto is_said = [](const std::string& warning) {
    return warning.starts_with("projectile.bounce: never");
  };
  if (projectile.bounce && !projectile.max_flight_time && ending.reason == EndReason::kTimeLimit &&
      std::ranges::none_of(check.warnings(), is_said)) {
    check.Warn("projectile.bounce",
               "never comes to rest: set its fuse_time or rolling_resistance, or "
               "projectile.max_flight_time");
  }
}

}  // namespace deadeye
