#include "core/src/collision/terrain.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

constexpr double kBottom = -kInfinity;

}  // namespace

struct Terrain::Query {
  const Bounds& box;
  double reach;
  Budget& budget;
  absl::FunctionRef<void(const Prism&)> visit;
};

inline int Terrain::Cells::Level() const {
  const auto span =
      static_cast<unsigned>(std::max(last_column - first_column, last_row - first_row));
  return span <= 1 ? 0 : static_cast<int>(std::bit_width(span - 1));
}

Terrain::Terrain(Vec3 origin, double cell_size, int columns, std::span<const double> heights)
    : origin_(origin),
      cell_size_(cell_size),
      cells_per_unit_(std::min(1 / cell_size, std::numeric_limits<double>::max())),
      heights_(heights),
      row_stride_(std::max(columns, 1)),
      column_stride_(columns > 1 ? 1 : 0),
      columns_(std::max(columns - 1, 1)),
      rows_(static_cast<int>(heights.size() / row_stride_) - 1) {
  if (columns <= 1) origin_.x -= cell_size / 2;
  // A block of two cells each way has three samples each way.
  layers_.push_back(Shrink(heights, static_cast<int>(row_stride_), 3));
  while (layers_.back().tops.size() > 1) {
    layers_.push_back(Shrink(layers_.back().tops, layers_.back().columns, 2));
  }
  bounds_ = {{origin_.x, kBottom, origin_.z},
             origin_ + Vec3{columns_ * cell_size, layers_.back().tops[0], rows_ * cell_size}};
}

Terrain::Layer Terrain::Shrink(std::span<const double> grid, int columns, int side) {
  const int rows = static_cast<int>(grid.size()) / columns;
  const auto squares = [&](int count) { return std::max(1, (count + 3 - side) / 2); };
  Layer layer{squares(columns)};
  layer.tops.resize(static_cast<size_t>(layer.columns) * squares(rows));
  double* top = layer.tops.data();
  for (int row = 0; row < 2 * squares(rows); row += 2) {
    const auto line = [&](int i) {
      return &grid[static_cast<size_t>(std::min(row + i, rows - 1)) * columns];
    };
    const std::array lines{line(0), line(1), line(side - 1)};
    const auto highest = [&](int column) {
      column = std::min(column, columns - 1);
      return std::max(std::max(lines[0][column], lines[1][column]), lines[2][column]);
    };
    for (int column = 0; column < 2 * layer.columns; column += 2) {
      *top++ = std::max(std::max(highest(column), highest(column + 1)), highest(column + side - 1));
    }
  }
  return layer;
}

inline double Terrain::Top(int level, int column, int row) const {
  if (level == 0) {
    return std::max(std::max(Height(column, row), Height(column + 1, row)),
                    std::max(Height(column, row + 1), Height(column + 1, row + 1)));
  }
  const Layer& layer = layers_[level - 1];
  return layer.tops[static_cast<size_t>(row) * layer.columns + column];
}

inline Terrain::Cells Terrain::CellsUnder(const Bounds& box, double reach) const {
  const auto cell = [&](double offset, int count) {
    return static_cast<int>(std::max(0.0, std::min(offset * cells_per_unit_, count - 1.0)));
  };
  const Vec3 low = box.low - origin_;
  const Vec3 high = box.high - origin_;
  return {cell(low.x - reach, columns_), cell(high.x + reach, columns_), cell(low.z - reach, rows_),
          cell(high.z + reach, rows_)};
}

bool Terrain::MayReach(const Bounds& box, double reach) const {
  if (box.low.y - reach > bounds_.high.y || box.low.x - reach > bounds_.high.x ||
      box.low.z - reach > bounds_.high.z || box.high.x + reach < bounds_.low.x ||
      box.high.z + reach < bounds_.low.z) {
    return false;
  }
  const Cells cells = CellsUnder(box, reach);
  const int level = std::max(1, cells.Level());
  const Layer& layer = layers_[level - 1];
  const auto top_of_row = [&](int row) {
    const double* tops = &layer.tops[static_cast<size_t>(row >> level) * layer.columns];
    return std::max(tops[cells.first_column >> level], tops[cells.last_column >> level]);
  };
  return origin_.y + std::max(top_of_row(cells.first_row), top_of_row(cells.last_row)) >=
         box.low.y - reach;
}

void Terrain::ForEachPrism(const Bounds& box, double reach, Budget& budget,
                           absl::FunctionRef<void(const Prism&)> visit) const {
  const Cells cells = CellsUnder(box, reach);
  Descend({box, reach, budget, visit}, cells.Level(), cells);
}

void Terrain::Descend(const Query& query, int level, const Cells& cells) const {
  for (int row = cells.first_row >> level; row <= cells.last_row >> level; ++row) {
    for (int column = cells.first_column >> level; column <= cells.last_column >> level; ++column) {
      if (!query.budget.Spend()) return;
      const Cells part{std::max(cells.first_column, column << level),
                       std::min(cells.last_column, ((column + 1) << level) - 1),
                       std::max(cells.first_row, row << level),
                       std::min(cells.last_row, ((row + 1) << level) - 1)};
      const Bounds block{
          origin_ + Vec3{part.first_column * cell_size_, kBottom, part.first_row * cell_size_},
          origin_ + Vec3{(part.last_column + 1) * cell_size_, Top(level, column, row),
                         (part.last_row + 1) * cell_size_}};
      if (!block.IsWithin(query.reach, query.box)) continue;
      if (level > 0) {
        Descend(query, level - 1, part);
        continue;
      }
      const double base = Height(column, row);
      const Vec3 corner{block.low.x, origin_.y + base, block.low.z};
      const double opposite = Height(column + 1, row + 1) - base;
      // Often the box is wholly on one side of the cell's diagonal.
      const Vec3 low = query.box.low - corner;
      const Vec3 high = query.box.high - corner;
      const double margin =
          1.5 * query.reach + 0x1p-48 * (std::abs(corner.x) + std::abs(corner.z) + cell_size_);
      if (low.z - high.x <= margin)
        query.visit({corner, cell_size_, Height(column + 1, row) - base, opposite, false});
      if (low.x - high.z <= margin)
        query.visit({corner, cell_size_, Height(column, row + 1) - base, opposite, true});
    }
  }
}

}  // namespace deadeye
