#include "core/src/collision/bounce/bounce.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/collision/bounce/impulse.h"
#include "core/src/collision/bounce/roller.h"
#include "core/src/collision/bounce/script.h"
#include "core/src/collision/bounce/surroundings.h"
#include "core/src/collision/bounce/ticks.h"
#include "core/src/collision/line.h"
#include "core/src/math/search.h"

namespace deadeye {
namespace bounce {
namespace {

constexpr double kSolidBall = 0.4;  // I / (m r^2).
// Hops and errors of position below the larger of these do not count: a share of the radius, and a
// share of how far the launch would carry in OwnTime.
constexpr double kSlackOfRadius = 1e-6;
constexpr double kSlackOfFlight = 1e-8;
// On uneven terrain, a rigid ball's hops and its errors along the ground may be larger: a share of
// the facets' own error, up to so many slacks.
constexpr double kCoarsenessOfFacets = 4e-3;
constexpr double kMostSlacks = 1e4;
// A rolling ball is at least this many slacks in radius, so that it can tell a wall from a seam.
constexpr double kLeastRadius = 16;
// Of how far the launch would carry: farther from a triangle, a sweep has no doubt of its side.
constexpr double kDoubtOfFlight = 1e-4;
// A fast ball's tick is cheaper to sweep than to look round.
constexpr double kMostRadiiAhead = 4;
// Of the launch's speeds: drag alone never quite stops a ball.
constexpr double kRestSpeed = 1e-7;
// A wedge may throw a ball to and fro at one instant. After this many, it stops bouncing.
constexpr int kImpactsAtOnce = 64;
// Some engines' ticks add more to each small hop than a bounce takes. After this many hops, a ball
// that loses speed at each goes on without ticks, so that it comes to rest.
constexpr int kMostTickedHops = 64;

// One unit of time, or less if the launch turns round and falls through the whole scene sooner.
double OwnTime(const ObstacleSet& obstacles, State launch, double pull) {
  const double size = obstacles.Size(launch.position);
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
        ticked_model_(AfterContact(model)),
        model_(Smoothed(ticked_model_)),
        roller_(obstacles, model_, material_, radius_, budget),
        ball_{launch.position, launch.velocity, model.air.spin * radius_},
        until_(watch.until.value_or(kMaxMagnitude)),
        own_time_(OwnTime(obstacles, launch, Norm(model_.steady()))),
        flying_radius_(radius_),
        tick_(model.law.time_step()) {
    if (!bounce_) return;
    script_ = ScriptOf(*bounce_);
    // Seen from above there are no floors, and it stops wherever it is slow.
    const bool from_above = obstacles.axes().planar && up.z != 0;
    floor_cosine_ = (from_above ? -1 : CosDegrees(script_.floor_slope_degrees)) - kTie;
    if (script_.tangent_retention) {
      material_.friction = script_.slides ? 1 - *script_.tangent_retention : 0;
    } else {
      material_ = {
          bounce_->friction, bounce_->rolling_resistance,
          radius_ > 0 ? 1 / std::max(bounce_->inertia_factor.value_or(kSolidBall), 1e-100) : 0};
    }
    until_ = std::min(until_, bounce_->fuse_time.value_or(until_));

    rest_speed_ = std::max(kRestSpeed * SpeedOf(launch), from_above ? script_.stop_speed : 0);
    SetSlack(launch);
  }

  Ending Run() {
    if (bounce_) Start();
    for (;;) {
      if (!budget_.Spend() || (watch_.has_seen_enough && watch_.has_seen_enough())) {
        return End(EndReason::kNotConverged);
      }
      if (stopped_ || (bounce_ && roller_.Holds(ball_, supports_, rest_speed_))) return Rest();
      const auto ending = !supports_.empty() ? Roll() : open_tick_ ? FinishTick() : Fly();
      if (ending) return *ending;
    }
  }

 private:
  // How a leg ended: at its full length, at a contact, or with the whole flight.
  struct Leg {
    double duration = 0;
    std::optional<Contact> contact;
    std::optional<Ending> ending;
  };

  double SpeedOf(State launch) const {
    return Norm(launch.velocity) + Norm(model_.steady()) * own_time_ / 2;
  }

  double CarryOf(State launch) const {
    return std::min(SpeedOf(launch) * own_time_, obstacles_.Horizon(launch.position));
  }

  void SetSlack(State launch) {
    slack_ = least_slack_ =
        std::max({kSlackOfRadius * radius_, kSlackOfFlight * CarryOf(launch), watch_.slack});
  }

  static double GapAt(const Contact& contact) {
    return Dot(contact.position - contact.point, contact.normal);
  }

  double RollingRadius() const { return std::max(radius_, kLeastRadius * slack_); }

  double Coarseness() const {
    return std::clamp(kCoarsenessOfFacets * facets_.error(), slack_, kMostSlacks * slack_);
  }

  // A ball that leaves a surface more slowly than this hops no higher than `height`.
  double HopSpeed(double height) const {
    return std::sqrt(2 * height * Norm(roller_.FreeAcceleration(ball_))) +
           1e-9 * Norm(ball_.velocity);
  }

  Passage Now() const { return watch_.passage.After(time_); }

  void Start() {
    const double skin = kSkinOfPosition * Norm(ball_.position);
    const double doubt = kDoubtOfFlight * CarryOf({ball_.position, ball_.velocity}) + skin;
    const auto look = [&] {
      return obstacles_.Near(ball_.position, std::max(radius_ + skin, doubt) + slack_, Now(),
                             budget_);
    };
    Touches touches = look();
    if (touches.empty()) return;
    if (StepOntoThinFloor(touches, skin + slack_)) touches = look();
    if (touches.empty()) return;
    const Touch& nearest = touches[0];
    // A sweep that doubted a point's side would let it sink through before it met the floor.
    starts_over_floor_ = std::max(radius_, nearest.distance) <= doubt && nearest.triangle &&
                         Dot(nearest.normal, up_) > 0;
    const bool is_on_ground = nearest.distance >= -slack_ && nearest.distance <= radius_ + slack_ &&
                              std::abs(SpeedFrom(nearest, ball_.velocity)) <= HopSpeed(slack_) &&
                              Dot(roller_.FreeAcceleration(ball_), nearest.normal) < 0;
    if (is_on_ground) Meet(0);
  }

  // A centre that starts on a triangle has no side yet, and every bounce would have to guess it.
  // True if it has moved.
  bool StepOntoThinFloor(const Touches& touches, double skin) {
    const Vec3 start = ball_.position;
    for (const Touch& touch : touches) {
      if (touch.distance > skin || !touch.triangle || touch.triangle->width == 0) continue;
      const double level = Dot(touch.triangle->normal, up_);
      if (std::abs(level) < kSteepestFloor) continue;
      const Vec3 normal = touch.triangle->normal * (level > 0 ? 1 : -1);
      const double height = Dot(ball_.position - touch.triangle->origin, normal);
      ball_.position += normal * std::max(0.0, 1e-4 * slack_ + 64 * touch.rounding - height);
    }
    return ball_.position != start;
  }

  Ending End(EndReason reason) const {
    return {reason, time_, ball_.position + offset_, ball_.velocity};
  }

  Ending Rest() {
    ball_.velocity = {};
    if (bounce_->fuse_time != until_) return End(EndReason::kAtRest);
    Wait(until_);
    return End(EndReason::kFuse);
  }

  void Wait(double until) {
    const FlightModel still;
    Flight flight(still, {ball_.position + offset_, {}}, budget_);
    if (watch_.on_leg) watch_.on_leg(flight, time_, until - time_);
    time_ = until;
  }

  Ending EndOfTime() const {
    return End(bounce_ && bounce_->fuse_time == until_ ? EndReason::kFuse : EndReason::kTimeLimit);
  }

  // Moves the ball along `shown`, the flight as the caller sees it, up to the landing or the first
  // contact of `swept`, which is not looked for where the way is known to be clear.
  Leg Travel(Flight& shown, Flight& swept, Sweep sweep, bool is_clear = false) {
    const double left = until_ - time_;
    sweep.launch_time = Now().time;
    sweep.ignored = watch_.passage.ignored;
    std::optional<double> landing;
    if (watch_.landing_height) {
      landing = shown.DescentTime(up_, *watch_.landing_height, sweep.until);
      sweep.until = landing.value_or(sweep.until);
    }
    Leg leg{sweep.until, is_clear ? std::nullopt : obstacles_.FirstContact(swept, sweep, budget_)};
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
      leg.ending = EndOfTime();
    }
    return leg;
  }

