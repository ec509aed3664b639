#include "core/src/flight/integrator.h"

#include <algorithm>
#include <cmath>

#include "core/src/flight/dormand_prince.h"
#include "core/src/flight/quintic.h"
#include "core/src/math/simd_targets.h"
#include "core/src/math/validator.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/src/flight/integrator.cc"
#include "hwy/foreach_target.h"
// This must follow foreach_target.h.
#include "core/src/flight/forces-inl.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {
namespace {

// On each smooth step's velocity, relative.
constexpr double kExactTolerance = 1e-8;
constexpr double kRoughTolerance = 3e-5;
constexpr double kBlownUpSpeed = 1e50;
// Fewer ticks than this are cheaper than strides.
constexpr double kFewTicks = 32;
// Strides err by about the square of the share of the velocity that one tick changes.
constexpr double kGentleTick = 0.08;
constexpr int kStepsPerStride = 4;
// Charged for each stored node, so that the budget bounds memory as well as time.
constexpr int kStepsPerNode = 6;

struct Rates {
  Bodies slope;
  Bodies acceleration;
};

class Stepper {
 public:
  HWY_INLINE Stepper(const FlightModel& model, Bundle& bundle, std::vector<FlightNode>* nodes,
                     Budget& budget)
      : forces_(model, bundle),
        position_(Loaded(bundle.positions)),
        velocity_(Loaded(bundle.velocities)),
        peak_(bundle.time > 0 ? Four::Load(bundle.peaks.data()) : forces_.Height(position_)),
        model_(model),
        bundle_(bundle),
        nodes_(nodes),
        budget_(budget),
        tick_(model.law.time_step()),
        top_speed_(model.top_speed),
        tolerance_(bundle.accuracy == Accuracy::kRough ? kRoughTolerance : kExactTolerance),
        time_(bundle.time),
        per_time_{-model.law.decay(), 1, 1, 0} {
    if (tick_ == 0) return;
    const auto [a, b, c, d] = model.law.rule();
    per_time_ = {(a - 1) / tick_, b / tick_, c / tick_, d / tick_};
  }

  // A few ticks or one smooth step, which ends no later than `limit`.
  HWY_INLINE bool Advance(double until, double limit) {
    if (time_ + tick_ / 2 >= forces_.phase_end()) {
      forces_.EnterPhase(time_);
      rates_known_ = false;
    }
    if (tick_ == 0 || MayStride(until)) {
      Stride(std::min(limit, forces_.phase_end()));
    } else {
      Ticks(until, limit);
    }
    return !budget_.exhausted() && First(Dot(velocity_, velocity_)) < kBlownUpSpeed * kBlownUpSpeed;
  }

  HWY_INLINE void Save() {
    Store(position_, bundle_.positions);
    Store(velocity_, bundle_.velocities);
    peak_.Store(bundle_.peaks.data());
    bundle_.time = time_;
  }

  // Whether `time` is reached, or lies within the next tick.
  bool IsAt(double time) const { return time_ >= time || (!striding_ && time_ + tick_ > time); }

  HWY_INLINE void TakeSnapshot(double time, Snapshot& snapshot) {
    snapshot.straight_from = snapshot.straight_until = time_;
    if (tick_ > 0 && !striding_) {
      if (time_ + tick_ / 2 >= forces_.phase_end()) forces_.EnterPhase(time_);
      Bodies position = position_;
      Bodies velocity = velocity_;
      Tick(time_ == 0 ? model_.law.first_rule() : model_.law.rule(), position, velocity);
      stages_[0] = {(position - position_) * (1 / tick_), (velocity - velocity_) * (1 / tick_)};
      snapshot.straight_until += tick_;
    } else if (!rates_known_) {
      StartStride();
    }
    const Bodies position = position_ + stages_[0].slope * (time - time_);
    Store(position, snapshot.positions);
    Store(velocity_ + stages_[0].acceleration * (time - time_), snapshot.velocities);
    Store(stages_[0].slope, snapshot.slopes);
    Store(stages_[0].acceleration, snapshot.accelerations);
    Max(peak_, forces_.Height(position)).Store(snapshot.peaks.data());
  }

 private:
  // How fast the air and the brakes change the velocity, as a share of itself.
  HWY_INLINE double Stiffness() const {
    const std::array<double, 4> speeds = Stored(Length(velocity_ - Bodies::All(model_.air.wind)));
    const double brake = forces_.steered_thrust();
    return model_.air.quadratic_drag * std::max(speeds[0], speeds[3]) -
           per_time_.velocity_from_velocity + model_.air.magnus * Norm(model_.air.spin) +
           (brake != 0 ? std::abs(brake) / First(Length(velocity_)) : 0);
  }

