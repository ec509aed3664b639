#include "client/cli/csv.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"

namespace deadeye::csv {
namespace {

constexpr size_t kNone = std::string_view::npos;

// One kind of line end, space, minus and apostrophe, and no invisible marks.
std::string Plain(std::string_view text) {
  return absl::StrReplaceAll(std::string(text), {{"\r\r\n", "\n"},
                                                 {"\r\n", "\n"},
                                                 {"\r", "\n"},
                                                 {"\x1a", ""},
                                                 {"\ufeff", ""},
                                                 {"\u200b", ""},
                                                 {"\u00a0", " "},
                                                 {"\u202f", " "},
                                                 {"\u2009", " "},
                                                 {"\u2212", "-"},
                                                 {"\u2013", "-"},
                                                 {"\u2019", "'"}});
}

// Takes a cell from the front of `text`, up to its separator or line end. A quote that does not
// enclose the whole cell is ordinary text.
std::string TakeCell(std::string_view& text, char separator) {
  const std::string ends{separator, '\n'};
  const auto skip_spaces = [&](size_t from) {
    return std::min(text.find_first_not_of(' ', from), text.size());
  };
  text.remove_prefix(skip_spaces(0));
  if (text.starts_with('"')) {
    size_t close = text.find('"', 1);
    while (close != kNone && text.substr(close).starts_with("\"\"")) {
      close = text.find('"', close + 2);
    }
    if (close != kNone) {
      const size_t end = separator == ' ' ? close + 1 : skip_spaces(close + 1);
      if (end == text.size() || ends.find(text[end]) != kNone) {
        const std::string inner(text.substr(1, close - 1));
        text.remove_prefix(end);
        return absl::StrReplaceAll(inner, {{"\"\"", "\""}});
      }
    }
  }
  std::string cell(text.substr(0, text.find_first_of(ends)));
  text.remove_prefix(cell.size());
  return cell;
}

// The digits of "1,234,567", or nothing if the marks are not between groups of three.
std::optional<std::string> Ungroup(std::string_view whole) {
  constexpr std::string_view kMarks = ".,' ";
  const size_t first = whole.find_first_of(kMarks);
  if (first == kNone) return std::string(whole);
  if (first == 0 || first > 3 || whole[0] == '0') return std::nullopt;
  std::string digits(whole.substr(0, first));
  for (size_t i = first; i < whole.size(); i += 4) {
    if (whole[i] != whole[first] || i + 4 > whole.size()) return std::nullopt;
    digits += whole.substr(i + 1, 3);
  }
  if (!std::ranges::all_of(digits, absl::ascii_isdigit)) return std::nullopt;
  return digits;
}

}  // namespace

std::vector<Row> SplitRows(std::string_view text, char separator) {
  const std::string plain = Plain(text) + '\n';
  std::string_view rest = plain;
  std::vector<Row> rows;
  Row row{.line = 1};
  for (int line = 1; !rest.empty();) {
    std::string cell = TakeCell(rest, separator);
    line += static_cast<int>(std::ranges::count(cell, '\n'));
    absl::StripAsciiWhitespace(&cell);
    row.cells.push_back(std::move(cell));
    const bool last = rest.front() == '\n';
    rest.remove_prefix(1);
    if (!last) continue;
    row.width = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) rows.push_back(std::move(row));
    row = {.line = ++line};
  }
  return rows;
}

std::optional<double> ParseNumber(std::string_view cell, char decimal_mark) {
  // Spreadsheets keep a number as text with '1.5 or ="1.5".
  if (cell.starts_with('\'')) cell.remove_prefix(1);
  if (cell.size() > 3 && cell.starts_with("=\"") && cell.ends_with('"')) {
    cell = cell.substr(2, cell.size() - 3);
  }
  const size_t sign = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
  const size_t mark = std::min(cell.find(decimal_mark), cell.size());
  const std::optional<std::string> whole = Ungroup(cell.substr(sign, mark - sign));
  if (!whole) return std::nullopt;
  std::string number = std::string(cell.substr(0, sign)) + *whole;
  if (mark < cell.size()) number.append(".").append(cell.substr(mark + 1));
  double value = 0;
  const bool decimal = number.find_first_not_of("0123456789+-.eE") == kNone;
  if (!decimal || !absl::SimpleAtod(number, &value) || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string Quote(std::string_view cell) {
  constexpr size_t kMaxShown = 40;
  return '"' + absl::CHexEscape(std::string(cell.substr(0, kMaxShown))) +
         (cell.size() > kMaxShown ? "...\"" : "\"");
}

}  // namespace deadeye::csv
