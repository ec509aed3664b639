#pragma once

#include <string>
#include <utility>
#include <vector>

namespace deadeye::cli {

// Text in aligned columns. A column whose cells are all empty is left out.
class Table {
 public:
  using Row = std::vector<std::pair<std::string, std::string>>;  // Each cell's heading and text.

  // Every row has the same headings.
  void Add(Row row) { rows_.push_back(std::move(row)); }

  // Empty if there are no rows.
  std::string ToString() const;

 private:
  std::vector<Row> rows_;
};

// With control characters written out, so that a name from a file cannot drive the terminal.
std::string Printable(const std::string& text);

// The same for those beyond ASCII alone, as escapes that JSON reads too.
std::string EscapeUnicodeControls(const std::string& text);

}  // namespace deadeye::cli