  HWY_INLINE bool MayStride(double until) const {
    return bundle_.accuracy == Accuracy::kRough && time_ > 0 &&
           (bundle_.took_strides || nodes_ != nullptr || until - time_ > kFewTicks * tick_) &&
           tick_ * Stiffness() < kGentleTick;
  }

  // The air acts as a force that the game works out before each tick.
  HWY_INLINE void Tick(const StepRule& rule, Bodies& position, Bodies& velocity) const {
    const auto [a, b, c, d] = rule;
    const Bodies force = forces_.At(position, velocity);
    position = position + velocity * c + force * d;
    velocity = velocity * a + force * b;
    if (HWY_UNLIKELY(top_speed_ < kInfinity)) {
      // The move takes d / b of any change to the velocity. That is more than a tick's worth where
      // damping follows the move, and the limit then applies before the damping.
      const double move_per_change = b > 0 ? d / b : tick_;
      const double excess = std::max(1.0, move_per_change / tick_);
      // A branch spares the next tick the wait for a root and a quotient.
      if (!Any(Dot(velocity, velocity) * (excess * excess) > top_speed_ * top_speed_)) return;
      const Four speed = Length(velocity) * excess;
      const Bodies cut = velocity * OrZero(speed > top_speed_, 1 - top_speed_ / speed);
      velocity = velocity - cut;
      position = position - cut * move_per_change;
    }
  }

  HWY_INLINE void Ticks(double until, double limit) {
    const double most = bundle_.accuracy == Accuracy::kRough && time_ > 0 ? 8 : 128;
    const double wanted =
        std::min({std::max((until - time_) / tick_ + 1, 8.0), most,
                  (forces_.phase_end() - time_) / tick_ + 0.5, (limit - time_) / tick_});
    const int count = time_ == 0 ? 1 : std::max(1, static_cast<int>(wanted));
    const StepRule rule = time_ == 0 ? model_.law.first_rule() : model_.law.rule();
    const double before = bundle_.took_strides ? time_ / tick_ : std::round(time_ / tick_);
    Bodies position = position_;
    Bodies velocity = velocity_;
    for (int i = 1; i <= count; ++i) {
      Tick(rule, position, velocity);
      if (bundle_.finds_peaks) peak_ = Max(peak_, forces_.Height(position));
      if (nodes_ != nullptr) {
        nodes_->push_back(
            {(before + i) * tick_, {FirstBody(position), FirstBody(velocity)}, {}, true});
      }
    }
    position_ = position;
    velocity_ = velocity;
    time_ = (before + count) * tick_;
    striding_ = rates_known_ = false;
    budget_.Spend(int64_t{count} * (nodes_ != nullptr ? kStepsPerNode : 1));
  }

  // In an engine, what one tick does to the state, per unit of time.
  HWY_INLINE Rates TickRates(const Bodies& position, const Bodies& velocity) const {
    const auto [a, b, c, d] = per_time_;
    const Bodies force = forces_.At(position, velocity);
    Rates rates{velocity * c + force * d, velocity * a + force * b};
    if (HWY_UNLIKELY(sliding_)) {
      const Four outward = Max(Dot(rates.acceleration, velocity), 0) / Dot(velocity, velocity);
      const Bodies held = velocity * OrZero(at_top_, outward);
      rates = {rates.slope - held * (d / b), rates.acceleration - held};
    }
    return rates;
  }

  // A tick's rates are those of the smooth curve through the ticks, half a tick later. So that
  // curve's own rates are those of a tick from the state half a tick earlier.
  HWY_INLINE Rates RatesAt(const Bodies& position, const Bodies& velocity) const {
    const Rates rates = TickRates(position, velocity);
    if (tick_ == 0) return rates;
    return TickRates(position - rates.slope * (tick_ / 2),
                     velocity - rates.acceleration * (tick_ / 2));
  }

  HWY_NOINLINE void StartStride() {
    if (top_speed_ < kInfinity) HoldTopSpeed();
    stages_[0] = RatesAt(position_, velocity_);
    rates_known_ = true;
    if (nodes_ == nullptr) return;
    const FlightNode node = Node();
    if (node.acceleration != nodes_->back().acceleration ||
        node.state.velocity != nodes_->back().state.velocity) {
      nodes_->push_back(node);
    }
  }

  // While the forces would take the first body past its top speed, it slides along that limit, and
  // so do the bodies that are nearly as fast.
  HWY_INLINE void HoldTopSpeed() {
    constexpr double kNearlyAsFast = 0.999;
    const Four speed = Length(velocity_);
    sliding_ = false;
    sliding_ = First(speed) >= top_speed_ * (1 - 10 * tolerance_) &&
               First(Dot(TickRates(position_, velocity_).acceleration, velocity_)) > 0;
    at_top_ = speed > (sliding_ ? kNearlyAsFast : 1) * top_speed_;
    velocity_ = velocity_ * Select(at_top_, top_speed_ / speed, 1);
  }

