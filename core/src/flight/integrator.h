// Steps flights that have no closed form: by the engine's ticks, or else by Runge-Kutta.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/src/flight/flight_model.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// A vector for each of the four bodies of a bundle.
struct FourVectors {
  static FourVectors All(Vec3 v) {
    return {{v.x, v.x, v.x, v.x}, {v.y, v.y, v.y, v.y}, {v.z, v.z, v.z, v.z}};
  }

  Vec3 operator[](size_t body) const { return {x[body], y[body], z[body]}; }
  void Set(size_t body, Vec3 v) {
    x[body] = v.x;
    y[body] = v.y;
    z[body] = v.z;
  }

  std::array<double, 4> x{};
  std::array<double, 4> y{};
  std::array<double, 4> z{};
};

// Four bodies in one SIMD vector, which cost about what one does. They take the same steps, chosen
// for the first, so that their differences are smooth enough to serve as derivatives.
struct Bundle {
  Accuracy accuracy = Accuracy::kExact;
  double origin_height = 0;  // Positions count from a point this high.
  FourVectors positions;
  FourVectors velocities;
  FourVectors aims;           // Unit vectors, or zero for a body that gets no thrust.
  FourVectors extra_gravity;  // Beside the model's.
  bool finds_peaks = false;

  // The integrator's own.
  double time = 0;
  double step = 0;
  bool took_strides = false;      // It has not been flown tick for tick.
  std::array<double, 4> peaks{};  // The greatest heights so far, above the origin.
};

// A bundle at one instant.
struct Snapshot {
  FourVectors positions;
  FourVectors velocities;
  FourVectors slopes;  // dx/dt: in an engine, along the chord of the tick.
  FourVectors accelerations;
  std::array<double, 4> peaks{};
  // The slopes hold between these times: a tick, or else this instant alone.
  double straight_from = 0;
  double straight_until = 0;
};

// A point of a recorded flight. Where the acceleration jumps, two have the same time.
struct FlightNode {
  double time = 0;
  State state;
  Vec3 acceleration;
  bool ends_tick = false;  // The flight is straight from the node before.
  double bend = 0;         // For the flight to fill in: the total change of slope since launch.
};

// Each is false if the budget is exhausted or the flight has blown up, as an engine's does under
// too much drag for its step.

// Flies a bundle on to `time`. It can be flown on again from there.
bool FlyTo(const FlightModel& model, double time, Bundle& bundle, Snapshot& snapshot,
           Budget& budget);

// Flies a bundle on by a few steps toward `time`, and appends the first body's nodes.
bool Record(const FlightModel& model, double time, Bundle& bundle, std::vector<FlightNode>& nodes,
            Budget& budget);

}  // namespace deadeye
