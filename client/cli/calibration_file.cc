#include "client/cli/calibration_file.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "client/cli/request.h"
#include "client/cli/shot_log.h"
#include "deadeye/v1/calibration.pb.h"

namespace deadeye::cli {
namespace {

void Copy(const Vec3& from, v1::Vec3& to) {
  to.set_x(from.x);
  to.set_y(from.y);
  to.set_z(from.z);
}

}  // namespace

absl::Status MergeCalibrationFile(const std::string& text, google::protobuf::Message& request,
                                  JsonWarnings& warnings) {
  if (absl::StripAsciiWhitespace(text).substr(0, 1) == "{") {
    return MergeJson(api::Rpc::kCalibrateEngine, text, request, warnings);
  }
  const absl::StatusOr<std::vector<TestShot>> shots = ParseShotLog(text);
  if (!shots.ok()) return shots.status();
  for (const TestShot& shot : *shots) {
    v1::TestShot& copy = *static_cast<v1::CalibrateEngineRequest&>(request).add_shots();
    Copy(shot.launch_velocity, *copy.mutable_launch_velocity());
    for (const Vec3& position : shot.positions) Copy(position, *copy.add_positions());
  }
  return absl::OkStatus();
}

absl::Status RequireStepAndGravity(const google::protobuf::Message& request) {
  const auto& calibration = static_cast<const v1::CalibrateEngineRequest&>(request);
  if (calibration.time_step() == 0) {
    return absl::InvalidArgumentError(
        "time_step: give the length of the engine's tick, such as --time_step=1/60");
  }
  if (!calibration.has_gravity()) {
    return absl::InvalidArgumentError(
        "gravity: give the engine's setting, such as --gravity=0,-9.81,0");
  }
  return absl::OkStatus();
}

}  // namespace deadeye::cli
