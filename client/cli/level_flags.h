// `--level=FILE` and `deadeye level put FILE`.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/options.h"
#include "deadeye/v1/level.pb.h"
#include "google/protobuf/message.h"

namespace deadeye::cli {

// Adds the obstacles of a file, in the axes of the request's world. Returns what it holds, and
// where, for a person to check the scale and the axes by.
absl::StatusOr<std::string> AddLevelFile(const std::string& path, const Options& options,
                                         v1::PutLevelRequest& request);

// The `world` of any request that has one, else null.
v1::World* WorldOf(google::protobuf::Message& request);

// The level of `--level`, in the axes of a query's world.
absl::StatusOr<v1::PutLevelRequest> LevelFor(const v1::World& world, const Options& options);

}  // namespace deadeye::cli
