// The process's log: one line for each event, on standard error.
#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace deadeye::server {

enum class Severity { kDebug, kInfo, kWarning, kError };

// Takes the values of --log_format and --log_level. From then on, what Protobuf has to
// say goes to this log too.
absl::Status StartLog(std::string_view format, std::string_view level);

bool LogEnabled(Severity severity);

// `message` may hold any bytes: all but printable ASCII is escaped.
void Log(Severity severity, std::string_view message);

}  // namespace deadeye::server