  // A brake along the velocity ends in a corner, which steps approach and do not cross. The
  // longest step that keeps short of it.
  HWY_NOINLINE double TimeToBrake() {
    const double speed = First(Length(velocity_));
    const double slowing = -First(Dot(stages_[0].acceleration, velocity_)) / speed;
    if (!(slowing > 0)) return kNever;
    if (speed > tolerance_ * slowing * time_) return 0.9 * speed / slowing;
    velocity_ = Select(forces_.HasThrust(), Bodies::All({}), velocity_);
    StartStride();
    return kNever;
  }

  // The density has a corner at each layer, which a step must not stride over. About when the first
  // body next crosses one that it is not at already.
  HWY_NOINLINE double TimeToLayer() const {
    const double height = bundle_.origin_height + First(forces_.Height(position_));
    const double climb = First(forces_.Height(stages_[0].slope));
    const double lift = First(forces_.Height(stages_[0].acceleration));
    const double soonest = std::sqrt(tolerance_) * std::min(bundle_.step, time_);
    const auto above = std::ranges::upper_bound(model_.layers, height, {}, &AirLayer::height);
    const auto index = above - model_.layers.begin();
    double first = kNever;
    for (auto i = std::max<ptrdiff_t>(index - 2, 0);
         i < std::min(index + 2, std::ssize(model_.layers)); ++i) {
      const double rise = model_.layers[i].height - height;
      const double root = std::sqrt(climb * climb + 2 * lift * rise);
      for (const double time : {2 * rise / (climb + root), 2 * rise / (climb - root)}) {
        if (time > soonest) first = std::min(first, time);
      }
    }
    return first;
  }

  HWY_INLINE FlightNode Node() const {
    return {time_,
            {FirstBody(position_), FirstBody(stages_[0].slope)},
            FirstBody(stages_[0].acceleration)};
  }

  // The sum of the stages' `part` times their weights and `step`, added to `sum`.
  HWY_INLINE Bodies Mix(Bodies sum, Bodies Rates::* part, const double* weights, size_t count,
                        double step) const {
    for (size_t i = 0; i < count; ++i) sum = sum + stages_[i].*part * (weights[i] * step);
    return sum;
  }

  // One step of Dormand and Prince's 5(4) pair.
  HWY_NOINLINE void Stride(double limit) {
    using dormand_prince::kStages;
    if (!rates_known_ || top_speed_ < kInfinity) StartStride();
    if (forces_.steered_thrust() < 0) limit = std::min(limit, time_ + TimeToBrake());
    const Bodies wind = Bodies::All(model_.air.wind);
    const double pull = forces_.steady_pull();
    const double settling = 2 * std::sqrt(model_.air.quadratic_drag * pull);
    if (bundle_.step == 0) {
      const double share = 10 * std::sqrt(std::sqrt(tolerance_));
      bundle_.step = std::min(share / (Stiffness() + settling / 2), kMaxMagnitude);
      // However slight the drag, a step that spanned the whole arc would misjudge it.
      const double turn_time = First(Length(velocity_ - wind)) / pull;
      if (turn_time > 0) bundle_.step = std::min(bundle_.step, turn_time * std::max(0.5, share));
      if (bundle_.step == 0) bundle_.step = 1 / kMaxMagnitude;
    }
    if (forces_.layered()) limit = std::min(limit, time_ + TimeToLayer());
    while (budget_.Spend(kStepsPerStride)) {
      const double step = std::min(bundle_.step, limit - time_);
      Bodies position = position_;
      Bodies velocity;
      for (size_t i = 1; i <= kStages.size(); ++i) {
        velocity = Mix(velocity_, &Rates::acceleration, kStages[i - 1], i, step);
        if (forces_.layered() || i == kStages.size()) {
          position = Mix(position_, &Rates::slope, kStages[i - 1], i, step);
        }
        stages_[i] = RatesAt(position, velocity);
      }
      // The last body may be far from the first, and need only be stable.
      constexpr double kLastBodysWeight = 0.01;
      const std::array<double, 4> errors = Stored(Length(Mix(
          Bodies::All({}), &Rates::acceleration, dormand_prince::kError, stages_.size(), step)));
      const double error = std::max(errors[0], kLastBodysWeight * errors[3]);
      const double allowed = tolerance_ * First(Length(velocity_) + Length(velocity - wind));
      const double excess = errors[0] == 0 ? 0 : error / allowed;
      // The error grows as step^5; a fourth root is near enough, and far cheaper.
      const double growth = 0.85 / std::sqrt(std::sqrt(excess));
      const double next = step * (growth > 0.2 ? std::min(growth, 5.0) : 0.2);
      if (!(excess <= 1)) {
        bundle_.step = next;
      } else if (const double share = ShareBelowTopSpeed(velocity); share < 1) {
        limit = time_ + step * share;
      } else {
        bundle_.step = step < bundle_.step ? std::max(next, bundle_.step) : next;
        return Accept(step == limit - time_ ? limit : time_ + step, position, velocity);
      }
    }
  }