  // A ball that a bounce has set clear of every surface is swept a little smaller, so that it need
  // not be forgiven for the surface that it leaves.
  Sweep ThroughAir(double duration) const {
    if (!clear_) {
      return {.until = duration,
              .radius = flying_radius_,
              .own_time = own_time_,
              .knows_side = touched_ || starts_over_floor_};
    }
    return {.until = duration,
            .radius = flying_radius_ - margin_,
            .forgives = false,
            .own_time = std::min(own_time_, hop_time_)};
  }

  // When drag alone has brought a flight under the speed of rest.
  double SlowingTime(Flight& flight) const {
    const double goal = rest_speed_ * (1 - kTie);
    const auto excess = [&](double time) { return Norm(flight.At(time).velocity) - goal; };
    double time = std::max(0.0, std::log(2 * Norm(ball_.velocity) / goal) / model_.law.decay());
    if (!(time < kMaxMagnitude)) return kNever;
    if (script_.stop_speed > 0 && excess(0) > 0 && excess(time) < 0) {
      time = FindRoot(excess, {0, excess(0)}, {time, excess(time)});
    }
    return tick_ > 0 ? std::max(TickEnd(time, tick_), tick_) : time;
  }

  std::optional<Ending> Fly() {
    roller_.Restart();
    FlightModel model = !touched_ ? launch_model_ : tick_ > 0 ? ticked_model_ : model_;
    if (touched_) model.air = roller_.AirAround(ball_);
    Flight flight(model, {ball_.position, ball_.velocity}, budget_);
    const double start = time_;
    double duration = until_ - time_;
    if (bounce_ && model_.law.decay() > 0 && IsZero(roller_.FreeAcceleration({}))) {
      duration = std::min(duration, SlowingTime(flight));
    }
    const Leg leg = Travel(flight, flight, ThroughAir(duration));
    if (!leg.contact) return leg.ending;

    const bool buried = !touched_ && leg.duration == 0 && GapAt(*leg.contact) < 0;
    if (!bounce_ || buried) {
      if (watch_.on_contact) watch_.on_contact(*leg.contact);
      return End(EndReason::kObstacle);
    }
    if (!touched_) {
      // The launch counts as its deck sees it, so that a ball bounces alike on one that moves.
      const Vec3 deck =
          obstacles_.axes().ToWorld(obstacles_.entry(leg.contact->obstacle_index).velocity);
      if (!IsZero(deck)) SetSlack({flight.launch().position, flight.launch().velocity - deck});
    }
    if (tick_ > 0) {
      const auto [tick, velocity] = Interrupt(flight, start, leg.duration, script_.impact);
      open_tick_ = tick;
      ball_.velocity = velocity;
    }
    MeetAfter(leg);
    return std::nullopt;
  }

