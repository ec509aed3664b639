#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/src/collision/bounds.h"
#include "core/src/collision/solid.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// A height field with columns along X, heights along Y and rows along Z, under a pyramid that holds
// the highest point of each square block of cells.
class Terrain {
 public:
  // `heights` must outlive it. One column is a profile, which is drawn out to both sides.
  Terrain(Vec3 origin, double cell_size, int columns, std::span<const double> heights);

  double cell_size() const { return cell_size_; }
  const Bounds& bounds() const { return bounds_; }

  // False only if no part is within `reach` of the box. It takes constant time.
  bool MayReach(const Bounds& box, double reach) const;

  // Visits at least each prism that is within `reach` of the box.
  void ForEachPrism(const Bounds& box, double reach, Budget& budget,
                    absl::FunctionRef<void(const Prism&)> visit) const;

 private:
  // A rectangle of cells, both ends included.
  struct Cells {
    int first_column;
    int last_column;
    int first_row;
    int last_row;

    // The lowest level at which it lies on at most two blocks each way.
    int Level() const;
  };
  // The highest points of blocks of 2^level cells each way.
  struct Layer {
    int columns;
    std::vector<double> tops;
  };
  struct Query;

  // The highest value in each square of a grid, `side` values wide, from every other row and
  // column.
  static Layer Shrink(std::span<const double> grid, int columns, int side);

  // Of a sample, above the origin.
  double Height(int column, int row) const {
    return heights_[static_cast<size_t>(row) * row_stride_ +
                    static_cast<size_t>(column) * column_stride_];
  }
  double Top(int level, int column, int row) const;
  Cells CellsUnder(const Bounds& box, double reach) const;
  void Descend(const Query& query, int level, const Cells& cells) const;

  Vec3 origin_;
  double cell_size_;
  double cells_per_unit_;
  std::span<const double> heights_;
  size_t row_stride_;
  size_t column_stride_;
  int columns_;  // Of cells, as are the rows.
  int rows_;
  std::vector<Layer> layers_;  // From level 1 up.
  Bounds bounds_;
};

}  // namespace deadeye
