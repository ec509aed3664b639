#include "client/cli/shot_log.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/csv.h"
#include "client/cli/shot_log_header.h"

namespace deadeye {
namespace {

using Column = ShotLogHeader::Column;

constexpr char kDecimalCommas[] =
    "; if its numbers have decimal commas, they cannot be told from the commas between cells: "
    "separate the cells with semicolons or tabs";

absl::Status ErrorAt(int line, const auto&... parts) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", parts...));
}

// A row of data under its header.
struct Record {
  const csv::Row* row;
  const ShotLogHeader* header;

  std::string_view Cell(Column column) const {
    return column && *column < row->cells.size() ? row->cells[*column] : std::string_view();
  }
  std::string Place(Column column) const {
    return absl::StrCat("line ", row->line, ", column ", *column + 1, " (",
                        csv::Quote(header->names[*column]), ")");
  }
  absl::Status Error(Column column, const auto&... parts) const {
    const std::string_view cell = Cell(column);
    return absl::InvalidArgumentError(absl::StrCat(
        Place(column), ": is ", cell.empty() ? "empty" : csv::Quote(cell), "; ", parts...));
  }
};

struct Sample {
  Record record;
  std::optional<double> order;  // The tick, or else the time.
  Vec3 position;
  std::array<std::string_view, 3> velocity;
};

struct Table {
  char separator = ',';
  std::vector<csv::Row> rows;  // From the first header on.
};

// The separator is the one that shows a header, so a "sep=" line is skipped like any title.
absl::StatusOr<Table> FindTable(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("the file is not UTF-8 text; save it as CSV");
  }
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    std::vector<csv::Row> rows = csv::SplitRows(text, separator);
    if (rows.empty()) return absl::InvalidArgumentError("the file is empty");
    // A title may mention x and y too, so a header that can be read comes first.
    auto header = std::ranges::find_if(rows, [](const csv::Row& row) {
      return ShotLogHeader::Matches(row) && ShotLogHeader::Read(row).ok();
    });
    if (header == rows.end()) header = std::ranges::find_if(rows, ShotLogHeader::Matches);
    if (header == rows.end()) continue;
    rows.erase(rows.begin(), header);
    return Table{separator, std::move(rows)};
  }
  return absl::InvalidArgumentError(
      "no line names the columns; put a header such as shot,tick,x,y,z,vx,vy,vz above the data");
}