  std::optional<Ending> FinishTick() {
    const auto [end, keep, surplus, remainder] = *open_tick_;
    const double duration = std::min(end, until_) - time_;
    const Vec3 velocity = ball_.velocity;
    const Vec3 pull = remainder == Remainder::kFall ? roller_.FreeAcceleration(ball_) : Vec3{};
    if (duration > 0 && remainder == Remainder::kLost) {
      Wait(std::min(end, until_));
    } else if (duration > 0) {
      const FlightModel straight;
      Flight flight(straight, {ball_.position, velocity + pull * ((end - time_) / 2)}, budget_);
      const Sweep sweep = ThroughAir(duration);
      const bool is_clear =
          clear_ && !obstacles_.extent().moves &&
          surroundings_.LeaveRoom(ball_.position, flight.At(duration).position, sweep.radius);
      const Leg leg = Travel(flight, flight, sweep, is_clear);
      ball_.velocity = velocity + pull * leg.duration;
      if (leg.ending) return End(leg.ending->reason);
      if (leg.contact) {
        MeetAfter(leg);
        return std::nullopt;
      }
    }
    if (time_ >= until_) return EndOfTime();
    ball_.velocity = ball_.velocity * keep + surplus;
    open_tick_.reset();
    if (hops_ > kMostTickedHops && script_.restitution < 1) tick_ = 0;
    return std::nullopt;
  }

