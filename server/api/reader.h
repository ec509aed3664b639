// Reads wire bytes into structs, by the type of each member. It refuses what Protocol Buffers
// would skip, and otherwise follows its rules: the last number wins, messages merge, lists grow.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "deadeye/core/base/column.h"
#include "server/api/limits.h"
#include "server/api/schema.h"
#include "server/api/wire.h"

namespace deadeye::api {

class Reader;

bool IsUtf8(std::string_view text);

// requests.cc defines this for each struct.
template <typename T>
const Bindings<bool(Reader&, T&)>& ReadersOf();

// What a message with no fields set stands for.
template <typename T>
T Blank() {
  return T{};
}

// Whether an enum has a value for UNSPECIFIED. The others start at the default that it stands for.
template <typename Enum>
inline constexpr bool kHasUnspecified = false;

// Every function is false once the input is refused.
class Reader {
 public:
  using Limit = int64_t Limits::*;

  // What is read into lists and strings may take `room` bytes.
  explicit Reader(const Limits& limits, int64_t room = std::numeric_limits<int64_t>::max())
      : limits_(limits), room_(room) {}

  template <typename T>
  bool ReadFields(std::string_view wire, T& to) {
    const auto& [type, by_number] = ReadersOf<T>();
    while (!wire.empty()) {
      if (!TakeField(wire, item_)) return RefuseMalformed(type);
      if (item_.number >= by_number.size() || !by_number[item_.number].action) {
        return RefuseUnknownField(type);
      }
      const auto [field, read] = by_number[item_.number];
      field_ = field;
      if (!read(*this, to)) return Within(std::string(field->name()));
    }
    return true;
  }

  // Each of these reads the field that ReadFields has come to.

  bool Read(double& to) {
    to = std::bit_cast<double>(item_.bits);
    return Expect(WireType::kFixed64);
  }
  bool Read(std::string& to);
  bool Read(std::string_view& message) {
    message = item_.bytes;
    return Expect(WireType::kBytes);
  }

  template <typename T>
  bool Read(T& to) {
    if constexpr (std::is_class_v<T>) {
      return Expect(WireType::kBytes) && ReadFields(item_.bytes, to);
    } else if constexpr (std::is_enum_v<T>) {
      if (!Expect(WireType::kVarint) || !ExpectKnownValue()) return false;
      const auto number = static_cast<int>(item_.bits);
      to = static_cast<T>(kHasUnspecified<T> ? number : std::max(number - 1, 0));
      return true;
    } else {
      to = static_cast<T>(item_.bits);
      return Expect(WireType::kVarint);
    }
  }

  template <typename T>
  bool Read(std::optional<T>& to) {
    return Read(to ? *to : to.emplace(Blank<T>()));
  }

  // A volley's column, of `width` numbers for each shot. It is read in place, unless it comes in
  // parts, which are joined in `storage`.
  bool Read(Column& to, std::string& storage, int width);

  // A list may hold `limit` things.
  bool Read(std::vector<double>& to, Limit limit = nullptr);
  bool Read(std::vector<uint64_t>& to, Limit limit);
  bool Read(std::vector<int32_t>& to, Limit limit = nullptr);
  template <typename T>
  bool Read(std::vector<T>& to, Limit limit = nullptr) {
    return ExpectRoom(to.size() + 1, limit) && Take(sizeof(T)) &&
           (Read(to.emplace_back()) || At(to.size() - 1));
  }

  // Put a name or an index before the path of a refusal, as it travels outward.
  bool Within(std::string_view name);
  bool At(size_t index);
  // The path is complete as it stands.
  bool EndPath() {
    path_ended_ = true;
    return false;
  }

  bool Refuse(std::string problem);
  absl::Status status() const;
  int64_t room() const { return room_; }

 private:
  template <typename Integer>
  bool ReadIntegers(std::vector<Integer>& to, Limit limit);
  bool Take(size_t bytes) { return (room_ -= static_cast<int64_t>(bytes)) >= 0; }
  bool Expect(WireType type) { return item_.type == type || RefuseWireType(); }
  bool ExpectKnownValue();
  bool ExpectRoom(size_t size, Limit limit, int width = 1);
  bool ExpectNumbers(size_t so_far, Limit limit, int width = 1);
  bool ExpectText();
  bool RefuseMalformed(const Descriptor& type);
  bool RefuseUnknownField(const Descriptor& type);
  bool RefuseWireType();

  const Limits& limits_;
  int64_t room_;
  const FieldDescriptor* field_ = nullptr;
  WireField item_;
  std::string path_;
  bool path_ended_ = false;
  std::string problem_;
  absl::Status untranslated_;
};

// A oneof's alternative, made current if it is not.
template <typename T, typename... Others>
T& Choose(std::variant<Others...>& choice) {
  T* current = std::get_if<T>(&choice);
  return current != nullptr ? *current : choice.template emplace<T>();
}

}  // namespace deadeye::api
