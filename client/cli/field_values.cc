#include "client/cli/field_values.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/arguments.h"

namespace deadeye::cli {
namespace {

using google::protobuf::Message;
using google::protobuf::Reflection;

bool IsNumber(const FieldDescriptor& field) {
  return field.cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE ||
         field.cpp_type() == FieldDescriptor::CPPTYPE_INT32 ||
         field.cpp_type() == FieldDescriptor::CPPTYPE_UINT64;
}

// The fields that a row of numbers fills: a message's first ones, up to a vector. Going further
// would let one comma too many set a field that nobody meant.
std::vector<const FieldDescriptor*> RowFields(const Descriptor& message) {
  std::vector<const FieldDescriptor*> fields;
  if (message.name() == "World") return fields;  // Its first field does not stand for it.
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    if (field.is_repeated() || !(IsNumber(field) || IsVector(field))) break;
    fields.push_back(&field);
    if (IsVector(field) || field.real_containing_oneof()) break;
  }
  return fields;
}

// The parts of "1,2,3" or of "(1, 2, 3)", as engines print vectors.
std::vector<std::string> SplitRow(const std::string& text) {
  absl::string_view row = absl::StripAsciiWhitespace(text);
  if (row.empty()) return {};
  if (row.front() == '(' && row.back() == ')') row = row.substr(1, row.size() - 2);
  return absl::StrSplit(row, ',');
}

std::optional<double> ParseNumber(const std::string& text) {
  const size_t slash = text.find('/');
  double number = 0;
  double divisor = 1;
  if (!absl::SimpleAtod(text.substr(0, slash), &number)) return std::nullopt;
  if (slash != std::string::npos && !absl::SimpleAtod(text.substr(slash + 1), &divisor)) {
    return std::nullopt;
  }
  return number / divisor;
}

template <typename Integer>
std::optional<Integer> ParseInteger(const std::string& text) {
  Integer number = 0;
  return absl::SimpleAtoi(text, &number) ? std::optional(number) : std::nullopt;
}

std::optional<bool> ParseBool(const std::string& text) {
  bool value = true;
  return text.empty() || absl::SimpleAtob(text, &value) ? std::optional(value) : std::nullopt;
}

std::optional<int> ParseEnum(const FieldDescriptor& field, const std::string& text) {
  for (int i = 0; i < field.enum_type()->value_count(); ++i) {
    const EnumValueDescriptor& value = *field.enum_type()->value(i);
    for (const std::string& name : {ShortName(value), std::string(value.name())}) {
      if (NameKey(name) == NameKey(text)) return value.number();
    }
  }
  return std::nullopt;
}

bool SetItem(Message& parent, const FieldDescriptor& field, const std::string& text);

bool SetRow(Message& parent, const FieldDescriptor& field, std::span<const std::string> row) {
  const Reflection& reflection = *parent.GetReflection();
  Message& message = field.is_repeated() ? *reflection.AddMessage(&parent, &field)
                                         : *reflection.MutableMessage(&parent, &field);
  if (IsVector(field)) {
    if (row.size() < 2) return false;  // A lone 9.81 has no direction.
    message.Clear();
  }
  for (const FieldDescriptor* part : RowFields(*field.message_type())) {
    if (row.empty()) break;
    if (IsVector(*part)) return SetRow(message, *part, row);
    if (!SetItem(message, *part, row.front())) return false;
    row = row.subspan(1);
  }
  return row.empty();
}

// Sets a single field, or adds one item to a list.
bool SetItem(Message& parent, const FieldDescriptor& field, const std::string& text) {
  const auto store = [&](const auto& value, auto set, auto add) {
    if (value)
      (parent.GetReflection()->*(field.is_repeated() ? add : set))(&parent, &field, *value);
    return value.has_value();
  };
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return store(ParseNumber(text), &Reflection::SetDouble, &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_INT32:
      return store(ParseInteger<int32_t>(text), &Reflection::SetInt32, &Reflection::AddInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return store(ParseInteger<uint64_t>(text), &Reflection::SetUInt64, &Reflection::AddUInt64);
    case FieldDescriptor::CPPTYPE_BOOL:
      return store(ParseBool(text), &Reflection::SetBool, &Reflection::AddBool);
    case FieldDescriptor::CPPTYPE_ENUM:
      return store(ParseEnum(field, text), &Reflection::SetEnumValue, &Reflection::AddEnumValue);
    case FieldDescriptor::CPPTYPE_STRING:
      if (field.is_repeated()) {
        parent.GetReflection()->AddString(&parent, &field, text);
      } else {
        parent.GetReflection()->SetString(&parent, &field, text);
      }
      return true;
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return SetRow(parent, field, SplitRow(text));
    default:
      return false;
  }
}

absl::Status BadValue(const FieldPath& path, const std::string& text) {
  const FieldDescriptor& field = *path.back();
  std::string wanted = ValueForm(field);
  if (field.enum_type()) {
    const std::string suggestion = Suggestion(text, Choices(field));
    wanted = absl::StrCat("one of ", absl::StrJoin(Choices(field), ", "), suggestion);
  } else if (IsNumber(field)) {
    wanted = field.cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE
                 ? "a number, such as 2.5 or 1/60"
                 : "a whole number within the field's range";
  } else if (IsVector(field)) {
    wanted = "X,Y,Z, or X,Y in 2D, such as 0,-9.81,0";
  } else if (wanted.empty()) {
    wanted = field.message_type() ? "no value" : "true or false";
  }
  const std::string given = text.empty() ? "has no value" : absl::StrCat("is \"", text, "\"");
  return absl::InvalidArgumentError(absl::StrCat(PathName(path), ": ", given, "; give ", wanted));
}

// The message that holds a field. Protobuf would drop another member of a oneof without a word.
absl::StatusOr<Message*> FindParent(Message& request, const FieldPath& path) {
  Message* parent = &request;
  FieldPath reached;
  for (const FieldDescriptor* field : path) {
    if (!reached.empty()) parent = parent->GetReflection()->MutableMessage(parent, reached.back());
    reached.push_back(field);
    const auto* oneof = field->real_containing_oneof();
    const FieldDescriptor* chosen =
        oneof ? parent->GetReflection()->GetOneofFieldDescriptor(*parent, oneof) : nullptr;
    if (chosen && chosen != field) {
      return absl::InvalidArgumentError(absl::StrCat(PathName(reached), ": cannot be given with ",
                                                     chosen->name(), "; choose one of them"));
    }
  }
  return parent;
}

}  // namespace

absl::Status MakeRoom(Message& request, const FieldPath& path) {
  const absl::StatusOr<Message*> parent = FindParent(request, path);
  if (parent.ok() && !path.back()->is_repeated()) {
    (*parent)->GetReflection()->ClearField(*parent, path.back());
  }
  return parent.status();
}

absl::Status SetField(Message& request, const FieldPath& path, const std::string& text) {
  const absl::StatusOr<Message*> parent = FindParent(request, path);
  if (!parent.ok()) return parent.status();
  const FieldDescriptor& field = *path.back();
  std::vector<std::string> items = {text};
  if (field.is_repeated() && field.cpp_type() != FieldDescriptor::CPPTYPE_STRING) {
    items = absl::StrSplit(text, absl::ByAnyChar(field.message_type() ? ";" : ",;"));
  }
  for (const std::string& item : items) {
    // A bare --target must not aim at the origin.
    const bool missing = item.empty() && (field.is_repeated() || ValueForm(field) == "X,Y,Z");
    if (missing || !SetItem(**parent, field, item)) return BadValue(path, item);
  }
  return absl::OkStatus();
}

std::string ValueForm(const FieldDescriptor& field) {
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) return "";
  if (IsNumber(field)) return field.is_repeated() ? "N,N,..." : "N";
  if (!field.message_type()) return "NAME";
  if (field.message_type()->field_count() == 0) return "";
  std::vector<std::string> parts;
  for (const FieldDescriptor* part : RowFields(*field.message_type())) {
    parts.push_back(IsVector(*part) ? ValueForm(*part) : absl::AsciiStrToUpper(part->name()));
  }
  if (parts.empty()) return "JSON";
  return absl::StrCat(absl::StrJoin(parts, ","), field.is_repeated() ? ";..." : "");
}

std::vector<std::string> Choices(const FieldDescriptor& field) {
  std::vector<std::string> names;
  for (int i = 1; i < field.enum_type()->value_count(); ++i) {
    names.push_back(ShortName(*field.enum_type()->value(i)));
  }
  return names;
}

}  // namespace deadeye::cli
