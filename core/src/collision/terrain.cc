#include "core/src/collision/terrain.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// Also the height of a sample beyond the field, in a tile at its edge.
constexpr double kBottom = -kInfinity;

}  // namespace

struct Terrain::Query {
  const Bounds& box;
  double reach;
  Budget& budget;
  absl::FunctionRef<void(const Prism&)> visit;
};

size_t Terrain::Node::own_bytes() const {
  return sizeof(*this) + BytesOf(values) + BytesOf(children) + BytesOf(roofs);
}

void Terrain::Node::ForEachPart(Visit visit) const {
  for (const auto& child : children) {
    if (child) visit(*child);
  }
}

inline int Terrain::Cells::Level() const {
  const auto span =
      static_cast<unsigned>(std::max(last_column - first_column, last_row - first_row));
  return span <= 1 ? 0 : static_cast<int>(std::bit_width(span - 1));
}

Terrain::Terrain(Vec3 origin, double cell_size, int columns, std::span<const double> heights)
    : origin_(origin),
      cell_size_(cell_size),
      cells_per_unit_(std::min(1 / cell_size, std::numeric_limits<double>::max())),
      profile_(columns <= 1),
      columns_(std::max(columns - 1, 1)),
      rows_(static_cast<int>(heights.size() / std::max(columns, 1)) - 1) {
  if (profile_) origin_.x -= cell_size / 2;
  while (int64_t{1} << root_level_ < std::max(columns_, rows_)) root_level_ += kBranchLevels;
  for (int level = 0, node_level = kTileLevels, start = 0; level <= root_level_; ++level) {
    if (level > node_level) {
      node_level += kBranchLevels;
      start = 0;
    }
    const auto blocks = [&](int cells) {
      return std::min(1 << (node_level - level), ((cells - 1) >> level) + 1) + (level == 0 ? 1 : 0);
    };
    layers_.push_back({node_level, start, blocks(columns_), blocks(rows_)});
    start += blocks(columns_) * blocks(rows_);
  }
  Apply({.columns = sample_columns(), .heights = heights});
}

Terrain Terrain::Patched(const Patch& patch) const {
  Terrain patched = *this;
  patched.Apply(patch);
  return patched;
}

void Terrain::Apply(const Patch& patch) {
  root_ = Build(root_, root_level_, 0, 0, patch);
  bounds_ = {{origin_.x, kBottom, origin_.z},
             origin_ + Vec3{columns_ * cell_size_, root_->values.back(), rows_ * cell_size_}};
}

std::shared_ptr<const Terrain::Node> Terrain::Build(const std::shared_ptr<const Node>& old,
                                                    int level, int column, int row,
                                                    const Patch& patch) const {
  // Neighbours both hold the samples along the line between them.
  const int64_t side = int64_t{1} << level;
  if (column >= columns_ || row >= rows_ || patch.column > column + side ||
      patch.column + patch.columns <= column || patch.row > row + side ||
      patch.row + std::ssize(patch.heights) / patch.columns <= row) {
    return old;
  }
  auto node = old ? std::make_shared<Node>(*old) : std::make_shared<Node>();
  node->values.resize(layers_[level].start + 1, kBottom);
  node->digest.reset();
  node->lowest = kInfinity;
  node->total_bytes = 0;
  int shrunk = 1;
  if (level == kTileLevels) {
    FillTile(*node, column, row, patch);
    FitRoofs(*node);
    // A block of two cells each way has three samples each way.
    Shrink(node->values.data(), layers_[0].columns, layers_[0].rows, 3, shrunk, *node);
  } else {
    const int child_level = level - kBranchLevels;
    std::array<double, size_t{kFan} * kFan> tops;
    node->children.resize(tops.size());
    for (int i = 0; i < kFan * kFan; ++i) {
      auto& child = node->children[i];
      child = Build(child, child_level, column + (i % kFan << child_level),
                    row + (i / kFan << child_level), patch);
      tops[i] = child ? child->values.back() : kBottom;
      if (!child) continue;
      node->lowest = std::min(node->lowest, child->lowest);
      node->total_bytes += child->total_bytes;
    }
    shrunk = child_level + 1;
    Shrink(tops.data(), kFan, kFan, 2, shrunk, *node);
  }
  for (; shrunk < level; ++shrunk) {
    const Layer& below = layers_[shrunk];
    Shrink(&node->values[below.start], below.columns, below.rows, 2, shrunk + 1, *node);
  }
  node->total_bytes += node->own_bytes();
  return node;
}

