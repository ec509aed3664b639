// Calls the handlers with messages that Protocol Buffers' own code reads and writes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "deadeye/v1/aim_service.pb.h"
#include "google/protobuf/struct.pb.h"
#include "gtest/gtest.h"
#include "server/api/service.h"

namespace deadeye::api {

using google::protobuf::Message;

void ParseJson(const std::string& json, Message& message);
std::string ToJson(const Message& message);

template <typename T>
T FromJson(const std::string& json) {
  T message;
  ParseJson(json, message);
  return message;
}

std::unique_ptr<Message> NewRequest(Rpc rpc, const std::string& json = "{}");
std::unique_ptr<Message> ParseResponse(Rpc rpc, const std::string& wire);

// The response's bytes. StreamBatches gets one message of a new stream.
absl::StatusOr<std::string> Send(Rpc rpc, const std::string& wire, const Limits& limits = {});
absl::StatusOr<std::string> SendJson(Rpc rpc, const std::string& json, const Limits& limits = {});

// Expects success.
template <typename Response>
Response Ask(Rpc rpc, const Message& request, const Limits& limits = {}) {
  const absl::StatusOr<std::string> wire = Send(rpc, request.SerializeAsString(), limits);
  Response response;
  EXPECT_TRUE(wire.ok() && response.ParseFromString(*wire)) << wire.status();
  return response;
}

::testing::AssertionResult Refused(const absl::StatusOr<std::string>& reply,
                                   const std::string& start,
                                   absl::StatusCode code = absl::StatusCode::kInvalidArgument);

// One length-delimited field.
std::string Nest(int number, const std::string& bytes);

// The lines of a file in tests/data.
std::vector<google::protobuf::Struct> ReadRows(const std::string& file);

struct Example {
  std::string name;
  Rpc rpc;
  std::string json;
  google::protobuf::Struct expect;
};
std::vector<Example> ReadExamples(const std::string& file);

}  // namespace deadeye::api
