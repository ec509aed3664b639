#include "client/cli/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "rapidjson/encodedstream.h"
#include "rapidjson/memorystream.h"

namespace deadeye::cli {
namespace {

constexpr size_t kLargestFileMib = 256;
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

// Returns the rest of `bytes`, from the first that is not of that encoding.
std::string_view AppendAsUtf8(std::string_view bytes, const char* encoding, std::string& text) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  char* from = const_cast<char*>(bytes.data());  // iconv only reads it.
  size_t left = bytes.size();
  for (bool more = true; more;) {
    std::array<char, 4'096> block;
    char* to = block.data();
    size_t room = block.size();
    more = iconv(converter, &from, &left, &to, &room) != 0 && errno == E2BIG;
    text.append(block.data(), to);
  }
  iconv_close(converter);
  return {from, left};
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
  // In the order of rapidjson::UTFType.
  constexpr std::array kEncodings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
  // RapidJSON looks at four bytes.
  const std::string start = std::string(bytes.substr(0, 4)) + "    ";
  rapidjson::MemoryStream stream(start.data(), start.size());
  const auto type = rapidjson::AutoUTFInputStream<unsigned, decltype(stream)>(stream).GetType();

  std::string text;
  if (const std::string_view rest = AppendAsUtf8(bytes, kEncodings[type], text); !rest.empty()) {
    if (type != rapidjson::kUTF8) {
      return absl::InvalidArgumentError(
          absl::StrCat("is ", type < rapidjson::kUTF32LE ? "UTF-16" : "UTF-32",
                       " that is damaged or cut short"));
    }
    // Spreadsheets still save so. The few bytes that it leaves undefined are skipped.
    text.clear();
    while (bytes.starts_with(kUtf8Mark)) bytes.remove_prefix(kUtf8Mark.size());
    while (!(bytes = AppendAsUtf8(bytes, "WINDOWS-1252", text)).empty()) bytes.remove_prefix(1);
  }
  if (std::ranges::count(text, '\0') > 0) {
    return absl::InvalidArgumentError("is not text; save it as plain JSON or CSV");
  }
  while (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
  return absl::StrReplaceAll(text, {{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadBytes(path);
  if (text.ok()) text = DecodeText(*text);
  if (text.ok()) return text;
  return absl::InvalidArgumentError(absl::StrCat(FileName(path), ": ", text.status().message()));
}

std::string FileName(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace deadeye::cli