void Terrain::FillTile(Node& tile, int column, int row, const Patch& patch) const {
  const Layer& samples = layers_[0];
  const int patch_rows = static_cast<int>(patch.heights.size()) / patch.columns;
  const int first = std::max(0, patch.column - column);
  const int end = profile_ ? 2 : std::min(samples.columns, patch.column + patch.columns - column);
  for (int r = std::max(0, patch.row - row);
       r < std::min(samples.rows, patch.row + patch_rows - row); ++r) {
    const double* line = &patch.heights[static_cast<size_t>(row + r - patch.row) * patch.columns];
    for (int c = first; c < end; ++c) {
      tile.values[r * samples.columns + c] = line[profile_ ? 0 : column + c - patch.column] + 0.0;
    }
  }
  double lowest = kInfinity;
  for (const double height : std::span(tile.values).first(layers_[1].start)) {
    lowest = std::min(lowest, height == kBottom ? kInfinity : height);
  }
  tile.lowest = lowest;
}

// Each roof has the mean slopes of its block's sides, and is raised to clear every sample.
void Terrain::FitRoofs(Node& tile) const {
  const Layer& samples = layers_[0];
  tile.roofs.clear();
  tile.roofs.reserve(tile.values.size() - layers_[kFirstRoofLevel].start);
  for (int level = kFirstRoofLevel; level <= kTileLevels; ++level) {
    const Layer& layer = layers_[level];
    for (int block = 0; block < layer.columns * layer.rows; ++block) {
      const int column = block % layer.columns << level;
      const int row = block / layer.columns << level;
      const int width = std::min(1 << level, samples.columns - 1 - column);
      const int depth = std::min(1 << level, samples.rows - 1 - row);
      const auto at = [&](int c, int r) {
        return tile.values[(row + r) * samples.columns + column + c];
      };
      Roof roof{kBottom};
      if (at(width, depth) > kBottom) {
        const double diagonal = at(width, depth) - at(0, 0);
        const double across = at(width, 0) - at(0, depth);
        roof.per_column = static_cast<float>((diagonal + across) / (2 * width));
        roof.per_row = static_cast<float>((diagonal - across) / (2 * depth));
      }
      for (int r = 0; r <= depth; ++r) {
        double highest = kBottom;
        for (int c = 0; c <= width; ++c)
          highest = std::max(highest, at(c, r) - double{roof.per_column} * c);
        roof.height = std::max(roof.height, highest - double{roof.per_row} * r);
      }
      tile.roofs.push_back(roof);
    }
  }
}

// Fills a layer with the highest value in each square of a grid, `side` values wide, from every
// other row and column.
void Terrain::Shrink(const double* grid, int columns, int rows, int side, int level,
                     Node& node) const {
  const Layer& layer = layers_[level];
  double* top = &node.values[layer.start];
  for (int row = 0; row < 2 * layer.rows; row += 2) {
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
}

Terrain::Digest Terrain::DigestOf(const Node& node, Hash hash) {
  if (node.digest) return *node.digest;
  std::string content(reinterpret_cast<const char*>(node.values.data()),
                      node.values.size() * sizeof(double));
  for (const auto& child : node.children) {
    if (child) content.append(DigestOf(*child, hash).data(), sizeof(Digest));
  }
  return node.digest.emplace(hash(content));
}

inline std::pair<const Terrain::Node*, int> Terrain::Find(int level, int column, int row) const {
  const Layer& layer = layers_[level];
  const Node* node = root_.get();
  for (int above = root_level_; above > layer.node_level; above -= kBranchLevels) {
    const int shift = above - kBranchLevels - level;
    node =
        node->children[(row >> shift & (kFan - 1)) * kFan + (column >> shift & (kFan - 1))].get();
  }
  const int mask = (1 << (layer.node_level - level)) - 1;
  return {node, layer.start + (row & mask) * layer.columns + (column & mask)};
}

inline const double* Terrain::At(int level, int column, int row) const {
  const auto [node, place] = Find(level, column, row);
  return &node->values[place];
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
  const auto top_of_row = [&](int row) {
    return std::max(*At(level, cells.first_column >> level, row >> level),
                    *At(level, cells.last_column >> level, row >> level));
  };
  return origin_.y + std::max(top_of_row(cells.first_row), top_of_row(cells.last_row)) >=
         box.low.y - reach;
}

std::array<Vec3, 3> Terrain::TriangleAt(Vec3 point) const {
  const Cells cell = CellsUnder({point, point}, 0);
  const double* samples = At(0, cell.first_column, cell.first_row);
  const auto corner = [&](int column, int row) {
    return origin_ + Vec3{(cell.first_column + column) * cell_size_,
                          samples[row * layers_[0].columns + column],
                          (cell.first_row + row) * cell_size_};
  };
  const Vec3 first = corner(0, 0);
  return {first, point.z - first.z > point.x - first.x ? corner(0, 1) : corner(1, 0), corner(1, 1)};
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
      if (level == 0) {
        VisitCell(query, column, row);
        continue;
      }
      const Cells part{std::max(cells.first_column, column << level),
                       std::min(cells.last_column, ((column + 1) << level) - 1),
                       std::max(cells.first_row, row << level),
                       std::min(cells.last_row, ((row + 1) << level) - 1)};
      const Bounds block{
          origin_ + Vec3{part.first_column * cell_size_, kBottom, part.first_row * cell_size_},
          origin_ + Vec3{(part.last_column + 1) * cell_size_, *At(level, column, row),
                         (part.last_row + 1) * cell_size_}};
      if (block.IsWithin(query.reach, query.box)) Descend(query, level - 1, part);
    }
  }
}

