#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "absl/base/attributes.h"
#include "core/src/flight/envelope.h"
#include "core/src/flight/flight_model.h"
#include "core/src/flight/integrator.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// Of a time: events of a flight that are this close together are one.
inline constexpr double kTie = 1e-9;

// One launched projectile, under any model. A flight with no closed form is simulated as far as
// it is asked about; once the budget is exhausted, its answers mean nothing.
class Flight {
 public:
  // `model` and `budget` must outlive the flight.
  Flight(const FlightModel& model, State launch, Budget& budget,
         Accuracy accuracy = Accuracy::kExact);

  // Times count from launch. Past times need a model that is not simulated.
  State At(double time);

  // dx/dt, given the state at that time. In an engine it is along the chord of the tick.
  Vec3 SlopeAt(double time, const State& state);

  // Between two times, the position stays within this distance of a point that moves evenly
  // along the chord. It falls with the square of the interval.
  double Sag(double from, double to) { return Between(KnotAt(from), KnotAt(to)).Sag(); }

  // Tighter bounds, that know which way it bends. Knots may be turned into other axes first.
  Knot KnotAt(double time);
  Envelope Between(const Knot& from, const Knot& to) const;

  // A time until which it keeps to a knot's slope: the end of the tick, in closed form.
  double StraightUntil(const Knot& knot) const {
    const double tick = model_->law.time_step();
    if (tick == 0 || bundle_ || odd_first_tick_) return knot.time;
    return (std::floor(knot.time / tick) + 1) * tick;
  }

  // Whether a simulated flight can never, after `time`, get as high as `height` along `up`. False
  // where that is not known.
  bool StaysBelow(double time, Vec3 up, double height);

  // When the flight is highest along `up`, from launch to `until`.
  double PeakTime(Vec3 up, double until);

  // When it first comes down through `height` along `up`, if it does by `until`. A flight that
  // starts at that height and sinks does so at once.
  std::optional<double> DescentTime(Vec3 up, double height, double until);

  // The greatest speed from launch to `until`.
  double TopSpeed(double until);

  const FlightModel& model() const { return *model_; }
  const State& launch() const { return launch_; }

 private:
  // In closed form.
  Vec3 PositionOf(const FlightLaw::Terms& terms) const {
    return launch_.position + (launch_.velocity * terms.reach + model_->steady() * terms.drop);
  }
  Vec3 SlopeOf(const FlightLaw::Terms& terms) const {
    return launch_.velocity * terms.reach_rate + model_->steady() * terms.drop_rate;
  }
  void AllowForFirstTick(Knot& knot) const;

  // The index of the node that starts the step holding `time`, simulating that far first.
  size_t StepAt(double time);
  // Adds a few nodes toward `time`.
  void Extend(double time);
  // Whether the last node is at a velocity that will never change.
  bool HasSettled() const;
  // The total change of slope from launch to `time`, in a simulated flight.
  double Bend(double time);
  // The first time after `from`, up to `until`, at which the height may turn around.
  double NextTurn(Vec3 up, double from, double until);

  const FlightModel* model_;
  State launch_;
  Budget* budget_;
  bool odd_first_tick_;
  double settled_time_ = kNever;
  std::vector<FlightNode> nodes_;  // Their positions count from the launch point.
  size_t last_step_ = 0;           // Where the last look-up ended.
  Vec3 last_slope_;
  std::optional<Bundle> bundle_;  // Set if the flight is simulated.
};

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Knot Flight::KnotAt(double time) {
  if (bundle_) return {time, At(time).position, {}, Bend(time)};
  const FlightLaw::Terms terms = model_->law.At(time);
  Knot knot{time, PositionOf(terms), SlopeOf(terms)};
  if (odd_first_tick_ && time < model_->law.time_step()) AllowForFirstTick(knot);
  return knot;
}

// Over a time T, a change of slope b moves the curve off its chord by s (1 - s) b T / 2 if it is
// spread evenly, and by between none and twice that however it is spread. Under linear drag k, it
// is even to within the share k T. Ticks make it in equal steps h apart, which adds 2 h / T.
inline Envelope Flight::Between(const Knot& from, const Knot& to) const {
  const FlightLaw& law = model_->law;
  const double span = to.time - from.time;
  const double ticks = law.ticks() ? std::abs(span) / law.time_step() : 0;
  const double uneven =
      law.ticks() ? 2 / ticks + law.decay() * ticks : law.decay() * std::abs(span);
  return {.start = from.position,
          .chord = to.position - from.position,
          .bulge = (from.slope - to.slope) * (span / 2),
          .doubt = uneven < 1 ? uneven : 1,
          .blur = std::abs((to.bend - from.bend) * span)};
}

}  // namespace deadeye
