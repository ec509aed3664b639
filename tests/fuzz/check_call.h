// What must hold for every request, however strange. A check that fails ends the program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "google/protobuf/message.h"
#include "server/api/service.h"

namespace deadeye::fuzz {

using google::protobuf::Message;

// Small, so that a slow input is one that escapes the work budget.
inline constexpr api::Limits kLimits{.max_response_bytes = 1 << 17,
                                     .max_volley_shots = 100,
                                     .max_trajectory_points = 200,
                                     .max_request_messages = 500,
                                     .max_steps_per_shot = 30'000,
                                     .max_steps_per_call = 100'000};

// An input is an RPC's name, a newline, and a request. No binary request starts with a brace.
struct Input {
  api::Rpc rpc;
  std::string_view body;

  bool is_json() const { return body.starts_with('{'); }
};
std::optional<Input> SplitInput(const uint8_t* data, size_t size);

void Require(bool condition, const std::string& what);

// Makes the call. The reply must be a refusal, or well formed and finite, with every hit a hit.
void CheckBinaryCall(api::Rpc rpc, std::string_view wire);
void CheckJsonCall(api::Rpc rpc, std::string_view json);

}  // namespace deadeye::fuzz
