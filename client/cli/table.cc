#include "client/cli/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace deadeye::cli {

std::string Table::ToString() const {
  if (rows_.empty()) return "";
  std::vector<std::string> lines(rows_.size() + 1);
  size_t start = 0;
  for (size_t column = 0; column < rows_.front().size(); ++column) {
    const auto is_blank = [column](const Row& row) { return row[column].second.empty(); };
    if (std::ranges::all_of(rows_, is_blank)) continue;
    for (size_t i = 0; i < lines.size(); ++i) {
      lines[i].resize(start, ' ');
      lines[i] += i == 0 ? rows_.front()[column].first : Printable(rows_[i - 1][column].second);
    }
    start = std::ranges::max(lines, {}, &std::string::size).size() + 2;
  }
  std::string text;
  for (const std::string& line : lines) {
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

std::string EscapeUnicodeControls(const std::string& text) {
  // C1 controls, marks of direction, line separators, embeddings, overrides and isolates.
  constexpr std::pair<unsigned, unsigned> kControls[] = {
      {0x80, 0x9F}, {0x61C, 0x61C}, {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
  std::vector<std::pair<std::string, std::string>> escapes;
  for (const auto& [first, last] : kControls) {
    for (unsigned code = first; code <= last; ++code) {
      auto& [letter, escape] = escapes.emplace_back();
      escape = absl::StrCat("\\u", absl::Hex(code, absl::kZeroPad4));
      absl::CUnescape(escape, &letter);
    }
  }
  return absl::StrReplaceAll(text, escapes);
}

std::string Printable(const std::string& text) {
  const bool ascii = std::ranges::all_of(text, absl::ascii_isascii);
  std::string shown;
  for (const char letter : ascii ? text : EscapeUnicodeControls(text)) {
    if (absl::ascii_iscntrl(letter)) {
      absl::StrAppend(&shown, "\\x", absl::Hex(letter, absl::kZeroPad2));
    } else {
      shown += letter;
    }
  }
  return shown;
}

}  // namespace deadeye::cli
