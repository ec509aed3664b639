// The protos' descriptors, the one source of field numbers, names and enum values.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "server/api/descriptor.h"
#include "server/api/service.h"
#include "server/api/wire.h"

namespace deadeye::api {

const Descriptor& RequestType(Rpc rpc);
const Descriptor& ResponseType(Rpc rpc);

// For names in the code, such as "Target" and "radius". A wrong one ends the program.
const Descriptor& MessageNamed(const char* name);
const FieldDescriptor& FieldNamed(const Descriptor& message, const char* name);

// How one value of the field is sent.
WireType WireTypeOf(const FieldDescriptor& field);

// A query that could not be translated from JSON is sent on as this one field, holding the reason,
// so that it fails alone wherever its batch is answered.
inline constexpr uint32_t kUntranslatedQuery = kLastFieldNumber;

// "path: problem". An empty path is the request itself.
absl::Status BadInput(std::string_view path, std::string_view problem);
std::string UnknownValue(const EnumDescriptor& type, std::string_view value);

// What to do for each field of one message.
template <typename Action>
struct Bindings {
  struct Named {
    const char* name;
    Action* action;
  };
  struct Bound {
    const FieldDescriptor* field = nullptr;
    Action* action = nullptr;
  };

  // Every field must be named, if only with no action, so that a new one cannot be forgotten.
  Bindings(const char* message, std::initializer_list<Named> actions);

  const Descriptor& type;
  std::vector<Bound> by_number;
};

[[noreturn]] void DieUnbound(const FieldDescriptor& field);

template <typename Action>
Bindings<Action>::Bindings(const char* message, std::initializer_list<Named> actions)
    : type(MessageNamed(message)) {
  for (const auto& [name, action] : actions) {
    const FieldDescriptor& field = FieldNamed(type, name);
    by_number.resize(std::max<size_t>(by_number.size(), field.number() + 1));
    by_number[field.number()] = {&field, action};
  }
  for (int i = 0; i < type.field_count(); ++i) {
    const size_t number = type.field(i)->number();
    if (number >= by_number.size() || !by_number[number].field) DieUnbound(*type.field(i));
  }
}

}  // namespace deadeye::api