std::string Lower(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

// A comment, a row of units, a spreadsheet's summary, or a line of text such as "Shot 2".
bool IsRemark(const Record& record) {
  const std::vector<std::string>& cells = record.row->cells;
  const std::string label = Lower(*std::ranges::find_if_not(cells, &std::string::empty));
  for (const char* summary : {"total", "totals", "grand total", "sum", "average", "mean"}) {
    if (label == summary) return true;
  }
  const bool comment = cells[0].starts_with('#') || cells[0].starts_with("//");
  const bool numbered = std::ranges::any_of(record.header->position, [&](Column column) {
    return csv::ParseNumber(record.Cell(column), '.') || csv::ParseNumber(record.Cell(column), ',');
  });
  if (comment) return !numbered || record.header->shot != 0;  // A shot may be called "#1".
  // A lone cell with another separator in it is data that would go missing.
  const bool text = cells.size() == 1 && absl::ascii_isalpha(cells[0][0]) &&
                    std::ranges::count_if(cells[0], [](char letter) {
                      return letter == ',' || letter == ';' || letter == '\t';
                    }) < 3;
  return text || ShotLogHeader::IsUnitsRow(*record.row);
}

// A header may come again, as in files that were joined. `headers` keeps them for the records.
absl::StatusOr<std::vector<Record>> ReadRecords(const Table& table,
                                                std::deque<ShotLogHeader>& headers) {
  std::vector<Record> records;
  for (const csv::Row& row : table.rows) {
    if (ShotLogHeader::Matches(row)) {
      absl::StatusOr<ShotLogHeader> header = ShotLogHeader::Read(row);
      if (!header.ok()) return header.status();
      headers.push_back(*std::move(header));
      continue;
    }
    const Record record{&row, &headers.back()};
    if (IsRemark(record)) continue;
    const size_t columns = record.header->names.size();
    const bool commas = table.separator == ',';
    // A separator after every row is harmless; after only some, it is a number in two pieces.
    const bool widens = commas && row.width > columns && !records.empty() &&
                        records.back().header == record.header &&
                        row.width != records.back().row->width;
    if (row.cells.size() > columns || widens) {
      return ErrorAt(row.line, "has ", row.width, " cells, but the header has ", columns,
                     commas ? kDecimalCommas : "; name every column");
    }
    const auto filled = [&](Column column) { return !record.Cell(column).empty(); };
    const auto lacking = [&](Column column) { return column && !filled(column); };
    if (commas && !records.empty() && std::ranges::any_of(record.header->velocity, filled) &&
        std::ranges::any_of(record.header->velocity, lacking)) {
      return ErrorAt(row.line, "has only part of a velocity", kDecimalCommas);
    }
    records.push_back(record);
  }
  if (records.empty()) return ErrorAt(table.rows[0].line, "no data follows the header");
  return records;
}

// One mark holds for the whole file: the one that a cell such as "0,5" proves.
absl::StatusOr<char> FindDecimalMark(std::span<const Record> records, char separator) {
  using Cell = std::pair<const Record*, Column>;
  std::map<char, Cell> proofs;
  std::optional<Cell> doubt;  // Such as "1,234".
  bool whole_numbers = false;
  for (const Record& record : records) {
    const auto [x, y, z] = record.header->position;
    const auto [vx, vy, vz] = record.header->velocity;
    for (const Column column : {x, y, z, vx, vy, vz}) {
      const std::optional<double> by_point = csv::ParseNumber(record.Cell(column), '.');
      const std::optional<double> by_comma = csv::ParseNumber(record.Cell(column), ',');
      if (by_point == by_comma) {
        whole_numbers |= by_point.value_or(0) != 0;
      } else if (by_point && by_comma) {
        doubt = doubt.value_or(Cell{&record, column});
      } else {
        proofs.emplace(by_point ? '.' : ',', Cell{&record, column});
      }
    }
  }
  if (proofs.size() == 2) {
    const auto [record, column] = proofs[','];
    return record->Error(column, "that is a decimal comma, but ",
                         proofs['.'].first->Place(proofs['.'].second),
                         " has a decimal point: use one throughout");
  }
  if (!proofs.empty()) return proofs.begin()->first;
  if (!doubt) return '.';
  const auto [record, column] = *doubt;
  const char mark = record->Cell(column).find('.') == std::string_view::npos ? ',' : '.';
  // A mark in every number is not for thousands, and nor is a point in plain CSV.
  if (!whole_numbers || (mark == '.' && separator == ',')) return mark;
  return record->Error(column,
                       "that is ambiguous, as the mark may be for decimals or for thousands: "
                       "write more decimals, or no thousands marks");
}

absl::StatusOr<Vec3> ReadVector(const Record& record, const std::array<Column, 3>& columns,
                                char mark, const char* meaning) {
  std::array<double, 3> values{};
  for (size_t axis = 0; axis < 3; ++axis) {
    if (!columns[axis]) continue;
    const std::optional<double> value = csv::ParseNumber(record.Cell(columns[axis]), mark);
    if (!value) return record.Error(columns[axis], "must be a number: ", meaning);
    values[axis] = *value;
  }
  return Vec3{values[0], values[1], values[2]};
}

absl::StatusOr<Sample> ReadSample(const Record& record, char mark) {
  const ShotLogHeader& header = *record.header;
  const absl::StatusOr<Vec3> position = ReadVector(record, header.position, mark, "the position");
  if (!position.ok()) return position.status();
  Sample sample{.record = record, .position = *position};
  // A time that is no number, such as a clock's, leaves the rows in the file's order.
  sample.order = csv::ParseNumber(record.Cell(header.tick ? header.tick : header.time), mark);
  if (header.tick && !sample.order) return record.Error(header.tick, "must be a number");
  for (size_t axis = 0; axis < 3; ++axis)
    sample.velocity[axis] = record.Cell(header.velocity[axis]);
  return sample;
}

// A shot is the rows with one name; an empty name continues the row above. With no names, a shot
// starts where the ticks start again, or else at each new launch velocity.
std::vector<std::vector<Sample>> GroupShots(std::span<const Sample> samples) {
  const auto new_velocity = [&](size_t i) {
    return samples[i].velocity != decltype(Sample::velocity){} &&
           samples[i].velocity != samples[i - 1].velocity;
  };
  size_t changes = 0;
  for (size_t i = 1; i < samples.size(); ++i) changes += new_velocity(i) ? 1 : 0;
  const bool launches_only = 2 * changes < samples.size();  // Not the velocity at each tick.

  std::vector<std::vector<Sample>> shots;
  std::map<std::string, size_t> named;
  size_t shot = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    const Column names = sample.record.header->shot;
    if (const std::string_view name = sample.record.Cell(names); !name.empty()) {
      shot = named.emplace(Lower(name), shots.size()).first->second;
    } else if (i > 0 && !names) {
      const Sample& last = samples[i - 1];
      const bool restarts = sample.order && last.order ? *sample.order < *last.order
                                                       : launches_only && new_velocity(i);
      if (restarts) shot = shots.size();
    }
    if (shot == shots.size()) shots.emplace_back();
    shots[shot].push_back(sample);
  }
  return shots;
}

