#include "core/src/flight/flight.h"

#include <algorithm>
#include <cmath>

#include "core/src/math/search.h"

namespace deadeye {
namespace {

// Charged for each stored node, so that the budget bounds memory as well as time.
constexpr int kStepsPerNode = 6;
// Of the steady acceleration: with less left over than this, the velocity is terminal. Adaptive
// steps hover about it at their own tolerance, and ticks do not.
constexpr double kSettledSteps = 1e-7;
constexpr double kSettledTicks = 1e-11;

}  // namespace

Flight::Flight(const FlightModel& model, State launch, Budget& budget)
    : model_(&model),
      launch_(launch),
      budget_(&budget),
      odd_first_tick_(model.law.ticks() && model.law.first_rule() != model.law.rule()) {
  if (!model.simulated()) return;
  integrator_.emplace(model, std::array{launch.velocity});
  nodes_.reserve(64);
  nodes_.push_back({0, {{}, launch.velocity}, integrator_->accelerations()[0], 0});
}

size_t Flight::StepAt(double time) {
  while (nodes_.back().time <= time || nodes_.size() < 2) {
    const Node last = nodes_.back();
    if (settled_) {
      const Node& before = nodes_[nodes_.size() - 2];
      const Vec3 slope = model_->law.ticks() ? (last.state.position - before.state.position) /
                                                   (last.time - before.time)
                                             : last.state.velocity;
      nodes_.push_back({2 * last.time,
                        {last.state.position + slope * last.time, last.state.velocity},
                        {},
                        last.bend});
      continue;
    }
    if (!budget_->Spend(kStepsPerNode) || !integrator_->Advance(4 * kMaxMagnitude, *budget_)) {
      // Nothing later is claimed. Standing still keeps every answer finite.
      budget_->Spend(budget_->exhausted() ? 0 : budget_->limits().steps_per_shot);
      nodes_.push_back(
          {2 * std::max(time, kMaxMagnitude), {last.state.position, {}}, {}, last.bend});
      break;
    }
    Node node{integrator_->time(),
              {integrator_->positions()[0], integrator_->velocities()[0]},
              integrator_->accelerations()[0],
              last.bend};
    const double step = node.time - last.time;
    if (!model_->law.ticks()) {
      // A step is short enough that the acceleration inside it stays near that at its ends.
      node.bend += 1.25 * step * std::max(Norm(last.acceleration), Norm(node.acceleration));
    } else if (nodes_.size() > 1) {
      const Vec3 move_before = last.state.position - nodes_[nodes_.size() - 2].state.position;
      node.bend += Distance(node.state.position - last.state.position, move_before) / step;
    }
    settled_ =
        nodes_.size() > 1 && IsTerminal(last.state.velocity) && IsTerminal(node.state.velocity);
    if (settled_) node.acceleration = {};
    nodes_.push_back(node);
  }
  const auto after =
      std::ranges::upper_bound(nodes_.begin() + 1, nodes_.end(), time, {}, &Node::time);
  return after - nodes_.begin() - 1;
}

State Flight::At(double time) {
  if (!integrator_) {
    const FlightLaw::Terms terms = model_->law.At(time);
    const Vec3 steady = model_->steady();
    return {launch_.position + (launch_.velocity * terms.reach + steady * terms.drop),
            launch_.velocity * terms.keep + steady * terms.gain};
  }
  const size_t index = StepAt(time);
  const Node& from = nodes_[index];
  const Node& to = nodes_[index + 1];
  const double h = to.time - from.time;
  const double s = (time - from.time) / h;
  if (model_->law.ticks()) {
    return {launch_.position + Lerp(from.state.position, to.state.position, s),
            Lerp(from.state.velocity, to.state.velocity, s)};
  }
  // The quintic in s that matches position, velocity and acceleration at both ends.
  const Vec3 c1 = from.state.velocity * h;
  const Vec3 c2 = from.acceleration * (h * h / 2);
  const Vec3 x = to.state.position - from.state.position - c1 - c2;
  const Vec3 v = to.state.velocity * h - c1 - 2 * c2;
  const Vec3 a = to.acceleration * (h * h / 2) - c2;
  const Vec3 c3 = 10 * x - 4 * v + a;
  const Vec3 c4 = 7 * v - 15 * x - 2 * a;
  const Vec3 c5 = 6 * x - 3 * v + a;
  return {
      launch_.position + (from.state.position + s * (c1 + s * (c2 + s * (c3 + s * (c4 + s * c5))))),
      (c1 + s * (2 * c2 + s * (3 * c3 + s * (4 * c4 + s * 5 * c5)))) / h};
}

double Flight::Bend(double time) {
  const size_t index = StepAt(time);
  const Node& from = nodes_[index];
  const Node& to = nodes_[index + 1];
  if (model_->law.ticks()) return to.bend;
  return std::lerp(from.bend, to.bend, (time - from.time) / (to.time - from.time));
}

Knot Flight::KnotAt(double time) {
  if (integrator_) return {time, At(time).position, {}, Bend(time)};
  const FlightLaw& law = model_->law;
  const Vec3 steady = model_->steady();
  const auto slope = [&](const FlightLaw::Terms& terms) {
    return launch_.velocity * terms.reach_rate + steady * terms.drop_rate;
  };
  const FlightLaw::Terms terms = law.At(time);
  Knot knot{time, launch_.position + (launch_.velocity * terms.reach + steady * terms.drop),
            slope(terms)};
  // In closed form the slope changes along one straight line, but for an odd first tick.
  if (odd_first_tick_ && time < law.time_step()) {
    knot.slope = slope(law.At(1.5 * law.time_step()));
    knot.bend = -Distance(knot.slope, slope(law.At(0)));
  }
  return knot;
}

double Flight::NextTurn(Vec3 up, double from, double until) {
  const FlightLaw& law = model_->law;
  if (!integrator_) {
    const double speed = Dot(launch_.velocity, up);
    const double gravity = -Dot(model_->steady(), up);
    for (const double turn :
         {law.time_step(), law.PeakTime(speed, gravity), law.PeakTime(-speed, -gravity)}) {
      if (turn > from) until = std::min(until, turn);
    }
    return until;
  }
  const size_t index = StepAt(from);
  const Sample start{nodes_[index].time, Dot(nodes_[index].state.velocity, up)};
  const Sample end{nodes_[index + 1].time, Dot(nodes_[index + 1].state.velocity, up)};
  double turn = end.x;
  if (!law.ticks() && start.value * end.value < 0) {
    turn = FindRoot([&](double time) { return Dot(At(time).velocity, up); }, start, end);
  }
  return std::min(until, turn > from ? turn : end.x);
}

bool Flight::StaysBelow(const State& state, Vec3 up, double height) const {
  const Air& air = model_->air;
  const double gap = height - Dot(state.position, up);
  const double gravity = -Dot(model_->steady(), up);
  if (!integrator_ || gap < 0 || Dot(state.velocity, up) > 0) return false;
  if (gravity >= 0 && Dot(air.wind, up) <= 0) {
    // Drag alone cannot turn it upward, and lift does no work against the air.
    if (!air.lifts()) return true;
    const double airspeed = Distance(state.velocity, air.wind);
    const bool pulled_down = Norm(model_->steady()) <= gravity * (1 + 1e-12);
    if (pulled_down && 2 * gravity * gap > airspeed * airspeed) return true;
  }
  return IsTerminal(state.velocity);
}

bool Flight::IsTerminal(Vec3 velocity) const {
  const FlightLaw& law = model_->law;
  const Vec3 steady = model_->steady();
  const Vec3 force = steady + model_->air.Acceleration(velocity);
  const double gain = law.ticks() ? law.rule().velocity_from_gravity : 1;
  const double loss = law.ticks() ? 1 - law.rule().velocity_from_velocity : law.decay();
  const Vec3 change = force * gain - velocity * loss;
  const double least = law.ticks() ? kSettledTicks * gain : kSettledSteps;
  return Dot(change, change) <= least * least * Dot(steady, steady);
}

double Flight::PeakTime(Vec3 up, double until) {
  Sample peak{0, Dot(launch_.position, up)};
  for (double time = 0; time < until && !budget_->exhausted();) {
    time = NextTurn(up, time, until);
    const State state = At(time);
    const double height = Dot(state.position, up);
    if (height > peak.value) {
      peak = {time, height};
      if (Dot(state.velocity, up) > 0 && StaysBelow(state, -up, -height)) return until;
    }
    if (StaysBelow(state, up, peak.value)) break;
  }
  return peak.x;
}

std::optional<double> Flight::DescentTime(Vec3 up, double height, double until) {
  const auto gap = [&](double time) { return Dot(At(time).position, up) - height; };
  for (Sample from{0, gap(0)}; from.x < until;) {
    // Growing by steps keeps the bracket within a small factor of the root.
    const double time = NextTurn(up, from.x, std::min(until, std::max(4 * from.x, 1.0)));
    const State state = At(time);
    const Sample to{time, Dot(state.position, up) - height};
    if (budget_->exhausted()) break;
    if (from.value >= 0 && to.value <= 0 && to.value < from.value) return FindRoot(gap, from, to);
    if (to.value < 0 ? StaysBelow(state, up, height) : StaysBelow(state, -up, -height)) break;
    from = to;
  }
  return std::nullopt;
}

double Flight::TopSpeed(double until) {
  double top = Norm(launch_.velocity);
  if (integrator_) {
    const size_t last = StepAt(until);
    for (size_t i = 0; i <= last; ++i) top = std::max(top, Norm(nodes_[i].state.velocity));
  }
  // In closed form the velocity moves along a line, so the speed is greatest at an end.
  const double tick = model_->law.time_step();
  const double end = tick > 0 ? std::ceil(until / tick) * tick : until;
  return std::max({top, Norm(At(tick).velocity), Norm(At(end).velocity)});
}

}  // namespace deadeye
