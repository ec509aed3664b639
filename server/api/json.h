// The API as proto3 JSON, translated to and from the wire format.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/api/limits.h"
#include "server/api/service.h"

namespace deadeye::api {

// The wire bytes of a request given as UTF-8 JSON, with either spelling of names. Empty text is
// `{}`. An error starts with the field's path, and a bad query in a batch is translated into one
// that fails alone, with its own error.
absl::StatusOr<std::string> RequestFromJson(Rpc rpc, std::string_view json, const Limits& limits);

// A response's wire bytes as JSON, with the protos' own names, zeros and empty lists.
std::string ResponseToJson(Rpc rpc, std::string_view wire, bool indent);

}  // namespace deadeye::api
