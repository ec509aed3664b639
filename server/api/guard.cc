#include "server/api/guard.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/api/schema.h"
#include "server/api/wire.h"

namespace deadeye::api {
namespace {

constexpr int64_t kLeastMessageBytes = 2;  // A tag and a size.
constexpr int64_t kShotBytes = 3 * sizeof(double);

class Census {
 public:
  explicit Census(const Limits& limits) : limits_(limits) {}

  // False once a limit is passed. No message holds its own type, so the recursion is shallow.
  bool Count(const Descriptor& type, std::string_view wire) {
    for (WireField item; TakeField(wire, item);) {
      const FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(item.number));
      if (field == nullptr || Count(*field, item)) continue;
      path_ = absl::StrCat(std::string(field->name()), path_.empty() ? "" : ".", path_);
      return false;
    }
    return true;
  }

  absl::Status status() const { return BadInput(path_, problem_); }

 private:
  bool Count(const FieldDescriptor& field, const WireField& item) {
    if (&field == targets_ && item.type != WireType::kVarint) {
      target_bytes_ += std::ssize(item.bytes);
      return target_bytes_ / kShotBytes <= limits_.max_volley_shots ||
             Refuse(limits_.max_volley_shots, "shots (max_volley_shots)");
    }
    if (&field == path_indices_) {
      // The last byte of each number has no top bit.
      const auto ends_number = [](char byte) {
        return (static_cast<unsigned char>(byte) & 0x80U) == 0;
      };
      path_rows_ +=
          item.type == WireType::kVarint ? 1 : std::ranges::count_if(item.bytes, ends_number);
      return path_rows_ <= limits_.max_volley_shots ||
             Refuse(limits_.max_volley_shots, "shots (max_volley_shots)");
    }
    if (item.type != WireType::kBytes || WireTypeOf(field) != WireType::kBytes) return true;
    if (++messages_ > limits_.max_request_messages) {
      return Refuse(limits_.max_request_messages, "messages and strings (max_request_messages)");
    }
    return field.message_type() == nullptr || Count(*field.message_type(), item.bytes);
  }

  bool Refuse(int64_t limit, const char* things) {
    problem_ = absl::StrCat("takes the call past its limit of ", limit, " ", things);
    return false;
  }

  const Limits& limits_;
  const FieldDescriptor* targets_ =
      &FieldNamed(RequestType(Rpc::kComputeVolley), "target_positions");
  const FieldDescriptor* path_indices_ =
      &FieldNamed(RequestType(Rpc::kComputeVolley), "path_indices");
  int64_t path_rows_ = 0;
  int64_t messages_ = 0;
  int64_t target_bytes_ = 0;
  std::string path_;
  std::string problem_;
};

}  // namespace

Limits LimitsOf(Rpc rpc, Limits limits) {
  if (rpc == Rpc::kPutLevel) limits.max_obstacles = std::numeric_limits<int32_t>::max();
  limits.max_request_bytes = RequestLimit(rpc, limits);
  return limits;
}

absl::Status CheckRequestSize(size_t bytes, const Limits& limits) {
  if (std::cmp_less_equal(bytes, limits.max_request_bytes)) return absl::OkStatus();
  const bool of_level = limits.max_request_bytes == limits.max_level_bytes;  // As LimitsOf has it.
  return absl::ResourceExhaustedError(
      absl::StrCat("request: is larger than ", limits.max_request_bytes, " bytes (",
                   of_level ? "max_level_bytes" : "max_request_bytes", ")"));
}

absl::Status CheckResponseSize(size_t bytes, const Limits& limits) {
  if (std::cmp_less_equal(bytes, limits.max_response_bytes)) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("response: would be larger than ", limits.max_response_bytes,
                   " bytes (max_response_bytes); ask for less in one call"));
}

absl::Status CheckTotals(Rpc rpc, std::string_view wire, const Limits& limits) {
  if (absl::Status size = CheckRequestSize(wire.size(), limits); !size.ok()) return size;
  // Most requests are too short to pass either limit.
  if (std::ssize(wire) / kLeastMessageBytes <= limits.max_request_messages &&
      std::ssize(wire) <= limits.max_volley_shots) {
    return absl::OkStatus();
  }
  Census census(limits);
  return census.Count(RequestType(rpc), wire) ? absl::OkStatus() : census.status();
}

}  // namespace deadeye::api
