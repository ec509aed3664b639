#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/src/collision/bounds.h"
#include "core/src/collision/box_tree.h"
#include "core/src/collision/triangle.h"

namespace deadeye {

// The triangles of any number of obstacles under one tree, so that a level that was exported in
// many overlapping pieces is as quick as one in a single piece.
class TriangleMesh {
 public:
  struct Face {
    std::array<int32_t, 3> corners;
    int32_t obstacle;
  };
  struct Parts {
    std::vector<Vec3> vertices;
    std::vector<Face> faces;

    // Adds another's, with `first` added to the numbers of their obstacles.
    void Append(const Parts& other, int first);
  };

  TriangleMesh() = default;
  explicit TriangleMesh(Parts parts);

  // The tree's items are the faces.
  const BoxTree& tree() const { return tree_; }
  const Parts& parts() const { return parts_; }
  const Bounds& bounds() const { return bounds_; }
  int obstacle(int face) const { return parts_.faces[face].obstacle; }
  Corners corners(int face) const {
    const auto [a, b, c] = parts_.faces[face].corners;
    return {parts_.vertices[a], parts_.vertices[b], parts_.vertices[c]};
  }
  size_t bytes() const { return BytesOf(parts_.vertices) + BytesOf(parts_.faces) + tree_.bytes(); }

 private:
  Parts parts_;
  Bounds bounds_ = Bounds::Empty();
  BoxTree tree_;
};

inline Bounds BoundsOf(const Corners& corners) {
  const auto& [a, b, c] = corners;
  return {Min(Min(a, b), c), Max(Max(a, b), c)};
}

}  // namespace deadeye
