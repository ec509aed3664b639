// Writes structs as wire bytes, by the type of each member.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "deadeye/core/math/vec3.h"
#include "server/api/schema.h"
#include "server/api/wire.h"

namespace deadeye::api {

class Writer;

// responses.cc defines this for each struct.
template <typename T>
const Bindings<void(Writer&, uint32_t number, const T&)>& WritersOf();

class Writer {
 public:
  explicit Writer(WireWriter& wire) : wire_(wire) {}

  template <typename T>
  void WriteFields(const T& from) {
    uint32_t number = 0;
    for (const auto& [field, write] : WritersOf<T>().by_number) {
      if (write != nullptr) write(*this, number, from);
      ++number;
    }
  }

  // Zeros and empty strings are left out, as Protocol Buffers leaves them.
  template <typename T>
  void Write(uint32_t number, const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      if (static_cast<double>(value) == 0) return;
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (value.empty()) return;
    }
    WritePresent(number, value);
  }

  template <typename T>
  void Write(uint32_t number, const std::optional<T>& value) {
    if (value) WritePresent(number, *value);
  }

  template <typename T>
  void Write(uint32_t number, const std::vector<T>& list) {
    if (list.empty()) return;
    if constexpr (std::is_same_v<T, int32_t>) {
      const size_t start = wire_.Open(number);
      for (const int32_t item : list) wire_.Varint(static_cast<uint64_t>(item));
      wire_.Close(start);
    } else if constexpr (std::is_scalar_v<T>) {
      // These lie in memory as they do on the wire, since every enum's values are below 128.
      static_assert(std::is_same_v<T, double> || (std::is_enum_v<T> && sizeof(T) == 1));
      wire_.Bytes(number, {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)});
    } else {
      for (const T& item : list) WritePresent(number, item);
    }
  }

  // Whether every number was finite. Columns are only copied, and are not looked at.
  bool finite() const { return finite_; }

 private:
  template <typename T>
  void WritePresent(uint32_t number, const T& value) {
    if constexpr (std::is_same_v<T, double>) {
      finite_ &= std::isfinite(value);
      wire_.Tag(number, WireType::kFixed64);
      wire_.Double(value);
    } else if constexpr (std::is_scalar_v<T>) {
      wire_.Tag(number, WireType::kVarint);
      wire_.Varint(static_cast<uint64_t>(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
      wire_.Bytes(number, value);
    } else if constexpr (std::is_same_v<T, Vec3>) {
      WriteVector(number, value);
    } else {
      const size_t start = wire_.Open(number);
      WriteFields(value);
      wire_.Close(start);
    }
  }

  // Most of a single call's answer is vectors, so they skip the table: x, y and z are 1, 2 and 3.
  void WriteVector(uint32_t number, Vec3 vector) {
    finite_ &= IsFinite(vector);
    const size_t count = (vector.x != 0) + (vector.y != 0) + (vector.z != 0);
    char* to = wire_.Sized(number, count * (1 + sizeof(double)));
    char tag = static_cast<char>(WireType::kFixed64);
    for (const double value : {vector.x, vector.y, vector.z}) {
      tag += 1 << 3;
      if (value == 0) continue;
      *to = tag;
      std::memcpy(to + 1, &value, sizeof value);
      to += 1 + sizeof value;
    }
  }

  WireWriter& wire_;
  bool finite_ = true;
};

}  // namespace deadeye::api
