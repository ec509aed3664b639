// Wire bytes to JSON, by the protos' descriptors.
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "server/api/json.h"
#include "server/api/json_allocator.h"
#include "server/api/schema.h"
#include "server/api/wire.h"

namespace deadeye::api {
namespace {

using Text = rapidjson::GenericStringBuffer<rapidjson::UTF8<>, JsonAllocator>;

template <typename Json>
class Printer {
 public:
  explicit Printer(Json& json) : json_(json) {}

  // Fields that this build does not know are left out.
  void Message(const Descriptor& type, std::string_view wire) {
    absl::InlinedVector<WireField, 18> items;
    for (WireField item; TakeField(wire, item);) items.push_back(item);
    json_.StartObject();
    for (int i = 0; i < type.field_count(); ++i) Field(*type.field(i), items);
    json_.EndObject();
  }

  template <typename Text>
  void String(const Text& text) {
    json_.String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
  }

 private:
  void Field(const FieldDescriptor& field, absl::Span<const WireField> items) {
    const uint32_t number = field.number();
    if (!field.is_repeated()) {
      const WireField* last = nullptr;
      for (const WireField& item : items) last = item.number == number ? &item : last;
      if (last == nullptr && field.has_presence()) return;
      String(field.name());
      Value(field, last != nullptr ? *last : WireField{});
      return;
    }
    String(field.name());
    field.is_map() ? json_.StartObject() : json_.StartArray();
    for (const WireField& item : items) {
      if (item.number == number) Entries(field, item);
    }
    field.is_map() ? json_.EndObject() : json_.EndArray();
  }

  void Entries(const FieldDescriptor& field, const WireField& item) {
    std::string_view wire = item.bytes;
    if (field.is_map()) {
      WireField key;
      WireField value;
      for (WireField part; TakeField(wire, part);) (part.number == 1 ? key : value) = part;
      String(key.bytes);
      Value(*field.message_type()->map_value(), value);
    } else if (field.is_packable() && item.type == WireType::kBytes) {
      for (WireField entry{.type = WireTypeOf(field)}; TakeValue(wire, entry);) Value(field, entry);
    } else {
      Value(field, item);
    }
  }

  void Value(const FieldDescriptor& field, const WireField& item) {
    switch (field.type()) {
      case FieldDescriptor::TYPE_MESSAGE:
        return Message(*field.message_type(), item.bytes);
      case FieldDescriptor::TYPE_STRING:
        return String(item.bytes);
      case FieldDescriptor::TYPE_DOUBLE:
        return Double(std::bit_cast<double>(item.bits));
      case FieldDescriptor::TYPE_INT64:  // As strings, since JavaScript would round them.
        return String(std::to_string(static_cast<int64_t>(item.bits)));
      case FieldDescriptor::TYPE_UINT64:
        return String(std::to_string(item.bits));
      case FieldDescriptor::TYPE_BOOL:
        json_.Bool(item.bits != 0);
        return;
      case FieldDescriptor::TYPE_ENUM:
        if (const auto* known = field.enum_type()->FindValueByNumber(static_cast<int>(item.bits))) {
          return String(known->name());
        }
        [[fallthrough]];
      default:
        json_.Int(static_cast<int>(item.bits));
    }
  }

  // The fewest digits that read back as the same double.
  void Double(double value) {
    if (std::isnan(value)) return String(std::string_view("NaN"));
    if (std::isinf(value)) return String(std::string_view(value > 0 ? "Infinity" : "-Infinity"));
    std::array<char, 32> text;
    const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
    json_.RawValue(text.data(), end - text.data(), rapidjson::kNumberType);
  }

  Json& json_;
};

}  // namespace

std::string ResponseToJson(Rpc rpc, std::string_view wire, bool indent) {
  Text text;
  if (indent) {
    rapidjson::PrettyWriter json(text);
    json.SetIndent(' ', 2);
    Printer(json).Message(ResponseType(rpc), wire);
  } else {
    rapidjson::Writer json(text);
    Printer(json).Message(ResponseType(rpc), wire);
  }
  return {text.GetString(), text.GetSize()};
}

std::string ErrorJson(const absl::Status& status) {
  Text text;
  rapidjson::Writer json(text);
  json.StartObject();
  json.Key("code");
  json.Int(static_cast<int>(status.code()));
  json.Key("message");
  Printer(json).String(status.message());
  json.EndObject();
  return {text.GetString(), text.GetSize()};
}

}  // namespace deadeye::api