inline void Terrain::VisitCell(const Query& query, int column, int row) const {
  const double* near = At(0, column, row);
  const double* far = near + layers_[0].columns;
  const double top = std::max(std::max(near[0], near[1]), std::max(far[0], far[1]));
  const Bounds cell{origin_ + Vec3{column * cell_size_, kBottom, row * cell_size_},
                    origin_ + Vec3{(column + 1) * cell_size_, top, (row + 1) * cell_size_}};
  if (!cell.IsWithin(query.reach, query.box)) return;
  const double base = near[0];
  const Vec3 corner{cell.low.x, origin_.y + base, cell.low.z};
  // Often the box is wholly on one side of the cell's diagonal.
  const Vec3 low = query.box.low - corner;
  const Vec3 high = query.box.high - corner;
  const double margin =
      1.5 * query.reach + 0x1p-48 * (std::abs(corner.x) + std::abs(corner.z) + cell_size_);
  if (low.z - high.x <= margin) {
    query.visit({corner, cell_size_, near[1] - base, far[1] - base, false});
  }
  if (low.x - high.z <= margin) {
    query.visit({corner, cell_size_, far[0] - base, far[1] - base, true});
  }
}

// Goes down the pyramid with the part of the arc that is over each block, the nearer blocks first.
class Terrain::ArcSearch {
 public:
  ArcSearch(const Terrain& terrain, const Arc& arc, double reach, Budget& budget, VisitAlong visit)
      : terrain_(terrain),
        start_(arc.start - terrain.origin_),
        chord_(arc.chord),
        bow_(arc.bow),
        girth_(arc.pad + Vec3{reach, reach, reach} +
               (Abs(terrain.origin_) + Abs(start_) + Vec3{1, 0, 1} * terrain.cell_size_) *
                   kGapRounding),
        along_columns_(start_.x, chord_.x, girth_.x),
        along_rows_(start_.z, chord_.z, girth_.z),
        budget_(budget),
        visit_(visit) {}

  void Run() {
    Shares shares = along_columns_.Cut(0, {})[1];
    shares = along_rows_.Cut(0, shares)[1];
    shares = along_columns_.Cut(terrain_.columns_ * terrain_.cell_size_, shares)[0];
    shares = along_rows_.Cut(terrain_.rows_ * terrain_.cell_size_, shares)[0];
    if (shares.empty()) return;
    const Vec3 from = terrain_.origin_ + start_ + chord_ * shares.from;
    const Vec3 to = terrain_.origin_ + start_ + chord_ * shares.to;
    const Cells cells = terrain_.CellsUnder(Bounds{Min(from, to), Max(from, to)}.Grown(girth_), 0);
    const int level = cells.Level();
    SearchFour(level, cells.first_column >> level, cells.first_row >> level, shares);
  }

