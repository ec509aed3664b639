// Who answers: this process, or a server. Both run the same handlers, so their answers are equal.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/client/cpp/options.h"
#include "server/api/service.h"

namespace deadeye::cli {

// One request in wire bytes, to `server` if there is one. A stream gets one message.
absl::StatusOr<std::string> Call(const std::optional<ClientOptions>& server, api::Rpc rpc,
                                 const std::string& request);

absl::Status CheckHealth(const ClientOptions& server);

}  // namespace deadeye::cli
