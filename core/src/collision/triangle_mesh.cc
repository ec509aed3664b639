#include "core/src/collision/triangle_mesh.h"

#include <utility>

namespace deadeye {
namespace {

// The two halves of a quad have one box.
constexpr int kFacesInLeaf = 2;

}  // namespace

void TriangleMesh::Parts::Append(const Parts& other, int first) {
  const auto start = static_cast<int32_t>(vertices.size());
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const auto& [corners, obstacle] : other.faces) {
    faces.push_back(
        {{corners[0] + start, corners[1] + start, corners[2] + start}, obstacle + first});
  }
}

TriangleMesh::TriangleMesh(Parts parts) : parts_(std::move(parts)) {
  parts_.vertices.shrink_to_fit();
  BoxTree::Items items;
  items.reserve(parts_.faces.size());
  for (int face = 0; face < std::ssize(parts_.faces); ++face) {
    const Bounds bounds = BoundsOf(corners(face));
    bounds_ = bounds_.With(bounds);
    items.emplace_back(bounds, face);
  }
  tree_ = BoxTree(items, kFacesInLeaf);
  std::vector<Face> in_order;
  in_order.reserve(items.size());
  for (const BoxTree::Item& item : items) in_order.push_back(parts_.faces[item.id]);
  parts_.faces = std::move(in_order);
}

}  // namespace deadeye
