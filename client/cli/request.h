// A request, put together from a file and from flags.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/arguments.h"
#include "google/protobuf/message.h"
#include "server/api/json.h"
#include "server/api/service.h"

namespace deadeye::cli {

using JsonWarnings = std::vector<api::JsonWarning>;

std::unique_ptr<google::protobuf::Message> NewRequest(api::Rpc rpc);

// Adds the fields of a request in JSON to `request`.
absl::Status MergeJson(api::Rpc rpc, const std::string& json, google::protobuf::Message& request,
                       JsonWarnings& warnings);

// Adds each flag as the field that it names. A message or a list also takes JSON, or @FILE for the
// JSON in a file. A flag for a part goes on top of one for its whole, whatever their order.
absl::Status MergeFlags(api::Rpc rpc, const std::vector<Flag>& flags,
                        google::protobuf::Message& request, JsonWarnings& warnings);

}  // namespace deadeye::cli