  void MeetAfter(const Leg& leg) {
    const bool stalled = clear_ && leg.duration == 0;
    Meet(GapAt(*leg.contact));
    // Far from its launch, a sweep may be too coarse to see the margin.
    if (stalled) clear_ = false;
  }

  // When a steady acceleration first brings the speed down to the stop speed.
  double TimeToStop(Vec3 acceleration) const {
    const double goal = script_.stop_speed * (1 - kTie);
    const double excess = Dot(ball_.velocity, ball_.velocity) - goal * goal;
    const double slowing = -Dot(ball_.velocity, acceleration);
    const double discriminant = slowing * slowing - Dot(acceleration, acceleration) * excess;
    if (goal == 0 || Norm(ball_.velocity) < script_.stop_speed || slowing <= 0 ||
        discriminant < 0) {
      return kNever;
    }
    return excess / (slowing + std::sqrt(discriminant));
  }

  std::optional<Ending> Roll() {
    const auto step = roller_.Next(ball_, supports_, until_ - time_, {slack_, Coarseness()}, Now());
    if (!step) return End(EndReason::kNotConverged);
    const Ball start = ball_;
    FlightModel model;
    if (step->duration > 0) model.push = (step->end.velocity - start.velocity) / step->duration;
    Flight shown(model, {start.position + offset_, start.velocity}, budget_);
    Flight swept(model, {start.position, start.velocity}, budget_);
    const Touch& support = supports_[0];
    const bool is_on_a_face =
        step->keeps_to_faces && supports_.size() == 1 && IsZero(support.velocity);
    const LocalAxes& axes = obstacles_.axes();
    const HalfSpace ground{
        axes.ToLocal(start.position - support.normal * (support.distance - slack_ / 2)),
        axes.ToLocal(support.normal)};
    // A slightly smaller ball meets neither the supports nor the seams between them.
    const Leg leg = Travel(shown, swept,
                           {.until = std::min(step->until, TimeToStop(model.push)),
                            .radius = clearance_ - slack_,
                            .forgives = false,
                            .own_time = own_time_,
                            .ground = is_on_a_face && ground.normal.y > 0 ? &ground : nullptr});
    if (leg.ending) return leg.ending;
    roller_.Take(*step, leg.duration);
    if (leg.duration > 0) ball_.rim = Lerp(start.rim, step->end.rim, leg.duration / step->duration);
    ball_.velocity = ball_.velocity * std::min(1.0, model_.top_speed / Norm(ball_.velocity));
    if (tick_ > 0) open_tick_ = {.end = TickEnd(time_, tick_)};
    // Short of an edge and of any contact, nothing is new, unless a script has a say.
    const bool rolls_on =
        is_on_a_face && !leg.contact && leg.duration == step->duration &&
        std::abs(SpeedFrom(support, ball_.velocity)) <= kLevel * Norm(ball_.velocity) &&
        script_.stop_speed == 0 && !script_.scrapes();
    if (!rolls_on) Meet(leg.contact ? GapAt(*leg.contact) : 0);
    return std::nullopt;
  }

  bool IsFloor(const Touch& surface) const { return Dot(surface.normal, up_) >= floor_cosine_; }

  // A rebound slower than this does not outlast the next tick.
  double TickHopSpeed(Vec3 normal) const {
    return tick_ > 0 ? -tick_ * Dot(roller_.FreeAcceleration(ball_), normal) : 0;
  }

