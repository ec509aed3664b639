// What `deadeye calibrate` reads, as a CalibrateEngineRequest.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "client/cli/request.h"
#include "google/protobuf/message.h"

namespace deadeye::cli {

// Adds the shots of a CSV log, or a whole request in JSON.
absl::Status MergeCalibrationFile(const std::string& text, google::protobuf::Message& request,
                                  JsonWarnings& warnings);

// A log holds neither the step nor the gravity: says which flag is still missing.
absl::Status RequireStepAndGravity(const google::protobuf::Message& request);

}  // namespace deadeye::cli
