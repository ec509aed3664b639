#include "core/src/collision/bounce/ticks.h"

#include <algorithm>
#include <cmath>

namespace deadeye::bounce {

double TickEnd(double time, double time_step) {
  const double ticks = time / time_step;
  return std::ceil(ticks - kTie - kRounding * ticks) * time_step;
}

// A tick moves the body by c v + d g and leaves it with a v + b g. So a change to the velocity of
// the move changes the velocity at the tick's end by a h / c times as much.
Interruption Interrupt(Flight& flight, double start, double elapsed, Impact impact) {
  const FlightLaw& law = flight.model().law;
  const double h = law.time_step();
  const double end = std::max(h, TickEnd(elapsed, h));
  const OpenTick plain{.end = start + end};
  if (impact == Impact::kAtContact) return {plain, flight.At(elapsed).velocity};
  const Vec3 at_end = flight.At(end).velocity;
  if (impact == Impact::kAtTickEnd) return {plain, at_end};
  const Vec3 move = flight.SlopeAt(end - h / 2, {});
  const auto [a, b, c, d] = law.rule();
  const double keep = c > 0 ? a * h / c : 1;
  return {{plain.end, keep, at_end - move * keep}, move};
}

FlightModel AfterContact(FlightModel model) {
  model.phases = {};
  const FlightLaw& law = model.law;
  if (law.first_rule() != law.rule()) model.law = {law.time_step(), law.rule(), law.rule()};
  return model;
}

FlightModel Smoothed(FlightModel model) {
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

}  // namespace deadeye::bounce
