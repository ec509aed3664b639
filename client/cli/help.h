#pragma once

#include <optional>
#include <string>

#include "client/cli/commands.h"
#include "server/api/service.h"

namespace deadeye::cli {

std::string Overview();

// With a flag for each field of the RPC's request, in the words of the protos' comments.
std::string CommandHelp(const Command& command, std::optional<api::Rpc> rpc);

}  // namespace deadeye::cli
