#pragma once

#include "absl/status/status.h"
#include "server/runtime/options.h"

namespace deadeye::server {

// Ends the process for --help, --version, an unknown flag or a value of the wrong type. With any
// other error `options` is still filled in, so that the error can be logged in the chosen format.
absl::Status ParseFlags(int argc, char** argv, Options& options);

}  // namespace deadeye::server
