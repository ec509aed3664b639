#pragma once

#include <vector>

#include "core/src/flight/calibration/fit.h"
#include "core/src/flight/calibration/noise.h"
#include "deadeye/core/flight/calibration.h"

namespace deadeye {

struct PresetMatch {
  PresetFit preset;
  RuleFit fit;
};

// Every preset that gives the log within its noise, best first. `kept` is the share of the
// velocity that a tick of the free fit keeps.
std::vector<PresetMatch> MatchPresets(const CalibrationQuery& query, const RuleFitter& fitter,
                                      const LogNoise& noise, double kept);

}  // namespace deadeye
