#include <algorithm>
#include <span>
#include <utility>

#include "server/api/json.h"
#include "server/api/schema.h"
#include "server/api/wire.h"

namespace deadeye::api {
namespace {

using Warnings = std::span<const JsonWarning>;

// An error has no place for them, and needs none.
void WriteWarnings(const Descriptor& type, Warnings warnings, WireWriter& wire) {
  const FieldDescriptor* field = type.FindFieldByName("warnings");
  if (field == nullptr) return;
  for (const JsonWarning& warning : warnings) wire.Bytes(field->number(), warning.text);
}

void WriteWarnedAnswer(const Descriptor& type, std::string_view answer, Warnings shared,
                       Warnings own, WireWriter& wire) {
  for (WireField kind; TakeField(answer, kind);) {
    const size_t start = wire.Open(kind.number);
    wire.Append(kind.bytes);
    const FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(kind.number));
    for (const Warnings warnings : {shared, own}) {
      if (field != nullptr) WriteWarnings(*field->message_type(), warnings, wire);
    }
    wire.Close(start);
  }
}

}  // namespace

void AddWarnings(Rpc rpc, std::vector<JsonWarning> warnings, std::string& response) {
  if (warnings.empty()) return;
  std::ranges::stable_sort(warnings, {}, &JsonWarning::query);
  WireWriter wire;
  const FieldDescriptor* answers = ResponseType(rpc).FindFieldByName("answers");
  if (answers == nullptr) {
    WriteWarnings(ResponseType(rpc), warnings, wire);
    response += wire.bytes();
    return;
  }
  const auto of = [&](std::optional<size_t> query) -> Warnings {
    return std::ranges::equal_range(warnings, query, {}, &JsonWarning::query);
  };
  size_t index = 0;
  WireField item;
  for (std::string_view rest = response, from = rest; TakeField(rest, item); from = rest) {
    if (std::cmp_not_equal(item.number, answers->number())) {
      wire.Append(from.substr(0, from.size() - rest.size()));
      continue;
    }
    const size_t start = wire.Open(item.number);
    WriteWarnedAnswer(*answers->message_type(), item.bytes, of(std::nullopt), of(index++), wire);
    wire.Close(start);
  }
  response = std::move(wire).Finish();
}

}  // namespace deadeye::api
