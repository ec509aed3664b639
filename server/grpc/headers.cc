#include "server/grpc/headers.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

namespace deadeye::server {
namespace {

// Digits and a unit, such as 250m.
std::optional<Clock::duration> ParseTimeout(std::string_view text) {
  constexpr std::string_view kUnitNames = "HMSmun";
  constexpr std::array kUnits = {absl::Hours(1),        absl::Minutes(1),
                                 absl::Seconds(1),      absl::Milliseconds(1),
                                 absl::Microseconds(1), absl::Nanoseconds(1)};
  constexpr absl::Duration kLongest = absl::Hours(1'000'000);  // The clock can still add it.
  const size_t unit = text.empty() ? std::string_view::npos : kUnitNames.find(text.back());
  uint32_t count = 0;
  if (unit == std::string_view::npos || !absl::SimpleAtoi({text.data(), text.size() - 1}, &count)) {
    return std::nullopt;
  }
  return absl::ToChronoNanoseconds(std::min(kUnits[unit] * count, kLongest));
}

}  // namespace

void CallHeaders::Add(std::string_view name, std::string_view value) {
  constexpr size_t kLongestValue = 8 << 10;  // More than any token.
  if (!problem.ok()) return;
  value = value.substr(0, kLongestValue);
  if (name == ":path") {
    if (path.empty()) path = value;
  } else if (name == "authorization") {
    if (authorization.empty()) authorization = value;
  } else if (name == "grpc-timeout" && deadline == Clock::time_point::max()) {
    if (const std::optional<Clock::duration> timeout = ParseTimeout(value)) {
      deadline = Clock::now() + *timeout;
    } else {
      problem = absl::InvalidArgumentError("grpc-timeout: must be digits and a unit, such as 250m");
    }
  } else if (name == "grpc-encoding") {
    if (value == "identity" || value == "gzip" || value == "deflate") return;
    problem = absl::UnimplementedError("grpc-encoding: must be gzip, deflate or identity");
  } else if (name == ":method" && value != "POST") {
    problem = absl::UnimplementedError(":method: must be POST, as this port serves gRPC");
  }
}

std::string EncodeStatusMessage(std::string_view message) {
  // Clients drop a status that outgrows 8 KiB of metadata, and a byte can take three there.
  constexpr size_t kMaxBytes = 2'000;
  size_t end = std::min(message.size(), kMaxBytes);
  const bool cut = end < message.size();
  while (cut && end > 0 && (message[end] & 0xC0) == 0x80) --end;  // Not inside a UTF-8 character.
  std::string encoded;
  for (const unsigned char byte : message.substr(0, end)) {
    if (absl::ascii_isprint(byte) && byte != '%') {
      encoded += static_cast<char>(byte);
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", byte);
    }
  }
  if (encoded.ends_with(' ')) encoded.replace(encoded.size() - 1, 1, "%20");  // HTTP/2 forbids it.
  return cut ? encoded + "..." : encoded;
}

}  // namespace deadeye::server