  // Whether the ball stays on a surface that it has just met, or goes along.
  bool StopsOn(const Touch& surface, double hop_speed) const {
    if (!IsFloor(surface) || !IsZero(surface.velocity)) return false;
    if (Norm(ball_.velocity) < script_.stop_speed) return true;
    if (!script_.scrapes() || Dot(roller_.FreeAcceleration(ball_), surface.normal) >= 0)
      return false;
    // Without ticks, ever smaller hops take all of its speed in an instant.
    const double leaving = SpeedFrom(surface, ball_.velocity);
    return leaving <= std::max(hop_speed, TickHopSpeed(surface.normal)) &&
           (tick_ == 0 || Norm(Cross(ball_.velocity, surface.normal)) <= rest_speed_);
  }

  // Looking as far as the rest of the tick could take it mostly saves a sweep of that.
  void LookRound(double reach) {
    if (open_tick_ && supports_.empty() && !obstacles_.extent().moves) {
      const double ahead = Norm(ball_.velocity) * (open_tick_->end - time_);
      reach += std::clamp(ahead, 0.0, kMostRadiiAhead * radius_);
    }
    surroundings_.centre = ball_.position;
    surroundings_.reach = reach;
    surroundings_.touches = obstacles_.Near(ball_.position, reach, Now(), budget_);
  }

  // Bounces off what the ball touches, out to `gap` at least, and finds what it then rests on.
  void Meet(double gap) {
    touched_ = true;
    const double reach = std::max(RollingRadius(), gap) + 2 * slack_;
    LookRound(reach);
    const Touches surfaces = SurfacesOf(surroundings_.touches, reach, slack_ / 4, budget_);
    double rounding = 0;
    for (const Touch& surface : surfaces) rounding = std::max(rounding, surface.rounding);
    slack_ = std::max(least_slack_, 64 * rounding);
    // Even a point keeps off surfaces, or it could not tell which side of a thin one it is on.
    margin_ = 1e-4 * least_slack_ + 16 * rounding;
    flying_radius_ = std::max(radius_, 2 * margin_);

    if (!surfaces.empty() && !script_.tangent_retention) facets_.Meet(obstacles_, surfaces[0]);
    const double hop_speed = HopSpeed(slack_);
    const Touch* struck =
        Collide(surfaces, facets_.error() > 0 ? HopSpeed(Coarseness()) : hop_speed);
    const bool lifts = struck != nullptr && script_.lift > 0 && !stopped_;
    // In ticks, a ball that is scraped meets its floor anew in each.
    const bool may_roll = !stopped_ && !lifts && !(script_.scrapes() && tick_ > 0);
    const auto supports = [&](const Touch& surface) {
      return may_roll && SpeedFrom(surface, ball_.velocity) <= hop_speed;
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
      stopped_ = stopped_ || StopsOn(surface, hop_speed);
      inflation.push_back({surface.normal, radius - radius_});
    }
    if (supports_.empty()) {
      ball_.position +=
          UnitOr(std::exchange(offset_, {}), {}) * std::max(0.0, radius - flying_radius_);
    } else {
      offset_ = -NearestAllowed({}, inflation);
    }
    clear_ = clearance_ >= flying_radius_ - margin_ / 4;
    hop_time_ = struck != nullptr ? HopTime(*struck) : kNever;
    if (lifts) Lift(struck->normal * script_.lift);
  }

  // A little more than the time until it falls back to a surface. A sweep looks there first.
  double HopTime(const Touch& surface) const {
    const double pull = -Dot(model_.steady(), surface.normal);
    const double leaving = SpeedFrom(surface, ball_.velocity);
    return pull > 0 && leaving > 0 ? 2.2 * leaving / pull + tick_ : kNever;
  }

  // It stops halfway to anything that is in the way.
  void Lift(Vec3 move) {
    Sweep sweep = ThroughAir(0);
    sweep.launch_time = Now().time;
    sweep.ignored = watch_.passage.ignored;
    const auto contact =
        ContactOnLine(obstacles_, ball_.position, ball_.position + move, sweep, budget_);
    ball_.position += move * (contact ? contact->time / 2 : 1);
  }

