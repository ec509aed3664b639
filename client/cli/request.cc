#include "client/cli/request.h"

#include <limits>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/field_paths.h"
#include "client/cli/field_values.h"
#include "client/cli/text_file.h"
#include "server/api/json.h"

namespace deadeye::cli {
namespace {

using google::protobuf::Message;

// Sizes are for whoever answers to judge: a server may allow more than the defaults.
api::Limits NoSizeLimits() {
  api::Limits limits;
  for (const api::LimitInfo& limit : api::kLimitTable) {
    if (limit.member != &api::Limits::max_json_depth) {
      limits.*limit.member = std::numeric_limits<int32_t>::max();
    }
  }
  return limits;
}

bool IsJson(const FieldDescriptor& field, const std::string& text) {
  const bool takes_json = field.message_type() || field.is_repeated();
  return takes_json && text.find_first_of("{[@") == 0;
}

absl::Status MergeJsonAt(api::Rpc rpc, const FieldPath& path, const std::string& text,
                         Message& request, JsonWarnings& warnings) {
  absl::StatusOr<std::string> json = text.starts_with('@') ? ReadTextFile(text.substr(1)) : text;
  if (!json.ok()) return json.status();
  if (path.back()->is_repeated() && absl::StripAsciiWhitespace(*json).substr(0, 1) == "{") {
    json = absl::StrCat("[", *json, "]");
  }
  std::string opening;
  for (const FieldDescriptor* field : path) absl::StrAppend(&opening, "{\"", field->name(), "\":");
  absl::Status status = MakeRoom(request, path);
  if (status.ok())
    status = MergeJson(rpc, opening + *json + std::string(path.size(), '}'), request, warnings);
  if (status.ok() || std::string(status.message()).starts_with(PathName(path))) return status;
  return {status.code(), absl::StrCat(PathName(path), ": ", status.message())};
}

}  // namespace

std::unique_ptr<Message> NewRequest(api::Rpc rpc) {
  const Descriptor* type =
      google::protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(
          "deadeye.v1." + std::string(api::RpcName(rpc)) + "Request");
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

absl::Status MergeJson(api::Rpc rpc, const std::string& json, Message& request,
                       JsonWarnings& warnings) {
  JsonWarnings more;
  const absl::StatusOr<std::string> wire = api::RequestFromJson(rpc, json, NoSizeLimits(), &more);
  if (!wire.ok()) return wire.status();
  for (api::JsonWarning& warning : more) {
    if (warning.query) {  // Its query comes after those that the request already has.
      const FieldDescriptor* queries = request.GetDescriptor()->FindFieldByName("queries");
      *warning.query += request.GetReflection()->FieldSize(request, queries);
    }
    warnings.push_back(std::move(warning));
  }
  return request.MergeFromString(*wire) ? absl::OkStatus()
                                        : absl::InvalidArgumentError("the request is malformed");
}

absl::Status MergeFlags(api::Rpc rpc, const std::vector<Flag>& flags, Message& request,
                        JsonWarnings& warnings) {
  // Wholes come before their parts, so that the parts go on top.
  std::multimap<size_t, std::pair<FieldPath, std::string>> by_depth;
  for (const Flag& flag : flags) {
    const absl::StatusOr<FieldPath> path = FindField(*request.GetDescriptor(), flag.name);
    if (!path.ok()) return path.status();
    const std::string text(absl::StripAsciiWhitespace(flag.value.value_or("")));
    // `--target=$UNSET` must not aim at the origin.
    if (flag.value && text.empty()) {
      return absl::InvalidArgumentError(PathName(*path) + ": has nothing after its =");
    }
    by_depth.emplace(path->size(), std::pair(*path, text));
  }
  for (const auto& [depth, setting] : by_depth) {
    const auto& [path, text] = setting;
    absl::Status status = IsJson(*path.back(), text)
                              ? MergeJsonAt(rpc, path, text, request, warnings)
                              : SetField(request, path, text);
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

}  // namespace deadeye::cli
