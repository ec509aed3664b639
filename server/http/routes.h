// What each HTTP request means, apart from how it arrives.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "server/runtime/runtime.h"

namespace deadeye::server {

// Headers that are absent are empty.
struct RequestHead {
  std::string_view method;
  std::string_view target;
  std::string_view authorization;
  std::string_view content_encoding;
  std::string_view origin;
};

struct HttpResponse {
  int status = 200;
  std::string_view content_type = "application/json";
  std::string body;
  std::vector<std::pair<std::string_view, std::string_view>> headers;
};

// The call to make with the request's body, or the response if the head alone decides it.
std::variant<api::Rpc, HttpResponse> Route(const RequestHead& head, Runtime& runtime);

HttpResponse CallResponse(absl::StatusOr<api::Reply> reply);

// With the HTTP status that goes with the error's code, or with the one given.
HttpResponse ErrorResponse(const absl::Status& error);
HttpResponse ErrorResponse(const absl::Status& error, int status);

}  // namespace deadeye::server
