#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/flight/engine.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

struct TestShot {
  Vec3 launch_velocity;         // As assigned to the body.
  std::vector<Vec3> positions;  // At launch, then after each tick.
};

struct CalibrationQuery {
  double time_step = 0;
  Vec3 gravity;
  std::vector<TestShot> shots;
};

enum class CalibrationOutcome { kFitted = 1, kTooLittleData = 2, kNoFit = 3 };

// A preset that gives the recorded positions.
struct PresetFit {
  Engine engine = Engine::kCustom;
  std::optional<double> linear_damping;  // Unset where the engine takes none.
  std::optional<int> substeps;           // Unset where it has none.
  double max_error = 0;
};

struct CalibrationResult {
  CalibrationOutcome outcome = CalibrationOutcome::kNoFit;
  std::string message;                      // With no fit, what to record instead.
  std::optional<StepRule> step_rule;        // With a fit: for Engine::kCustom.
  std::optional<StepRule> first_step_rule;  // Where the first tick differs.
  std::vector<PresetFit> presets;           // Best first.
  double max_error = 0;                     // From a recorded position to the best rule's.
};

// Finds an engine's step rule from recorded shots.
absl::StatusOr<CalibrationResult> CalibrateEngine(const CalibrationQuery& query,
                                                  Budget* budget = nullptr);

}  // namespace deadeye
