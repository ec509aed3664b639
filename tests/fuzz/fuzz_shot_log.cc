// A CSV file of recorded shots, through to the calibration that reads them.
#include <cmath>

#include "client/cli/shot_log.h"
#include "tests/fuzz/check_call.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using deadeye::fuzz::Require;
  const auto shots = deadeye::ParseShotLog({reinterpret_cast<const char*>(data), size});
  if (!shots.ok()) {
    Require(absl::IsInvalidArgument(shots.status()), shots.status().ToString());
    return 0;
  }
  for (const deadeye::TestShot& shot : *shots) {
    Require(IsFinite(shot.launch_velocity) && !shot.positions.empty(), "a shot has no launch");
    for (const deadeye::Vec3 position : shot.positions)
      Require(IsFinite(position), "a position is not finite");
  }
  deadeye::Budget budget({.steps_per_call = deadeye::fuzz::kLimits.max_steps_per_call});
  const auto fit = deadeye::CalibrateEngine({0.125, {0, -10, 0}, *shots}, &budget);
  Require(!fit.ok() || std::isfinite(fit->max_error), "the fit is not finite");
  return 0;
}
