// The API as proto3 JSON, translated to and from the wire format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/api/limits.h"
#include "server/api/service.h"

namespace deadeye::api {

// Something that only a request's JSON shows: a number that was null.
struct JsonWarning {
  std::optional<size_t> query;  // Of a batch. Unset: it concerns every answer.
  std::string text;
};

// The wire bytes of a request given as UTF-8 JSON, with either spelling of names. Empty text is
// `{}`. An error starts with the field's path, and a bad query in a batch is translated into one
// that fails alone, with its own error.
absl::StatusOr<std::string> RequestFromJson(Rpc rpc, std::string_view json, const Limits& limits,
                                            std::vector<JsonWarning>* warnings = nullptr);

// About the most that RequestFromJson makes of long lists of numbers.
int64_t LikelyWireBytes(std::string_view json, const Limits& limits);

// Adds them to the `warnings` in a response's wire bytes.
void AddWarnings(Rpc rpc, std::vector<JsonWarning> warnings, std::string& response);

// A response's wire bytes as JSON, with the protos' own names, zeros and empty lists.
std::string ResponseToJson(Rpc rpc, std::string_view wire, bool indent);

}  // namespace deadeye::api
