#include "core/src/flight/flight.h"

#include <algorithm>
#include <cmath>

#include "core/src/flight/quintic.h"
#include "core/src/math/search.h"
#include "core/src/math/validator.h"

namespace deadeye {
namespace {

// Of the steady acceleration: with less left over than this, the velocity is terminal. Adaptive
// steps hover about it at their own tolerance, and ticks do not.
constexpr double kSettledSteps = 1e-7;
constexpr double kSettledTicks = 1e-11;

}  // namespace

Flight::Flight(const FlightModel& model, State launch, Budget& budget, Accuracy accuracy)
    : model_(&model),
      launch_(launch),
      budget_(&budget),
      odd_first_tick_(model.law.ticks() && model.law.first_rule() != model.law.rule()) {
  if (!model.simulated()) return;
  bundle_ = {.accuracy = accuracy,
             .origin_height = Dot(launch.position, model.up),
             .velocities = FourVectors::All(launch.velocity)};
  if (!model.phases.empty()) {
    bundle_->aims = FourVectors::All(UnitOr(model.aim, UnitOr(launch.velocity, model.up)));
  }
}

size_t Flight::StepAt(double time) {
  while (nodes_.size() < 2 || nodes_.back().time <= time) Extend(time);
  const auto holds = [&](size_t step) {
    return step + 1 < nodes_.size() && nodes_[step].time <= time && time < nodes_[step + 1].time;
  };
  if (holds(last_step_)) return last_step_;
  if (holds(last_step_ + 1)) return ++last_step_;
  const auto after = std::ranges::upper_bound(nodes_.begin() + 1, nodes_.end(), std::max(time, 0.0),
                                              {}, &FlightNode::time);
  return last_step_ = after - nodes_.begin() - 1;
}

void Flight::Extend(double time) {
  if (nodes_.empty()) {
    const bool ticks = model_->law.ticks() && bundle_->accuracy == Accuracy::kExact;
    nodes_.reserve(
        16 + static_cast<size_t>(ticks ? std::clamp(time / model_->law.time_step(), 0.0, 1e3) : 0));
    nodes_.push_back({.state = {{}, launch_.velocity}});
  }
  const size_t known = nodes_.size();
  const FlightNode last = nodes_.back();
  if (settled_time_ < kNever) {
    return nodes_.push_back({2 * last.time,
                             {last.state.position + last_slope_ * last.time, last.state.velocity},
                             {},
                             true,
                             last.bend});
  }
  if (!Record(*model_, time, *bundle_, nodes_, *budget_)) {
    // Nothing later is claimed. Standing still keeps every answer finite.
    budget_->Spend(budget_->exhausted() ? 0 : budget_->limits().steps_per_shot + 1);
    nodes_.resize(known);
    return nodes_.push_back(
        {2 * std::max(time, kMaxMagnitude), {last.state.position, {}}, {}, true, last.bend});
  }
  for (size_t i = known; i < nodes_.size(); ++i) {
    const FlightNode& from = nodes_[i - 1];
    FlightNode& to = nodes_[i];
    const double step = to.time - from.time;
    const Vec3 slope =
        to.ends_tick ? (to.state.position - from.state.position) * (1 / step) : to.state.velocity;
    to.bend = from.bend;
    if (!to.ends_tick && step > 0) {
      // A step is short enough that the acceleration inside it stays near that at its ends.
      to.bend += 1.25 * step * std::max(Norm(from.acceleration), Norm(to.acceleration));
    } else if (from.time > 0) {
      to.bend += Distance(slope, last_slope_);
    }
    last_slope_ = slope;
  }
  if (HasSettled()) settled_time_ = nodes_.back().time;
}

bool Flight::HasSettled() const {
  const FlightNode& from = nodes_[nodes_.size() - 2];
  const FlightNode& to = nodes_.back();
  if (from.time <= model_->LastPhaseChange()) return false;
  if (!model_->layers.empty()) {
    const double height = bundle_->origin_height + Dot(to.state.position, model_->up);
    const double climb = Dot(last_slope_, model_->up);
    if (climb > 0 ? height < model_->layers.back().height
                  : climb < 0 && height > model_->layers.front().height) {
      return false;
    }
  }
  const Phase phase = model_->PhaseAt(to.time);
  const double pull = Norm(model_->SteadyIn(phase)) + std::abs(phase.thrust);
  if (!to.ends_tick) {
    return std::max(Norm(from.acceleration), Norm(to.acceleration)) <= kSettledSteps * pull;
  }
  return Distance(from.state.velocity, to.state.velocity) <=
         kSettledTicks * model_->law.rule().velocity_from_gravity * pull;
}

State Flight::At(double time) {
  if (!bundle_) {
    const FlightLaw::Terms terms = model_->law.At(time);
    return {PositionOf(terms), launch_.velocity * terms.keep + model_->steady() * terms.gain};
  }
  const size_t index = StepAt(time);
  const FlightNode& from = nodes_[index];
  const FlightNode& to = nodes_[index + 1];
  const double share = (time - from.time) / (to.time - from.time);
  if (to.ends_tick) {
    return {launch_.position + Lerp(from.state.position, to.state.position, share),
            Lerp(from.state.velocity, to.state.velocity, share)};
  }
  const Quintic<Vec3> curve({from.state.position, from.state.velocity, from.acceleration},
                            {to.state.position, to.state.velocity, to.acceleration},
                            to.time - from.time);
  return {launch_.position + curve.Position(share), curve.Velocity(share)};
}

Vec3 Flight::SlopeAt(double time, const State& state) {
  if (!model_->law.ticks()) return state.velocity;
  if (!bundle_) return SlopeOf(model_->law.At(time));
  const size_t index = StepAt(time);
  const FlightNode& from = nodes_[index];
  const FlightNode& to = nodes_[index + 1];
  return to.ends_tick ? (to.state.position - from.state.position) / (to.time - from.time)
                      : state.velocity;
}

double Flight::Bend(double time) {
  const size_t index = StepAt(time);
  const FlightNode& from = nodes_[index];
  const FlightNode& to = nodes_[index + 1];
  if (to.ends_tick) return to.bend;
  return std::lerp(from.bend, to.bend, (time - from.time) / (to.time - from.time));
}

// In closed form the slope changes along one straight line, but for an odd first tick.
void Flight::AllowForFirstTick(Knot& knot) const {
  const FlightLaw& law = model_->law;
  knot.slope = SlopeOf(law.At(1.5 * law.time_step()));
  knot.bend = -Distance(knot.slope, SlopeOf(law.At(0)));
}

double Flight::NextTurn(Vec3 up, double from, double until) {
  const FlightLaw& law = model_->law;
  if (!bundle_) {
    const double speed = Dot(launch_.velocity, up);
    const double gravity = -Dot(model_->steady(), up);
    for (const double turn :
         {law.time_step(), law.PeakTime(speed, gravity), law.PeakTime(-speed, -gravity)}) {
      if (turn > from) until = std::min(until, turn);
    }
    return until;
  }
  // Passes over the steps already flown that keep going the same way.
  size_t index = StepAt(from);
  const auto climbs = [&](size_t step) {
    const State& start = nodes_[step].state;
    const FlightNode& end = nodes_[step + 1];
    return Dot(end.ends_tick ? end.state.position - start.position : start.velocity, up) > 0;
  };
  while (index + 2 < nodes_.size() && nodes_[index + 1].ends_tick && nodes_[index + 2].ends_tick &&
         climbs(index) == climbs(index + 1)) {
    ++index;
  }
  const Sample start{nodes_[index].time, Dot(nodes_[index].state.velocity, up)};
  const Sample end{nodes_[index + 1].time, Dot(nodes_[index + 1].state.velocity, up)};
  double turn = end.x;
  if (!nodes_[index + 1].ends_tick && start.value * end.value < 0) {
    const double still = kTie * std::abs(start.value - end.value);
    const auto climb = [&](double time) {
      const double speed = Dot(At(time).velocity, up);
      return std::abs(speed) < still ? 0 : speed;
    };
    turn = FindRoot(climb, start, end);
  }
  return std::min(until, turn > from ? turn : end.x);
}

bool Flight::StaysBelow(double time, Vec3 up, double height) {
  if (!bundle_ || time < model_->LastPhaseChange()) return false;
  const State state = At(time);
  const double gap = height - Dot(state.position, up);
  if (gap < 0 || Dot(state.velocity, up) > 0) return false;
  const Air& air = model_->air;
  const Phase phase = model_->PhaseAt(time);
  const Vec3 steady =
      model_->SteadyIn(phase) + bundle_->aims[0] * (phase.along_velocity ? 0 : phase.thrust);
  const double gravity = -Dot(steady, up);
  if (gravity >= 0 && Dot(air.wind, up) <= 0) {
    // No force along the velocity can turn it upward, and lift does no work against the air.
    if (!air.lifts()) return true;
    const double airspeed = Distance(state.velocity, air.wind);
    const bool pulled_down = Norm(steady) <= gravity * (1 + kTie) && phase.thrust <= 0;
    if (pulled_down && 2 * gravity * gap > airspeed * airspeed) return true;
  }
  return time >= settled_time_;
}

double Flight::PeakTime(Vec3 up, double until) {
  Sample peak{0, Dot(launch_.position, up)};
  for (double time = 0; time < until && !budget_->exhausted();) {
    time = NextTurn(up, time, until);
    const State state = At(time);
    const double height = Dot(state.position, up);
    if (height > peak.value) {
      peak = {time, height};
      if (Dot(state.velocity, up) > 0 && StaysBelow(time, -up, -height)) return until;
    }
    if (StaysBelow(time, up, peak.value)) break;
  }
  return peak.x;
}

std::optional<double> Flight::DescentTime(Vec3 up, double height, double until) {
  const auto gap = [&](double time) { return Dot(At(time).position, up) - height; };
  for (Sample from{0, gap(0)}; from.x < until;) {
    // Growing by steps keeps the bracket within a small factor of the root.
    const double time = NextTurn(up, from.x, std::min(until, std::max(4 * from.x, 1.0)));
    const Sample to{time, gap(time)};
    if (budget_->exhausted()) break;
    if (from.value >= 0 && to.value <= 0 && to.value < from.value) return FindRoot(gap, from, to);
    if (to.value < 0 ? StaysBelow(time, up, height) : StaysBelow(time, -up, -height)) break;
    from = to;
  }
  return std::nullopt;
}

double Flight::TopSpeed(double until) {
  double top = Norm(launch_.velocity);
  if (bundle_) {
    const size_t last = StepAt(until);
    double square = 0;
    for (size_t i = 0; i <= last; ++i) {
      square = std::max(square, Dot(nodes_[i].state.velocity, nodes_[i].state.velocity));
    }
    top = std::max(top, std::sqrt(square));
  }
  // In closed form the velocity moves along a line, so the speed is greatest at an end.
  const double tick = model_->law.time_step();
  const double end = tick > 0 ? std::ceil(until / tick) * tick : until;
  return std::max({top, Norm(At(tick).velocity), Norm(At(end).velocity)});
}

}  // namespace deadeye
