#include "server/api/reader.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"

namespace deadeye::api {
namespace {

std::string NameOf(Reader::Limit limit) {
  return std::string(std::ranges::find(kLimitTable, limit, &LimitInfo::member)->name);
}

}  // namespace

bool IsUtf8(std::string_view text) {
  struct {
    void Put(char /*unused*/) {}
  } nowhere;
  rapidjson::MemoryStream stream(text.data(), text.size());
  while (stream.Tell() < text.size()) {
    if (!rapidjson::UTF8<>::Validate(stream, nowhere)) return false;
  }
  return true;
}

bool Reader::Read(std::string& to) {
  if (!ExpectText() || !Take(item_.bytes.size())) return false;
  to = item_.bytes;
  return true;
}

bool Reader::Read(Column& to, std::string& storage, int width) {
  if (!ExpectNumbers(to.size(), &Limits::max_volley_shots, width)) return false;
  if (storage.empty()) storage = to.bytes();
  to = Column::OfBytes(storage.empty() ? item_.bytes : storage.append(item_.bytes));
  return true;
}

bool Reader::Read(std::vector<double>& to, Limit limit) {
  const size_t start = to.size();
  if (!ExpectNumbers(start, limit) || !Take(item_.bytes.size())) return false;
  to.resize(start + item_.bytes.size() / sizeof(double));
  if (to.size() > start) std::memcpy(&to[start], item_.bytes.data(), item_.bytes.size());
  return true;
}

template <typename Integer>
bool Reader::ReadIntegers(std::vector<Integer>& to, Limit limit) {
  if (item_.type != WireType::kBytes) {
    return ExpectRoom(to.size() + 1, limit) && Take(sizeof(Integer)) && Read(to.emplace_back());
  }
  // Each number ends with its only byte below 128.
  const size_t count = std::ranges::count_if(item_.bytes, [](char c) { return (c & 0x80) == 0; });
  if (!ExpectRoom(to.size() + count, limit) || !Take(count * sizeof(Integer))) return false;
  if (to.empty()) to.reserve(count);
  for (std::string_view packed = item_.bytes; !packed.empty();) {
    uint64_t bits = 0;
    if (!TakeVarint(packed, bits)) return Refuse("ends in the middle of a number");
    to.push_back(static_cast<Integer>(bits));
  }
  return true;
}

bool Reader::Read(std::vector<uint64_t>& to, Limit limit) { return ReadIntegers(to, limit); }
bool Reader::Read(std::vector<int32_t>& to, Limit limit) { return ReadIntegers(to, limit); }

bool Reader::Within(std::string_view name) {
  if (path_ended_) return false;
  if (!path_.empty() && path_.front() != '[') path_.insert(0, ".");
  path_.insert(0, name);
  return false;
}

bool Reader::At(size_t index) { return Within(absl::StrCat("[", index, "]")); }

bool Reader::Refuse(std::string problem) {
  problem_ = std::move(problem);
  return false;
}

absl::Status Reader::status() const {
  if (room_ < 0) {
    return absl::ResourceExhaustedError(absl::StrCat(
        path_, ": takes the level past ", limits_.max_level_bytes, " bytes (max_level_bytes)"));
  }
  return untranslated_.ok() ? BadInput(path_, problem_) : untranslated_;
}

bool Reader::ExpectKnownValue() {
  const EnumDescriptor& type = *field_->enum_type();
  const auto number = static_cast<int>(item_.bits);
  return type.FindValueByNumber(number) != nullptr ||
         Refuse(UnknownValue(type, absl::StrCat(number)));
}

bool Reader::ExpectRoom(size_t size, Limit limit, int width) {
  if (limit == nullptr || std::cmp_less_equal((size + width - 1) / width, limits_.*limit)) {
    return true;
  }
  return Refuse(
      absl::StrCat("has more than ", limits_.*limit * width, " entries (", NameOf(limit), ")"));
}

bool Reader::ExpectNumbers(size_t so_far, Limit limit, int width) {
  if (item_.type != WireType::kFixed64 && !Expect(WireType::kBytes)) return false;
  if (item_.bytes.size() % sizeof(double) != 0) return Refuse("ends in the middle of a number");
  return ExpectRoom(so_far + item_.bytes.size() / sizeof(double), limit, width);
}

bool Reader::ExpectText() {
  if (!Expect(WireType::kBytes)) return false;
  if (std::ssize(item_.bytes) > limits_.max_name_bytes) {
    return Refuse(
        absl::StrCat("is longer than ", limits_.max_name_bytes, " bytes (max_name_bytes)"));
  }
  return IsUtf8(item_.bytes) || Refuse("is not UTF-8");
}

bool Reader::RefuseMalformed(const Descriptor& type) {
  return Refuse(
      absl::StrCat("is cut short, or is not a binary ", std::string(type.name()), " message"));
}

bool Reader::RefuseUnknownField(const Descriptor& type) {
  if (item_.number == kUntranslatedQuery && &type == &MessageNamed("Query") &&
      item_.type == WireType::kBytes && IsUtf8(item_.bytes)) {
    untranslated_ = absl::InvalidArgumentError(std::string(item_.bytes));
  }
  return Refuse(absl::StrCat("has unknown field number ", item_.number, "; this server's ",
                             std::string(type.name()), " has no such field"));
}

bool Reader::RefuseWireType() {
  return Refuse(absl::StrCat("has wire type ", static_cast<int>(item_.type),
                             "; must be of the proto type ", field_->type_name()));
}

}  // namespace deadeye::api
