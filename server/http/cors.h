// Lets pages of the origins in --cors_origins call the server from a browser.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "server/http/routes.h"

namespace deadeye::server {

// An origin that no browser would send could never match.
absl::Status CheckOrigins(const std::vector<std::string>& origins);

// The answer to a browser that asks whether a page may make a call.
HttpResponse Preflight(const RequestHead& head, const std::vector<std::string>& origins);

// Lets the page that asked read `response`, if its origin is one of `origins`.
void ShareWithOrigin(std::string_view origin, const std::vector<std::string>& origins,
                     HttpResponse& response);

}  // namespace deadeye::server
