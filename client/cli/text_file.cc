#include "client/cli/text_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "rapidjson/encodings.h"
#include "rapidjson/memorystream.h"
#include "rapidjson/stringbuffer.h"

namespace deadeye::cli {
namespace {

using Utf8 = rapidjson::UTF8<>;

constexpr size_t kLargestFileMib = 256;
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr uint32_t kMark = 0xFEFF;
// Bytes 0x80 to 0x9F. The rest of Windows-1252 has Unicode's own numbers.
constexpr std::u16string_view kWindows1252 = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";

// UTF-16 or UTF-32.
struct WideEncoding {
  size_t width;  // Of a code unit, in bytes.
  bool big_endian;

  uint32_t UnitAt(std::string_view bytes, size_t offset) const {
    uint32_t unit = 0;
    for (size_t i = 0; i < width; ++i) {
      unit = unit << 8 | static_cast<uint8_t>(bytes[offset + (big_endian ? i : width - 1 - i)]);
    }
    return unit;
  }
};

// With no mark, the text is known by its digits and punctuation: most of it is ASCII.
std::optional<WideEncoding> FindWideEncoding(std::string_view bytes) {
  constexpr std::array<WideEncoding, 4> kEncodings{{{4, false}, {4, true}, {2, false}, {2, true}}};
  for (const WideEncoding& encoding : kEncodings) {
    const size_t units = bytes.size() / encoding.width;
    size_t ascii = 0;
    for (size_t i = 0; i < units; ++i) {
      const uint32_t unit = encoding.UnitAt(bytes, i * encoding.width);
      if (i == 0 && unit == kMark) return encoding;
      ascii += unit > 0 && unit < 0x80;
    }
    if (2 * ascii > units) return encoding;
  }
  return std::nullopt;
}

std::optional<std::string> FromWide(std::string_view bytes, const WideEncoding& encoding) {
  if (bytes.size() % encoding.width != 0) return std::nullopt;
  rapidjson::StringBuffer text;
  for (size_t offset = 0; offset < bytes.size(); offset += encoding.width) {
    uint32_t code = encoding.UnitAt(bytes, offset);
    if (code >= 0xD800 && code < 0xDC00 && offset + encoding.width < bytes.size()) {
      offset += encoding.width;
      const uint32_t low = encoding.UnitAt(bytes, offset);
      if (low < 0xDC00 || low >= 0xE000) return std::nullopt;
      code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
    }
    if ((code >= 0xD800 && code < 0xE000) || code > 0x10FFFF) return std::nullopt;
    Utf8::Encode(text, code);
  }
  return std::string(text.GetString(), text.GetSize());
}

bool IsUtf8(std::string_view bytes) {
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  for (unsigned code = 0; stream.Tell() < bytes.size();) {
    if (!Utf8::Decode(stream, &code)) return false;
  }
  return true;
}

std::string FromWindows1252(std::string_view bytes) {
  rapidjson::StringBuffer text;
  for (const char character : bytes) {
    const unsigned byte = static_cast<uint8_t>(character);
    Utf8::Encode(text, byte >= 0x80 && byte < 0xA0 ? kWindows1252[byte - 0x80] : byte);
  }
  return {text.GetString(), text.GetSize()};
}

absl::StatusOr<std::string> ReadBytes(const std::string& path) {
  const auto close = [](FILE* file) { static_cast<void>(file == stdin || std::fclose(file)); };
  const std::unique_ptr<FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  if (!file) return absl::InvalidArgumentError(std::strerror(errno));
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (!std::feof(file.get())) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get())) return absl::InvalidArgumentError(std::strerror(errno));
    if (bytes.size() > kLargestFileMib << 20) {
      return absl::InvalidArgumentError(absl::StrCat("is over ", kLargestFileMib, " MiB"));
    }
  }
  return bytes;
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string_view bytes) {
  std::optional<std::string> text;
  if (const std::optional<WideEncoding> wide = FindWideEncoding(bytes)) {
    text = FromWide(bytes, *wide);
    if (!text) {
      return absl::InvalidArgumentError(
          absl::StrCat("is UTF-", 8 * wide->width, " that is damaged or cut short"));
    }
  } else {
    while (bytes.starts_with(kUtf8Mark)) bytes.remove_prefix(kUtf8Mark.size());
    text = IsUtf8(bytes) ? std::string(bytes) : FromWindows1252(bytes);
  }
  if (std::ranges::count(*text, '\0') > 0) {
    return absl::InvalidArgumentError("is not text; save it as plain JSON or CSV");
  }
  while (text->starts_with(kUtf8Mark)) text->erase(0, kUtf8Mark.size());
  return absl::StrReplaceAll(*text, {{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadBytes(path);
  if (text.ok()) text = DecodeText(*text);
  if (text.ok()) return text;
  return absl::InvalidArgumentError(absl::StrCat(FileName(path), ": ", text.status().message()));
}

std::string FileName(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace deadeye::cli
