// What a calibration tells the person who recorded the shots.
#pragma once

#include <optional>
#include <string>

#include "core/src/flight/calibration/noise.h"
#include "deadeye/core/flight/calibration.h"

namespace deadeye {

// What to record, if no precision would let these shots fix a rule.
std::optional<std::string> MissingShots(const CalibrationQuery& query);

// The likely reason that the closest rule is off by `max_error`, and what to record instead.
std::string ExplainNoFit(const CalibrationQuery& query, const LogNoise& noise, double max_error);

// The fit in words, with any sign that the log was not recorded as asked.
std::string DescribeFit(const CalibrationQuery& query, const CalibrationResult& result);

}  // namespace deadeye
