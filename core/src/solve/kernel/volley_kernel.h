// The plain volley in SIMD: a fixed speed, a point launcher and no obstacles.
#pragma once

#include <span>

#include "core/src/flight/flight_model.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/column.h"

namespace deadeye {

// Marks a row that the kernel leaves to the single-shot solver, such as one with a bad number.
inline constexpr Outcome kUndecided{0};

// Columns of the right lengths, whose numbers have not been checked.
struct KernelInput {
  Column shooter_positions;     // 3n, or 3.
  Column target_positions;      // 3n.
  Column target_velocities;     // 3n or none.
  Column target_accelerations;  // 3n or none.
  Column speeds;                // n, or 1.
  double max_flight_time = 0;
  bool latest = false;  // Take the last arc within max_flight_time, not the first.
  bool planar = false;  // A row with any z but 0 is bad.
};

// Rows that are no hit get zeros.
struct KernelOutput {
  std::span<Outcome> outcomes;          // n: kHit, kOutOfReach or kUndecided.
  std::span<double> launch_velocities;  // 3n.
  std::span<double> flight_times;       // n.
};

// `model` must not be simulated. A row that its speed cap might touch is left undecided.
void RunVolleyKernel(const FlightModel& model, const KernelInput& input,
                     const KernelOutput& output);

// The instruction set that the kernel runs on here, such as "AVX2".
const char* SimdTarget();

}  // namespace deadeye
