// The pieces of Protocol Buffers' wire format: https://protobuf.dev/programming-guides/encoding/
//
// Requests are read straight into the core's structs, and results written straight from them.
// The generated classes would allocate before any count was checked, keep unknown fields in
// silence, fail a whole batch for one query, and cost more than a solve.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/attributes.h"

namespace deadeye::api {

static_assert(std::endian::native == std::endian::little, "Doubles are copied as they lie");

enum class WireType { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

inline constexpr uint32_t kLastFieldNumber = (1U << 29) - 1;

struct WireField {
  uint32_t number = 0;
  WireType type = WireType::kVarint;
  uint64_t bits = 0;       // Of a number.
  std::string_view bytes;  // Of a string, a message or a packed list.
};

// Each of these takes one item off the front of `wire`, and is false if there is no whole one.

inline bool TakeVarint(std::string_view& wire, uint64_t& value) {
  value = 0;
  for (int shift = 0; shift < 64 && !wire.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(wire.front());
    wire.remove_prefix(1);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

// A value of `field.type`, without its tag.
inline bool TakeValue(std::string_view& wire, WireField& field) {
  const auto take = [&](uint64_t size) {
    if (size > wire.size()) return false;
    field.bytes = wire.substr(0, size);
    wire.remove_prefix(size);
    return true;
  };
  switch (field.type) {
    case WireType::kVarint:
      return TakeVarint(wire, field.bits);
    case WireType::kFixed64:
      if (!take(sizeof field.bits)) return false;
      std::memcpy(&field.bits, field.bytes.data(), sizeof field.bits);
      return true;
    case WireType::kBytes:
      return TakeVarint(wire, field.bits) && take(field.bits);
    case WireType::kFixed32:
      return take(sizeof(uint32_t));
  }
  return false;
}

inline bool TakeField(std::string_view& wire, WireField& field) {
  uint64_t tag = 0;
  if (!TakeVarint(wire, tag) || tag >> 3 == 0 || tag >> 3 > kLastFieldNumber) return false;
  field.number = static_cast<uint32_t>(tag >> 3);
  field.type = static_cast<WireType>(tag & 7);
  return TakeValue(wire, field);
}

class WireWriter {
 public:
  void Varint(uint64_t value) { size_ = PutVarint(Room(kMaxVarint), value) - buffer_.data(); }
  void Double(double value) { std::memcpy(Extend(sizeof value), &value, sizeof value); }
  void Tag(uint32_t number, WireType type) {
    Varint(uint64_t{number} << 3 | static_cast<uint64_t>(type));
  }

  // Starts a field of `size` bytes, and gives the place for them.
  char* Sized(uint32_t number, size_t size) {
    Tag(number, WireType::kBytes);
    Varint(size);
    return Extend(size);
  }
  void Bytes(uint32_t number, std::string_view bytes) {
    Tag(number, WireType::kBytes);
    Varint(bytes.size());
    Append(bytes);
  }
  void Append(std::string_view bytes) {
    // Not into Room, which would fill a long column's place with zeros first.
    buffer_.resize(size_);
    size_ = buffer_.append(bytes).size();
  }

  // Starts a field whose size is not yet known. Give the result to Close.
  size_t Open(uint32_t number) {
    Tag(number, WireType::kBytes);
    Extend(1);  // Enough for most sizes.
    return size_;
  }
  void Close(size_t start) {
    const size_t size = size_ - start;
    if (size >= 0x80) {
      const size_t more = (std::bit_width(size) - 1) / 7;
      Extend(more);
      std::memmove(&buffer_[start + more], &buffer_[start], size);
    }
    PutVarint(&buffer_[start - 1], size);
  }

  void Reserve(size_t more) { buffer_.reserve(size_ + more + 2 * kSpare); }
  void Truncate(size_t size) { size_ = size; }
  size_t size() const { return size_; }
  std::string_view bytes() const { return {buffer_.data(), size_}; }

  std::string Finish() && {
    buffer_.resize(size_);
    return std::move(buffer_);
  }

 private:
  static constexpr size_t kMaxVarint = 10;
  static constexpr size_t kSpare = 960;  // Holds most single answers.

  static char* PutVarint(char* to, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
    *to++ = static_cast<char>(value);
    return to;
  }

  char* Room(size_t more) {
    if (more > buffer_.size() - size_) Grow(more);
    return &buffer_[size_];
  }
  ABSL_ATTRIBUTE_NOINLINE ABSL_ATTRIBUTE_COLD void Grow(size_t more) {
    buffer_.resize(size_ + more + kSpare);
  }
  char* Extend(size_t more) {
    char* place = Room(more);
    size_ += more;
    return place;
  }

  std::string buffer_;
  size_t size_ = 0;
};

}  // namespace deadeye::api