  // A step must end just past the top speed. The position then errs by the overshoot's square.
  HWY_INLINE double ShareBelowTopSpeed(const Bodies& end_velocity) const {
    if (top_speed_ == kInfinity || sliding_) return 1;
    const double overshoot = std::sqrt(tolerance_) * top_speed_;
    const double from = First(Length(velocity_));
    const double to = First(Length(end_velocity));
    return to > top_speed_ + overshoot ? (top_speed_ + overshoot / 2 - from) / (to - from) : 1;
  }

  HWY_INLINE void Accept(double time, const Bodies& position, const Bodies& velocity) {
    if (bundle_.finds_peaks) FindPeaks(time - time_, position);
    position_ = position;
    velocity_ = velocity;
    stages_[0] = stages_.back();
    time_ = time;
    striding_ = bundle_.took_strides = true;
    if (nodes_ == nullptr) return;
    nodes_->push_back(Node());
    budget_.Spend(kStepsPerNode);
  }

  // Each body's height when the first peaks is its own peak, to first order.
  HWY_NOINLINE void FindPeaks(double step, const Bodies& end) {
    peak_ = Max(peak_, forces_.Height(end));
    const double climb = First(forces_.Height(stages_[0].slope));
    const double end_climb = First(forces_.Height(stages_.back().slope));
    if (!(climb > 0 && end_climb < 0)) return;
    const std::array<std::array<double, 4>, 6> ends{
        Stored(forces_.Height(position_)),
        Stored(forces_.Height(stages_[0].slope)),
        Stored(forces_.Height(stages_[0].acceleration)),
        Stored(forces_.Height(end)),
        Stored(forces_.Height(stages_.back().slope)),
        Stored(forces_.Height(stages_.back().acceleration))};
    std::array<double, 4> heights{};
    double share = climb / (climb - end_climb);
    for (size_t i = 0; i < heights.size(); ++i) {
      const Quintic<double> height({ends[0][i], ends[1][i], ends[2][i]},
                                   {ends[3][i], ends[4][i], ends[5][i]}, step);
      for (int round = 0; i == 0 && round < 6; ++round) {
        share = std::clamp(share + height.Velocity(share) / (climb - end_climb), 0.0, 1.0);
      }
      heights[i] = height.Position(share);
    }
    peak_ = Max(peak_, Four::Load(heights.data()));
  }

  Forces forces_;
  Bodies position_;
  Bodies velocity_;
  Four peak_;
  std::array<Rates, 7> stages_;  // The first holds the present rates, if `rates_known_`.
  Four::Mask at_top_;
  const FlightModel& model_;
  Bundle& bundle_;
  std::vector<FlightNode>* nodes_;
  Budget& budget_;
  double tick_;
  double top_speed_;
  double tolerance_;
  double time_;
  StepRule per_time_;  // The rates of the velocity and the position, as a rule's terms give them.
  bool rates_known_ = false;
  bool sliding_ = false;
  bool striding_ = false;
};

// With nodes to record, it takes what steps come naturally. With a snapshot, it stops at `time`.
bool Fly(const FlightModel& model, double time, Bundle& bundle, Snapshot* snapshot,
         std::vector<FlightNode>* nodes, Budget& budget) {
  Stepper stepper(model, bundle, nodes, budget);
  const double limit = snapshot != nullptr ? time : 4 * kMaxMagnitude;
  for (int steps = 0; snapshot != nullptr ? !stepper.IsAt(time) : steps < 2; ++steps) {
    if (!stepper.Advance(time, limit)) return false;
    if (nodes != nullptr && nodes->back().time > time) break;
  }
  stepper.Save();
  if (snapshot != nullptr) stepper.TakeSnapshot(time, *snapshot);
  return true;
}

}  // namespace
}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace deadeye {

HWY_EXPORT(Fly);

bool FlyTo(const FlightModel& model, double time, Bundle& bundle, Snapshot& snapshot,
           Budget& budget) {
  return HWY_DYNAMIC_DISPATCH(Fly)(model, time, bundle, &snapshot, nullptr, budget);
}

bool Record(const FlightModel& model, double time, Bundle& bundle, std::vector<FlightNode>& nodes,
            Budget& budget) {
  return HWY_DYNAMIC_DISPATCH(Fly)(model, time, bundle, nullptr, &nodes, budget);
}

}  // namespace deadeye
#endif
