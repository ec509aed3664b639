#include "server/http/cors.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace deadeye::server {
namespace {

bool IsOrigin(const std::string& text) {
  const size_t scheme_end = text.find("://");
  if (scheme_end == 0 || scheme_end == std::string::npos) return false;
  const std::string host = text.substr(scheme_end + 3);
  const bool usual_port = (text.starts_with("http:") && host.ends_with(":80")) ||
                          (text.starts_with("https:") && host.ends_with(":443"));
  return !host.empty() && !usual_port && host.find_first_of("/?#*@") == std::string::npos &&
         std::ranges::all_of(text, absl::ascii_isgraph);
}

bool Allows(const std::vector<std::string>& origins, std::string_view origin) {
  return !origin.empty() && std::ranges::any_of(origins, [&](const std::string& allowed) {
    return allowed == "*" || absl::EqualsIgnoreCase(allowed, {origin.data(), origin.size()});
  });
}

}  // namespace

absl::Status CheckOrigins(const std::vector<std::string>& origins) {
  for (const std::string& origin : origins) {
    if (origin == "*" || IsOrigin(origin)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("--cors_origins: '", origin,
                     "' must be * or an origin as browsers send it, with no path and no default "
                     "port, such as https://game.example or http://localhost:5173"));
  }
  return absl::OkStatus();
}

HttpResponse Preflight(const RequestHead& head, const std::vector<std::string>& origins) {
  if (!Allows(origins, head.origin)) {
    return ErrorResponse(absl::PermissionDeniedError("Origin: is not in --cors_origins"));
  }
  return {.headers = {{"Access-Control-Allow-Methods", "GET, POST"},
                      // The wildcard stands for every header but that one.
                      {"Access-Control-Allow-Headers", "Authorization, *"},
                      {"Access-Control-Allow-Private-Network", "true"},
                      {"Access-Control-Max-Age", "7200"}}};
}

void ShareWithOrigin(std::string_view origin, const std::vector<std::string>& origins,
                     HttpResponse& response) {
  if (!origins.empty()) response.headers.emplace_back("Vary", "Origin");
  if (!Allows(origins, origin)) return;
  response.headers.emplace_back("Access-Control-Allow-Origin", origin);
  response.headers.emplace_back("Access-Control-Expose-Headers", "Retry-After");
}

}  // namespace deadeye::server
