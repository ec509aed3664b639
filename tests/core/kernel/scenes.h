// Seeded scenes, and volleys made of them, for the tests and the benchmarks of the fast paths.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/src/flight/engine_presets.h"
#include "core/src/math/validator.h"
#include "core/src/solve/kernel/flight_times.h"
#include "core/src/solve/kernel/volley_kernel.h"
#include "tests/core/support/dice.h"

namespace deadeye {

inline constexpr Vec3 kEarth{0, -9.81, 0};

// A walker or a vehicle up to 100 away. About one in ten is out of reach in a vacuum.
inline Chase OrdinaryChase(Dice& dice) {
  return {dice.InBox(70, 15, 70), dice.InBox(7, 2, 7), {}, kEarth, dice.Between(18, 80)};
}

// A target up to three times as fast as the shot, and often coming closer.
inline Chase FasterTargetChase(Dice& dice) {
  Chase chase = OrdinaryChase(dice);
  const Vec3 heading = UnitOr(dice.Direction() - chase.position / Norm(chase.position), {1, 0, 0});
  chase.velocity = heading * (chase.speed * dice.Between(1, 3));
  return chase;
}

inline std::vector<Chase> ManyChases(size_t count, Chase (*make)(Dice&), uint64_t seed = 1) {
  Dice dice(seed);
  std::vector<Chase> chases(count);
  for (Chase& chase : chases) chase = make(dice);
  return chases;
}

// A model of an engine with its default step, under Earth's gravity and with no speed cap.
inline FlightModel EngineModel(Engine engine, double damping) {
  if (engine == Engine::kContinuous) return {.law = FlightLaw(damping), .gravity = kEarth};
  const EnginePreset& preset = PresetOf(engine);
  Physics physics = preset.Defaults();
  physics.linear_damping = damping;
  return {.law = FlightLaw(physics.time_step, preset.Rule(physics), preset.FirstRule(physics)),
          .gravity = kEarth};
}

// The columns of a volley from the origin, and room for its answers. The chases' gravity is left
// to the model.
struct Volley {
  explicit Volley(std::span<const Chase> chases)
      : outcomes(chases.size(), Outcome::kMiss),
        launch_velocities(3 * chases.size(), NAN),
        flight_times(chases.size(), NAN) {
    bool accelerates = false;
    for (const Chase& chase : chases) {
      Append(positions, chase.position);
      Append(velocities, chase.velocity);
      Append(accelerations, chase.acceleration);
      speeds.push_back(chase.speed);
      accelerates |= !IsZero(chase.acceleration);
    }
    if (!accelerates) accelerations.clear();
  }

  static void Append(std::vector<double>& column, Vec3 a) {
    column.insert(column.end(), {a.x, a.y, a.z});
  }

  void Run(const FlightModel& model) {
    RunVolleyKernel(
        model,
        {shooters, positions, velocities, accelerations, speeds, max_flight_time, latest, planar},
        {outcomes, launch_velocities, flight_times});
  }

  Vec3 Launch(size_t row) const {
    return {launch_velocities[3 * row], launch_velocities[3 * row + 1],
            launch_velocities[3 * row + 2]};
  }

  std::vector<double> shooters{0, 0, 0};
  std::vector<double> positions;
  std::vector<double> velocities;
  std::vector<double> accelerations;
  std::vector<double> speeds;
  double max_flight_time = kMaxMagnitude;
  bool latest = false;
  bool planar = false;

  std::vector<Outcome> outcomes;
  std::vector<double> launch_velocities;
  std::vector<double> flight_times;
};

}  // namespace deadeye
