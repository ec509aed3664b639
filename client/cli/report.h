// A response, as a person reads it.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/api/service.h"

namespace deadeye::cli {

enum class ExitCode { kHit = 0, kNoShot = 1, kBadInput = 2, kNoServer = 3 };

struct Report {
  std::string text;  // Empty for a volley or a batch, which only `call` sends.
  std::vector<std::string> warnings;
  ExitCode exit_code = ExitCode::kHit;  // Of many shots, the worst.
};

absl::StatusOr<Report> Describe(api::Rpc rpc, const std::string& response);

}  // namespace deadeye::cli
