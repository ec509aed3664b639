#include "server/api/descriptor.h"

#include <cstdint>
#include <map>
#include <string>

#include "server/api/wire.h"

namespace deadeye::api {
namespace {

// protoc's FileDescriptorSet of the API.
constexpr unsigned char kFiles[] = {
#include "protos.inc"
};

// Every occurrence of one field.
std::vector<WireField> All(std::string_view wire, uint32_t number) {
  std::vector<WireField> found;
  for (WireField item; TakeField(wire, item);) {
    if (item.number == number) found.push_back(item);
  }
  return found;
}

WireField One(std::string_view wire, uint32_t number) {
  const std::vector<WireField> found = All(wire, number);
  return found.empty() ? WireField{} : found.back();
}

}  // namespace

class DescriptorReader {
 public:
  DescriptorReader() {
    for (const WireField& file : All({reinterpret_cast<const char*>(kFiles), sizeof kFiles}, 1)) {
      for (const WireField& message : All(file.bytes, kFileMessage)) ReadMessage(message.bytes, "");
      for (const WireField& type : All(file.bytes, kFileEnum)) ReadEnum(type.bytes, "");
    }
    for (auto& [name, message] : messages_) {
      for (FieldDescriptor& field : message.fields_) Link(message, field);
    }
  }

  const Descriptor* Find(std::string_view name) const {
    const auto found = messages_.find(name);
    return found == messages_.end() ? nullptr : &found->second;
  }

 private:
  // The numbers of fields in descriptor.proto.
  enum : uint32_t { kName = 1, kFileMessage = 4, kFileEnum = 5, kEnumValue = 2, kValueNumber = 2 };
  enum : uint32_t { kField = 2, kNestedMessage = 3, kNestedEnum = 4, kOptions = 7, kOneof = 8 };
  enum : uint32_t { kNumber = 3, kLabel = 4, kType = 5, kTypePath = 6, kOneofIndex = 9 };
  enum : uint32_t { kJsonName = 10, kMapEntryOption = 7, kRepeatedLabel = 3 };

  void ReadMessage(std::string_view wire, std::string scope) {
    const std::string_view name = One(wire, kName).bytes;
    Descriptor& message = messages_[scope.append(name)];
    message.name_ = name;
    message.map_entry_ = One(One(wire, kOptions).bytes, kMapEntryOption).bits != 0;
    message.oneofs_.resize(All(wire, kOneof).size());
    for (const WireField& item : All(wire, kField)) {
      FieldDescriptor& field = message.fields_.emplace_back();
      field.index_ = message.field_count() - 1;
      field.name_ = One(item.bytes, kName).bytes;
      field.json_name_ = One(item.bytes, kJsonName).bytes;
      field.number_ = static_cast<int>(One(item.bytes, kNumber).bits);
      field.repeated_ = One(item.bytes, kLabel).bits == kRepeatedLabel;
      field.type_ = static_cast<FieldDescriptor::Type>(One(item.bytes, kType).bits);
      field.type_path_ = One(item.bytes, kTypePath).bytes;
      for (const WireField& oneof : All(item.bytes, kOneofIndex)) {
        field.oneof_index_ = static_cast<int>(oneof.bits);
      }
    }
    for (const WireField& item : All(wire, kNestedMessage)) ReadMessage(item.bytes, scope + ".");
    for (const WireField& item : All(wire, kNestedEnum)) ReadEnum(item.bytes, scope + ".");
  }

  void ReadEnum(std::string_view wire, std::string scope) {
    const std::string_view name = One(wire, kName).bytes;
    EnumDescriptor& type = enums_[scope.append(name)];
    type.name_ = name;
    for (const WireField& item : All(wire, kEnumValue)) {
      EnumDescriptor::Value& value = type.values_.emplace_back();
      value.name_ = One(item.bytes, kName).bytes;
      value.number_ = static_cast<int>(One(item.bytes, kValueNumber).bits);
    }
  }

  void Link(Descriptor& owner, FieldDescriptor& field) {
    field.owner_ = &owner;
    if (field.oneof_index_ >= 0) {
      OneofDescriptor& oneof = owner.oneofs_[field.oneof_index_];
      oneof.fields_.push_back(&field);
      field.oneof_ = &oneof;
    }
    if (field.type_path_.empty()) return;
    const std::string name(field.type_path_.substr(std::string_view(".deadeye.v1.").size()));
    if (field.type_ == FieldDescriptor::TYPE_MESSAGE) field.message_ = &messages_.at(name);
    if (field.type_ == FieldDescriptor::TYPE_ENUM) field.enum_ = &enums_.at(name);
  }

  std::map<std::string, Descriptor, std::less<>> messages_;
  std::map<std::string, EnumDescriptor> enums_;
};

const Descriptor* Descriptor::FindMessage(std::string_view name) {
  // Never destroyed, since a thread may still be in a call as the program ends.
  static const auto* const protos = new DescriptorReader;
  return protos->Find(name);
}

const char* FieldDescriptor::type_name() const {
  switch (type_) {
    case TYPE_DOUBLE:
      return "double";
    case TYPE_INT64:
      return "int64";
    case TYPE_UINT64:
      return "uint64";
    case TYPE_INT32:
      return "int32";
    case TYPE_BOOL:
      return "bool";
    case TYPE_STRING:
      return "string";
    case TYPE_MESSAGE:
      return "message";
    case TYPE_ENUM:
      return "enum";
  }
  return "unknown";
}

}  // namespace deadeye::api