  // Returns the last surface that it bounced off, if any.
  const Touch* Collide(const Touches& surfaces, double hop_speed) {
    const Limits limits = LimitsOf(surfaces);
    const Touch* last = nullptr;
    for (int count = 0; count < kImpactsAtOnce && !stopped_ && budget_.Spend(); ++count) {
      const Vec3 arrival = ball_.velocity;
      const Vec3 stop = NearestAllowed(arrival, limits) - arrival;
      const double speed = Norm(stop);
      if (speed <= 1e-14 * Norm(arrival) || surfaces.empty()) break;
      const auto approach = [&](const Touch& surface) { return SpeedFrom(surface, arrival); };
      const Touch& struck = *std::ranges::min_element(surfaces, {}, approach);
      const double tick_hop = TickHopSpeed(stop / speed);
      const double rebound = script_.restitution * speed;
      const bool hops = rebound > std::max(hop_speed, script_.scrapes() ? 0 : tick_hop);
      // Anything gentler is the weight of a ball that slides.
      const bool impact = speed > std::max(hop_speed, script_.slides ? tick_hop : 0);
      if (!hops && facets_.error() > 0 && rebound > tick_hop) SkipHops(rebound, stop / speed);
      const Vec3 impulse = hops ? stop + stop * script_.restitution : stop;
      ball_.velocity += impulse - struck.velocity;
      if (script_.tangent_retention && impact) {
        const Vec3 outward = stop * (Dot(ball_.velocity, stop) / (speed * speed));
        ball_.velocity = Lerp(outward, ball_.velocity, *script_.tangent_retention);
      } else {
        ApplyFriction(impulse, material_, ball_);
      }
      ball_.velocity += struck.velocity;
      if (!impact) break;

      last = &struck;
      // In a groove, each tick's fall can rattle a ball from side to side with no hop at all.
      const bool rattles = !script_.tangent_retention && speed <= tick_ * Norm(model_.steady());
      if ((tick_hop > 0 && rebound > tick_hop) || rattles) ++hops_;
      if (open_tick_) open_tick_->remainder = IsFloor(struck) ? script_.on_floor : script_.on_wall;
      stopped_ = StopsOn(struck, hop_speed);
      if (stopped_ || (script_.halts_on_walls && Norm(ball_.velocity) < script_.stop_speed)) {
        ball_.velocity = {};
      }
      if (watch_.on_contact) Report(struck, arrival);
    }
    ball_.velocity = NearestAllowed(ball_.velocity, limits);
    return last;
  }

  // Each hop is shorter than the last by the restitution.
  void SkipHops(double rebound, Vec3 normal) {
    const double pull = -Dot(roller_.FreeAcceleration(ball_), normal);
    if (pull > 0) roller_.Hop(2 * rebound / (pull * (1 - script_.restitution)));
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
  FlightModel ticked_model_;  // From the first contact on.
  FlightModel model_;         // The same, without ticks.
  Script script_;
  double floor_cosine_ = 1;
  Material material_;
  Roller roller_;
  Surroundings surroundings_;  // Of its last contact.
  Facets facets_;

  Ball ball_;
  double time_ = 0;
  double until_;
  bool starts_over_floor_ = false;
  bool touched_ = false;
  bool stopped_ = false;
  bool clear_ = false;  // Of every surface, by the flying radius.
  int hops_ = 0;
  std::optional<OpenTick> open_tick_;
  Touches supports_;      // None while it flies.
  Vec3 offset_;           // To its true centre, while it rolls with a larger radius than its own.
  double clearance_ = 0;  // To the nearest surface, while it rolls.
  double own_time_;
  double hop_time_ = kNever;
  double flying_radius_;
  double tick_;        // 0 for none.
  double margin_ = 0;  // A distance that rounding cannot hide.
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
               "never comes to rest: set its fuse_time, stop_speed or rolling_resistance, or "
               "projectile.max_flight_time");
  }
}

}  // namespace deadeye
