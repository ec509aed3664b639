#include "tests/server/harness.h"

#include <fstream>

#include "google/protobuf/unknown_field_set.h"
#include "google/protobuf/util/json_util.h"
#include "tests/server/protobuf_types.h"

namespace deadeye::api {
namespace {

absl::StatusOr<std::string> BodyOf(const absl::StatusOr<Reply>& reply) {
  if (!reply.ok()) return reply.status();
  return reply->body;
}

}  // namespace

void ParseJson(const std::string& json, Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  EXPECT_TRUE(status.ok()) << status.ToString() << " in " << json;
}

std::string ToJson(const Message& message) {
  std::string json;
  EXPECT_TRUE(google::protobuf::util::MessageToJsonString(message, &json).ok());
  return json;
}

std::unique_ptr<Message> NewRequest(Rpc rpc, const std::string& json) {
  std::unique_ptr<Message> request = NewMessage(RequestType(rpc));
  ParseJson(json, *request);
  return request;
}

std::unique_ptr<Message> ParseResponse(Rpc rpc, const std::string& wire) {
  std::unique_ptr<Message> response = NewMessage(ResponseType(rpc));
  EXPECT_TRUE(response->ParseFromString(wire));
  return response;
}

absl::StatusOr<std::string> Send(Rpc rpc, const std::string& wire, const Limits& limits) {
  const Service service(limits);
  StreamState stream;
  return BodyOf(rpc == Rpc::kStreamBatches ? service.Continue(stream, wire)
                                           : service.Call(rpc, Encoding::kBinary, wire));
}

absl::StatusOr<std::string> SendJson(Rpc rpc, const std::string& json, const Limits& limits) {
  return BodyOf(Service(limits).Call(rpc, Encoding::kJson, json));
}

::testing::AssertionResult Refused(const absl::StatusOr<std::string>& reply,
                                   const std::string& start, absl::StatusCode code) {
  if (reply.status().code() == code && std::string(reply.status().message()).starts_with(start)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "wanted " << code << " " << start << "..., but got " << reply.status();
}

std::string Nest(int number, const std::string& bytes) {
  google::protobuf::UnknownFieldSet fields;
  fields.AddLengthDelimited(number, bytes);
  std::string wire;
  EXPECT_TRUE(fields.SerializeToString(&wire));
  return wire;
}

std::vector<google::protobuf::Struct> ReadRows(const std::string& file) {
  std::vector<google::protobuf::Struct> rows;
  std::ifstream lines(DEADEYE_TEST_DATA "/" + file);
  for (std::string line; std::getline(lines, line);) ParseJson(line, rows.emplace_back());
  EXPECT_FALSE(rows.empty()) << file;
  return rows;
}

std::vector<Example> ReadExamples(const std::string& file) {
  std::vector<Example> examples;
  for (google::protobuf::Struct& row : ReadRows(file)) {
    auto& fields = *row.mutable_fields();
    examples.push_back({fields["name"].string_value(),
                        FindRpc(fields["rpc"].string_value()).value(), ToJson(fields["request"]),
                        fields["expect"].struct_value()});
  }
  return examples;
}

}  // namespace deadeye::api
