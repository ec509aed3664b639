#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/src/collision/bounds.h"
#include "core/src/collision/box_tree.h"
#include "core/src/collision/shared_part.h"
#include "core/src/collision/solid.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

// A height field with columns along X, heights along Y and rows along Z, under a pyramid that holds
// the highest point of each square block of cells. The pyramid is cut into a tree of tiles, so that
// a patched copy shares all but the tiles under the patch and those above them.
class Terrain final : public SharedPart {
 public:
  // A rectangle of samples, row after row.
  struct Patch {
    int row = 0;
    int column = 0;
    int columns = 0;
    std::span<const double> heights;
  };
  // At the share s, a point is within `pad` of start + s chord, raised by s (1 - s) bow.
  struct Arc {
    Vec3 start;
    Vec3 chord;
    double bow = 0;
    Vec3 pad;
  };
  // Gets a prism and the part of an arc that is near it. Returns the last share still of interest.
  using VisitAlong = absl::FunctionRef<double(const Prism&, Shares)>;
  using Digest = std::array<char, 32>;
  using Hash = absl::FunctionRef<Digest(std::string_view)>;

  // One column is a profile, which is drawn out to both sides.
  Terrain(Vec3 origin, double cell_size, int columns, std::span<const double> heights);

  // The patch must lie within the samples.
  Terrain Patched(const Patch& patch) const;

  int sample_columns() const { return profile_ ? 1 : columns_ + 1; }
  int sample_rows() const { return rows_ + 1; }
  double cell_size() const { return cell_size_; }
  const Bounds& bounds() const { return bounds_; }  // With no bottom.
  double lowest() const { return origin_.y + root_->lowest; }

  // False only if no part is within `reach` of the box. It takes constant time.
  bool MayReach(const Bounds& box, double reach) const;

  // The corners of the triangle that is over or under a point, or of one at the nearest border.
  std::array<Vec3, 3> TriangleAt(Vec3 point) const;

  // Visits at least each prism that is within `reach` of the box.
  void ForEachPrism(const Bounds& box, double reach, Budget& budget,
                    absl::FunctionRef<void(const Prism&)> visit) const;

  // The same for an arc, from its start on.
  void ForEachPrism(const Arc& arc, double reach, Budget& budget, VisitAlong visit) const;

  // Of the heights. Each tile remembers its own, so the first call on a new or patched terrain must
  // come before any other thread's, and every call must give the same `hash`.
  Digest DigestOfHeights(Hash hash) const { return DigestOf(*root_, hash); }

  size_t bytes() const { return own_bytes() + root_->total_bytes; }
  size_t own_bytes() const override { return sizeof(*this) + BytesOf(layers_); }
  void ForEachPart(Visit visit) const override { visit(*root_); }

 private:
  static constexpr int kTileLevels = 5;    // A tile has 2^5 cells each way,
  static constexpr int kBranchLevels = 3;  // and a branch 2^3 children.
  static constexpr int kFan = 1 << kBranchLevels;

  // A plane over a block, which on a hillside is far closer than its highest point.
  struct Roof {
    double height = 0;  // At the block's first sample.
    float per_column = 0;
    float per_row = 0;
  };
  static constexpr int kFirstRoofLevel = 2;

  struct Node final : SharedPart {
    std::vector<double> values;  // Its layers of the pyramid; in a tile, the samples are layer 0.
    std::vector<std::shared_ptr<const Node>> children;  // Row after row; null beyond the field.
    std::vector<Roof> roofs;  // In a tile, in the order of the layers that have them.
    double lowest = kInfinity;
    size_t total_bytes = 0;
    mutable std::optional<Digest> digest;

    size_t own_bytes() const override;
    void ForEachPart(Visit visit) const override;
  };
  // Where a node keeps the highest points of blocks of 2^level cells each way.
  struct Layer {
    int node_level;
    int start;
    int columns;
    int rows;
  };
  // A rectangle of cells, both ends included.
  struct Cells {
    int first_column;
    int last_column;
    int first_row;
    int last_row;

    // The lowest level at which it lies on at most two blocks each way.
    int Level() const;
  };
  struct Query;
  class ArcSearch;

  void Apply(const Patch& patch);
  // The node of 2^level cells from (column, row), with the patch. `old` is null for a new field.
  std::shared_ptr<const Node> Build(const std::shared_ptr<const Node>& old, int level, int column,
                                    int row, const Patch& patch) const;
  void FillTile(Node& tile, int column, int row, const Patch& patch) const;
  void FitRoofs(Node& tile) const;
  void Shrink(const double* grid, int columns, int rows, int side, int level, Node& node) const;
  static Digest DigestOf(const Node& node, Hash hash);

  // The node that has a block, and the block's place in its values.
  std::pair<const Node*, int> Find(int level, int column, int row) const;
  // The value of a block, or at level 0 the first sample of a cell, counted in that level's own.
  const double* At(int level, int column, int row) const;
  Cells CellsUnder(const Bounds& box, double reach) const;
  void Descend(const Query& query, int level, const Cells& cells) const;
  void VisitCell(const Query& query, int column, int row) const;

  Vec3 origin_;
  double cell_size_;
  double cells_per_unit_;
  bool profile_;
  int columns_;  // Of cells, as are the rows.
  int rows_;
  int root_level_ = kTileLevels;
  std::vector<Layer> layers_;  // By level.
  std::shared_ptr<const Node> root_;
  Bounds bounds_;
};

}  // namespace deadeye
