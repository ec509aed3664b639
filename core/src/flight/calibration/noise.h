#pragma once

#include <span>

#include "deadeye/core/flight/calibration.h"

namespace deadeye {

// How far a log may lie from the rule that made it. All are distances.
struct LogNoise {
  double arithmetic = 0;  // What double precision leaves.
  double drift = 0;       // The most that a float32 engine gathers over the longest shot.
  double decimal = 0;     // The last decimal place, where positions were rounded to one.
  double tolerance = 0;   // Of all causes together.
};

// `residuals` are those of the closest rule: see RuleFitter::Residuals.
LogNoise EstimateNoise(const CalibrationQuery& query, std::span<const double> residuals);

}  // namespace deadeye
