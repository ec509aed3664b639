#include "core/src/flight/flight_model.h"

#include <algorithm>
#include <cmath>

namespace deadeye {
namespace {

// Of a tick: a phase that is meant to end on a tick does so in spite of rounding.
constexpr double kTickRounding = 1e-9;

// When a phase that ends at `end` gives way: in an engine, at the start of the next tick.
double ChangeTime(const FlightLaw& law, double end) {
  return law.ticks() ? std::ceil(end / law.time_step() - kTickRounding) * law.time_step() : end;
}

}  // namespace

FlightModel::Stratum FlightModel::StratumAt(double height) const {
  if (layers.empty()) return {};
  const auto above = std::ranges::upper_bound(layers, height, {}, &AirLayer::height);
  if (above == layers.begin()) return {.top = above->height, .density = above->density};
  const AirLayer& below = *(above - 1);
  if (above == layers.end()) return {.bottom = below.height, .density = below.density};
  constexpr double kThinnest = 1e-200;  // Keeps the slope finite.
  return {below.height, above->height, below.density,
          (above->density - below.density) / std::max(above->height - below.height, kThinnest)};
}

Phase FlightModel::PhaseAt(double time) const {
  double end = 0;
  for (Phase phase : phases) {
    end += phase.duration.value_or(kNever);
    phase.duration = ChangeTime(law, end);
    if (time < *phase.duration) return phase;
  }
  return {.duration = kNever};
}

double FlightModel::LastPhaseChange() const {
  double end = 0;
  for (const Phase& phase : phases) end += phase.duration.value_or(0);
  return end > 0 ? ChangeTime(law, end) : 0;
}

double FlightModel::MostThrust() const {
  double most = 0;
  for (const Phase& phase : phases) most = std::max(most, phase.thrust);
  return most;
}

}  // namespace deadeye
