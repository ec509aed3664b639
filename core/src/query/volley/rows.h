// A volley's columns: checking them, and reading one row as a single query.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "absl/status/status.h"
#include "core/src/math/validator.h"
#include "core/src/motion/course.h"
#include "core/src/query/volley/routes.h"
#include "deadeye/core/tactics/volley.h"

namespace deadeye {

// Checks what the rows share, and the lengths of the columns.
void ValidateVolley(const SceneData& scene, const VolleyQuery& query, Validator& check);

inline size_t RowCount(const VolleyQuery& query) {
  return query.target_positions.empty() ? query.path_indices.size()
                                        : query.target_positions.size() / 3;
}

// Where a row's vector starts in a column. One vector may stand for every row.
inline size_t VectorStart(Column column, size_t row) { return column.size() == 3 ? 0 : 3 * row; }

// Zero for a column that is left out.
inline Vec3 VectorAt(Column column, size_t row) {
  if (column.empty()) return {};
  const size_t at = VectorStart(column, row);
  return {column[at], column[at + 1], column[at + 2]};
}

// A column that was not asked for takes nothing.
inline void Put(std::vector<double>& column, size_t row, double value) {
  if (!column.empty()) column[row] = value;
}

inline void Put(std::vector<double>& column, size_t row, Vec3 value) {
  if (!column.empty()) std::ranges::copy(std::array{value.x, value.y, value.z}, &column[3 * row]);
}

struct VolleyRow {
  Projectile projectile;
  Shooter shooter;
  Course course{Vec3{}};
  std::array<int, 2> bodies{-1, -1};  // The shooter's obstacle and the target's.
};

// Sets the fields of `row` that have a column. It must start as the query's projectile and shooter.
absl::Status ReadRow(const SceneData& scene, const VolleyQuery& query,
                     std::span<const Route> routes, size_t index, VolleyRow& row);

}  // namespace deadeye
