// What the handlers need to know of the protos, under the names that Protobuf gives it. Protobuf
// itself is left out, so that the handlers go wherever the core does.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace deadeye::api {

class Descriptor;
class FieldDescriptor;
class DescriptorReader;

// What every descriptor has. Only fields and enums' values have numbers.
class NamedDescriptor {
 public:
  std::string_view name() const { return name_; }
  int number() const { return number_; }

 protected:
  template <typename Item, typename Key>
  static const Item* Find(const std::vector<Item>& items, Key key,
                          Key (NamedDescriptor::*key_of)() const) {
    const auto found = std::ranges::find(items, key, key_of);
    return found == items.end() ? nullptr : &*found;
  }

 private:
  friend DescriptorReader;
  std::string_view name_;
  int number_ = 0;
};

class EnumDescriptor : public NamedDescriptor {
 public:
  using Value = NamedDescriptor;

  int value_count() const { return static_cast<int>(values_.size()); }
  const Value* value(int index) const { return &values_[index]; }
  const Value* FindValueByName(std::string_view name) const {
    return Find(values_, name, &Value::name);
  }
  const Value* FindValueByNumber(int number) const { return Find(values_, number, &Value::number); }

 private:
  friend DescriptorReader;
  std::vector<Value> values_;
};

class OneofDescriptor {
 public:
  int field_count() const { return static_cast<int>(fields_.size()); }
  const FieldDescriptor* field(int index) const { return fields_[index]; }

 private:
  friend DescriptorReader;
  std::vector<const FieldDescriptor*> fields_;
};

class FieldDescriptor : public NamedDescriptor {
 public:
  // Numbered as in descriptor.proto.
  enum Type : int {
    TYPE_DOUBLE = 1,
    TYPE_INT64 = 3,
    TYPE_UINT64 = 4,
    TYPE_INT32 = 5,
    TYPE_BOOL = 8,
    TYPE_STRING = 9,
    TYPE_MESSAGE = 11,
    TYPE_ENUM = 14,
  };

  std::string_view json_name() const { return json_name_; }
  int index() const { return index_; }
  Type type() const { return type_; }
  const char* type_name() const;
  bool is_repeated() const { return repeated_; }
  bool is_packable() const { return repeated_ && type_ != TYPE_STRING && type_ != TYPE_MESSAGE; }
  bool is_map() const;
  // An `optional` field is alone in a oneof.
  bool has_presence() const { return !repeated_ && (type_ == TYPE_MESSAGE || oneof_ != nullptr); }

  const Descriptor* containing_type() const { return owner_; }
  const OneofDescriptor* containing_oneof() const { return oneof_; }
  const Descriptor* message_type() const { return message_; }
  const EnumDescriptor* enum_type() const { return enum_; }

 private:
  friend DescriptorReader;
  std::string_view json_name_;
  std::string_view type_path_;  // Of a message or an enum, such as ".deadeye.v1.Vec3".
  int index_ = 0;
  int oneof_index_ = -1;
  Type type_ = TYPE_DOUBLE;
  bool repeated_ = false;
  const Descriptor* owner_ = nullptr;
  const OneofDescriptor* oneof_ = nullptr;
  const Descriptor* message_ = nullptr;
  const EnumDescriptor* enum_ = nullptr;
};

class Descriptor : public NamedDescriptor {
 public:
  // By its name within the package. Null if there is none.
  static const Descriptor* FindMessage(std::string_view name);

  int field_count() const { return static_cast<int>(fields_.size()); }
  const FieldDescriptor* field(int index) const { return &fields_[index]; }
  const FieldDescriptor* FindFieldByName(std::string_view name) const {
    return Find(fields_, name, &NamedDescriptor::name);
  }
  const FieldDescriptor* FindFieldByNumber(int number) const {
    return Find(fields_, number, &NamedDescriptor::number);
  }
  // Null unless this message is the entry of a map.
  const FieldDescriptor* map_value() const { return map_entry_ ? field(1) : nullptr; }

 private:
  friend DescriptorReader;
  std::vector<FieldDescriptor> fields_;
  std::vector<OneofDescriptor> oneofs_;
  bool map_entry_ = false;
};

inline bool FieldDescriptor::is_map() const {
  return message_ != nullptr && message_->map_value() != nullptr;
}

}  // namespace deadeye::api
