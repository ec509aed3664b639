#include "tests/fuzz/check_call.h"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "deadeye/v1/batch.pb.h"
#include "google/protobuf/util/json_util.h"
#include "server/api/json.h"
#include "tests/fuzz/check_hits.h"
#include "tests/server/protobuf_types.h"

namespace deadeye::fuzz {
namespace {

using api::Rpc;
using google::protobuf::FieldDescriptor;

// The call being checked, for the report of a failure.
Rpc current_rpc;
std::optional<std::string_view> current_wire;

absl::StatusOr<api::Reply> Call(Rpc rpc, std::string_view wire) {
  static const api::Service service(kLimits);
  api::StreamState stream;
  return rpc == Rpc::kStreamBatches ? service.Continue(stream, wire)
                                    : service.Call(rpc, api::Encoding::kBinary, wire);
}

void CheckJson(const std::string& text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  rapidjson::BaseReaderHandler<> ignore;
  Require(rapidjson::Reader().Parse<rapidjson::kParseValidateEncodingFlag>(stream, ignore),
          "this is not JSON: " + text);
}

void CheckRefusal(const absl::Status& status) {
  Require(absl::IsInvalidArgument(status) || absl::IsResourceExhausted(status) ||
              absl::IsNotFound(status) || absl::IsDeadlineExceeded(status),
          status.ToString());
  CheckJson(api::ErrorJson(status));
}

// Returns how many refusals the response holds.
int CheckContents(const Message& message) {
  const auto& access = *message.GetReflection();
  Require(access.GetUnknownFields(message).empty(), "a response has an unknown field");
  if (message.GetDescriptor() == v1::Error::descriptor()) {
    const auto& error = static_cast<const v1::Error&>(message);
    CheckRefusal({static_cast<absl::StatusCode>(error.code()), error.message()});
    return 1;
  }
  int refusals = 0;
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool list = field->is_repeated();
    for (int i = 0; i < (list ? access.FieldSize(message, field) : 1); ++i) {
      if (field->message_type() != nullptr) {
        refusals += CheckContents(list ? access.GetRepeatedMessage(message, field, i)
                                       : access.GetMessage(message, field));
      } else if (field->type() == FieldDescriptor::TYPE_DOUBLE &&
                 !std::isfinite(list ? access.GetRepeatedDouble(message, field, i)
                                     : access.GetDouble(message, field))) {
        Require(false, std::string(field->full_name()) + " is not finite");
      }
    }
  }
  return refusals;
}

// Returns the response, if there is one.
std::optional<std::string> Check(Rpc rpc, std::string_view wire) {
  const absl::StatusOr<api::Reply> reply = Call(rpc, wire);
  if (!reply.ok()) {
    CheckRefusal(reply.status());
    return std::nullopt;
  }
  const std::unique_ptr<Message> response = NewMessage(api::ResponseType(rpc));
  Require(response->ParseFromString(reply->body), "the response does not parse");
  Require(std::ssize(reply->body) <= kLimits.max_response_bytes, "the response is too large");
  const int refusals = CheckContents(*response);
  CheckHits(rpc, wire, *response);

  // Our reader and Protocol Buffers' own must agree on what an unusual encoding means.
  const std::unique_ptr<Message> request = NewMessage(api::RequestType(rpc));
  if (refusals == 0 && request->ParseFromString(std::string(wire))) {
    if (const std::string usual = request->SerializeAsString(); usual != wire) {
      const absl::StatusOr<api::Reply> again = Call(rpc, usual);
      Require(again.ok() && again->body == reply->body, "another encoding gets another answer");
    }
  }
  return reply->body;
}

std::optional<std::string> CheckAndReport(Rpc rpc, std::string_view wire) {
  current_rpc = rpc;
  current_wire = wire;
  std::optional<std::string> response = Check(rpc, wire);
  current_wire.reset();
  return response;
}

}  // namespace

std::optional<Input> SplitInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const size_t end = text.find('\n');
  const std::optional<Rpc> rpc = api::FindRpc(text.substr(0, end));
  if (!rpc || end == std::string_view::npos) return std::nullopt;
  return Input{*rpc, text.substr(end + 1)};
}

void Require(bool condition, const std::string& what) {
  if (condition) return;
  std::fprintf(stderr, "FAILED: %s\n", what.c_str());
  const std::unique_ptr<Message> request = NewMessage(api::RequestType(current_rpc));
  std::string json;
  if (current_wire && request->ParseFromString(std::string(*current_wire)) &&
      google::protobuf::util::MessageToJsonString(*request, &json).ok()) {
    std::fprintf(stderr, "%s\n%s\n", std::string(api::RpcName(current_rpc)).c_str(), json.c_str());
  }
  std::abort();
}

void CheckBinaryCall(Rpc rpc, std::string_view wire) { CheckAndReport(rpc, wire); }

void CheckJsonCall(Rpc rpc, std::string_view json) {
  const absl::StatusOr<std::string> wire = api::RequestFromJson(rpc, json, kLimits);
  if (!wire.ok()) return CheckRefusal(wire.status());
  if (const std::optional<std::string> response = CheckAndReport(rpc, *wire)) {
    CheckJson(api::ResponseToJson(rpc, *response, /*indent=*/json.size() % 2 == 0));
  }
}

}  // namespace deadeye::fuzz