// Sorts a shot's rows, and checks that none is missing.
absl::Status PutInOrder(std::vector<Sample>& samples) {
  if (!std::ranges::all_of(samples, [](const Sample& s) { return s.order.has_value(); })) return {};
  std::ranges::stable_sort(samples, {}, &Sample::order);
  for (size_t i = 1; i < samples.size(); ++i) {
    const Record& record = samples[i].record;
    const Sample& last = samples[i - 1];
    if (record.header->tick && *samples[i].order != *last.order + 1) {
      return record.Error(record.header->tick, "must be ", *last.order + 1, ", to follow line ",
                          last.record.row->line, ": record each tick of a shot once");
    }
  }
  const double start = *samples[0].order;
  if (samples.size() > 1 && std::abs(*samples[1].order - 2 * start) < 0.1 * start) {
    const Record& record = samples[0].record;
    return record.Error(record.header->tick ? record.header->tick : record.header->time,
                        "this row starts a shot, and it is ambiguous whether it is the launch or a "
                        "tick after it: start each shot at 0, under one name, with its position "
                        "before the first tick");
  }
  return {};
}

}  // namespace

absl::StatusOr<std::vector<TestShot>> ParseShotLog(std::string_view text) {
  const absl::StatusOr<Table> table = FindTable(text);
  if (!table.ok()) return table.status();
  std::deque<ShotLogHeader> headers;
  const absl::StatusOr<std::vector<Record>> records = ReadRecords(*table, headers);
  if (!records.ok()) return records.status();
  const absl::StatusOr<char> mark = FindDecimalMark(*records, table->separator);
  if (!mark.ok()) return mark.status();

  std::vector<Sample> samples;
  for (const Record& record : *records) {
    const absl::StatusOr<Sample> sample = ReadSample(record, *mark);
    if (!sample.ok()) return sample.status();
    samples.push_back(*sample);
  }
  std::vector<TestShot> shots;
  for (std::vector<Sample>& group : GroupShots(samples)) {
    if (absl::Status status = PutInOrder(group); !status.ok()) return status;
    const Record& first = group[0].record;
    const absl::StatusOr<Vec3> velocity = ReadVector(
        first, first.header->velocity, *mark, "a shot's first row gives its launch velocity");
    if (!velocity.ok()) return velocity.status();
    TestShot& shot = shots.emplace_back(TestShot{.launch_velocity = *velocity});
    for (const Sample& sample : group) shot.positions.push_back(sample.position);
  }
  return shots;
}

}  // namespace deadeye
