// Which column of a shot log holds what.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/csv.h"

namespace deadeye {

struct ShotLogHeader {
  using Column = std::optional<size_t>;

  // Whether the row names two axes of a position.
  static bool Matches(const csv::Row& row);
  // Whether the row holds only units, such as "m" and "m/s".
  static bool IsUnitsRow(const csv::Row& row);
  static absl::StatusOr<ShotLogHeader> Read(const csv::Row& row);

  std::vector<std::string> names;
  Column shot;
  Column tick;
  Column time;
  std::array<Column, 3> position;
  std::array<Column, 3> velocity;  // On the same axes as the position.
};

}  // namespace deadeye