 private:
  class Axis {
   public:
    Axis(double start, double chord, double girth)
        : start_(start),
          girth_(girth),
          backward_(chord < 0),
          inverse_(1 /
                   std::copysign(std::max(std::abs(chord), 0x1p-1010), backward_ ? -1.0 : 1.0)) {}

    int nearer() const { return backward_ ? 1 : 0; }
    // The parts that reach the low and the high side of a line.
    std::array<Shares, 2> Cut(double line, Shares shares) const {
      const double low = (line + girth_ - start_) * inverse_;
      const double high = (line - girth_ - start_) * inverse_;
      if (backward_)
        return {
            {{std::max(shares.from, low), shares.to}, {shares.from, std::min(shares.to, high)}}};
      return {{{shares.from, std::min(shares.to, low)}, {std::max(shares.from, high), shares.to}}};
    }

   private:
    double start_;
    double girth_;
    bool backward_;
    double inverse_;
  };

  bool Clears(double height, double per_column, double per_row, Vec3 corner, Shares shares) const {
    const Vec3 upward{-per_column * terrain_.cells_per_unit_, 1,
                      -per_row * terrain_.cells_per_unit_};
    const double first = Dot(start_ - corner, upward) - height;
    const double rate = Dot(chord_, upward) + bow_;
    const auto gap = [&](double s) { return first + s * (rate - bow_ * s); };
    const double span = shares.to - shares.from;
    const double least =
        std::min(gap(shares.from), gap(shares.to)) + std::min(bow_, 0.0) * span * span / 4;
    return least >
           Dot(girth_ + corner * kGapRounding, Abs(upward)) + std::abs(height) * kGapRounding;
  }

  void Search(int level, int column, int row, Shares shares) {
    if (shares.from > last_ || !budget_.Spend()) return;
    const double cell = terrain_.cell_size_;
    const Vec3 corner{(column << level) * cell, 0, (row << level) * cell};
    const auto [node, place] = terrain_.Find(level, column, row);
    if (level == 0) return SearchCell(&node->values[place], corner, shares);
    const Roof roof = level >= kFirstRoofLevel && level <= kTileLevels
                          ? node->roofs[place - terrain_.layers_[kFirstRoofLevel].start]
                          : Roof{node->values[place]};
    if (Clears(roof.height, roof.per_column, roof.per_row, corner, shares)) return;
    SearchFour(level - 1, 2 * column, 2 * row, shares);
  }

  // The square of four blocks that starts at this one.
  void SearchFour(int level, int column, int row, Shares shares) {
    const auto line = [&](int block) { return static_cast<double>(int64_t{block} << level); };
    const double cell = terrain_.cell_size_;
    const std::array columns = along_columns_.Cut(line(column + 1) * cell, shares);
    for (const int c : {along_columns_.nearer(), 1 - along_columns_.nearer()}) {
      if (columns[c].empty() || line(column + c) >= terrain_.columns_) continue;
      const std::array rows = along_rows_.Cut(line(row + 1) * cell, columns[c]);
      for (const int r : {along_rows_.nearer(), 1 - along_rows_.nearer()}) {
        if (rows[r].empty() || line(row + r) >= terrain_.rows_) continue;
        Search(level, column + c, row + r, rows[r]);
      }
    }
  }

  void SearchCell(const double* near, Vec3 corner, Shares shares) {
    const double* far = near + terrain_.layers_[0].columns;
    const double base = near[0];
    const auto visit = [&](double next, bool mirrored) {
      const Vec3 origin = terrain_.origin_ + corner + Vec3{0, base, 0};
      last_ = visit_({origin, terrain_.cell_size_, next - base, far[1] - base, mirrored}, shares);
    };
    if (!Clears(base, near[1] - base, far[1] - near[1], corner, shares)) visit(near[1], false);
    if (!Clears(base, far[1] - far[0], far[0] - base, corner, shares)) visit(far[0], true);
  }

  const Terrain& terrain_;
  Vec3 start_;  // From the terrain's origin.
  Vec3 chord_;
  double bow_;
  Vec3 girth_;
  Axis along_columns_;
  Axis along_rows_;
  Budget& budget_;
  VisitAlong visit_;
  double last_ = 1;
};

void Terrain::ForEachPrism(const Arc& arc, double reach, Budget& budget, VisitAlong visit) const {
  ArcSearch(*this, arc, reach, budget, visit).Run();
}

}  // namespace deadeye
