#include "core/src/collision/hull.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/numeric/int128.h"
#include "core/src/collision/triangle.h"
#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// Differences of coordinates then have 41 bits, and the volume of three fits in 127.
constexpr int kGridBits = 40;

using Exact = std::array<absl::int128, 3>;

Exact ExactOf(Vec3 whole) {
  return {static_cast<int64_t>(whole.x), static_cast<int64_t>(whole.y),
          static_cast<int64_t>(whole.z)};
}

// Quickhull on points with whole coordinates, in exact arithmetic.
class Quickhull {
 public:
  struct Face {
    std::array<int, 3> corners;  // Anticlockwise from outside.
    Exact normal;
    std::vector<int> outside;     // Points that are yet to be taken in.
    std::array<int, 3> across{};  // The face beyond the edge from each corner to the next.
    bool buried = false;

    Vec3 RoundedNormal() const {
      return {static_cast<double>(normal[0]), static_cast<double>(normal[1]),
              static_cast<double>(normal[2])};
    }
  };

  explicit Quickhull(std::vector<Vec3> points) : points_(std::move(points)) {
    std::vector<int> all(points_.size());
    for (int i = 0; i < std::ssize(all); ++i) all[i] = i;
    const int b = Farthest([&](int i) { return Distance(points_[i], points_[0]); });
    const int c = Farthest([&](int i) { return Norm(FaceOf(0, b, i).RoundedNormal()); });
    const Face base = FaceOf(0, b, c);
    const int d = Farthest([&](int i) { return std::abs(static_cast<double>(Height(base, i))); });
    const auto [left, right] = Height(base, d) < 0 ? std::pair{b, c} : std::pair{c, b};
    fresh_face_from_.resize(points_.size());
    faces_.push_back(FaceOf(0, left, right));
    AddCone({{left, 0, 0}, {right, left, 0}, {0, right, 0}}, d);
    Assign(all, 0);
    for (int face = 0; face < std::ssize(faces_); ++face) {
      if (!faces_[face].outside.empty()) TakeFarthestPoint(face);
    }
  }

  const std::vector<Vec3>& points() const { return points_; }
  const std::vector<Face>& faces() const { return faces_; }

 private:
  // An edge of a hole in the hull, and the face that stays beyond it.
  struct RimEdge {
    int from;
    int to;
    int beyond;
  };

  // The point with the greatest measure. If all have none, a new one that is a step off the first.
  template <typename Measure>
  int Farthest(const Measure& measure) {
    std::pair<double, int> best{0, 0};
    for (int i = 0; i < std::ssize(points_); ++i) best = std::max(best, {measure(i), i});
    if (best.first > 0) return best.second;
    const int added = static_cast<int>(points_.size());
    points_.emplace_back();
    for (const Vec3 step : {Vec3{0, -1, 0}, Vec3{1, 0, 0}, Vec3{0, 0, 1}}) {
      points_[added] = points_[0] + step;
      if (measure(added) > 0) break;
    }
    return added;
  }

  Face FaceOf(int a, int b, int c) const {
    const Exact u = ExactOf(points_[b] - points_[a]);
    const Exact v = ExactOf(points_[c] - points_[a]);
    return {{a, b, c},
            {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]}};
  }

  absl::int128 Height(const Face& face, int point) const {
    const Exact offset = ExactOf(points_[point] - points_[face.corners[0]]);
    return face.normal[0] * offset[0] + face.normal[1] * offset[1] + face.normal[2] * offset[2];
  }

  void AddCone(const std::vector<RimEdge>& rim, int tip) {
    for (const auto& [from, to, beyond] : rim) {
      const int fresh = fresh_face_from_[from] = static_cast<int>(faces_.size());
      faces_.emplace_back(FaceOf(from, to, tip)).across[0] = beyond;
      Face& old = faces_[beyond];
      old.across[std::ranges::find(old.corners, to) - old.corners.begin()] = fresh;
    }
    for (const RimEdge& edge : rim) {
      const int one = fresh_face_from_[edge.from];
      const int next = fresh_face_from_[edge.to];
      faces_[one].across[1] = next;
      faces_[next].across[2] = one;
    }
  }

  // Gives each point to a face, from `first` on, that it is outside.
  void Assign(std::span<const int> points, size_t first) {
    for (const int point : points) {
      const std::span<Face> fresh = std::span(faces_).subspan(first);
      const auto face =
          std::ranges::find_if(fresh, [&](const Face& one) { return Height(one, point) > 0; });
      if (face != fresh.end()) face->outside.push_back(point);
    }
  }

  // Replaces the faces that the point sees by a cone from their rim.
  void TakeFarthestPoint(int start) {
    const int tip = std::ranges::max(faces_[start].outside, {},
                                     [&](int point) { return Height(faces_[start], point); });
    std::vector<int> seen{start};
    std::vector<int> orphans;
    std::vector<RimEdge> rim;
    faces_[start].buried = true;
    for (size_t i = 0; i < seen.size(); ++i) {
      Face& face = faces_[seen[i]];
      orphans.insert(orphans.end(), face.outside.begin(), face.outside.end());
      face.outside = std::vector<int>();
      for (int k = 0; k < 3; ++k) {
        const int next = face.across[k];
        if (faces_[next].buried) continue;
        if (Height(faces_[next], tip) > 0) {
          faces_[next].buried = true;
          seen.push_back(next);
        } else {
          rim.push_back({face.corners[k], face.corners[(k + 1) % 3], next});
        }
      }
    }
    const size_t first = faces_.size();
    AddCone(rim, tip);
    Assign(orphans, first);
  }

  std::vector<Vec3> points_;
  std::vector<Face> faces_;
  std::vector<int> fresh_face_from_;  // By a point of the last rim: the face on the edge from it.
};

}  // namespace

Hull::Hull(std::span<const Vec3> points) : origin(points[0]), bounds_(Bounds::Empty()) {
  for (const Vec3 point : points) bounds_ = bounds_.With({point, point});
  // A power of two, so that round numbers stay as they are.
  const double step =
      std::ldexp(1.0, std::ilogb(std::max(bounds_.longest(), 1e-100)) + 1 - kGridBits);
  bounds_ = bounds_.Grown(Vec3{2, 2, 2} * step + Abs(origin) * 0x1p-48);
  std::vector<Vec3> grid;
  grid.reserve(points.size());
  for (const Vec3 point : points) {
    const Vec3 steps = (point - origin) / step;
    grid.push_back({std::round(steps.x), std::round(steps.y), std::round(steps.z)});
  }

  const Quickhull hull(std::move(grid));
  std::vector<int> places(hull.points().size(), -1);
  for (const Quickhull::Face& face : hull.faces()) {
    if (face.buried) continue;
    std::array<int, 3> corners = face.corners;
    for (int& corner : corners) {
      if (places[corner] < 0) {
        places[corner] = static_cast<int>(vertices_.size());
        vertices_.push_back(hull.points()[corner] * step);
      }
      corner = places[corner];
    }
    const Vec3 normal = UnitOr(face.RoundedNormal(), {});
    faces_.push_back({normal, Dot(normal, vertices_[corners[0]]), corners});
  }
}

Gap Hull::GapTo(Vec3 point) const {
  const Vec3 local = point - origin;
  const auto height = [&](const Face& face) { return Dot(local, face.normal) - face.offset; };
  const auto gap_to = [&](const Face& face) {
    const auto [a, b, c] = face.corners;
    const Gap gap = Triangle({vertices_[a], vertices_[b], vertices_[c]}).GapTo(local);
    return gap.sharp ? gap : Gap{height(face), face.normal};
  };
  const Face& highest = *std::ranges::max_element(faces_, {}, height);
  if (height(highest) <= 0) return {height(highest), highest.normal};
  Gap nearest = gap_to(highest);
  for (const Face& face : faces_) {
    if (!nearest.sharp) break;
    if (height(face) <= 0) continue;
    const Gap gap = gap_to(face);
    // Of two points that are nearly as close, the true one has the hull farthest behind its plane.
    // That tells them apart to rounding, where their distances would only to its root.
    const auto ahead = [&](const Gap& one) {
      double most = -kInfinity;
      for (const Vec3 vertex : vertices_) most = std::max(most, Dot(vertex - local, one.normal));
      return most;
    };
    const bool tied = std::abs(gap.distance - nearest.distance) <= kGapRounding * Norm(local);
    if (!gap.sharp || (tied ? ahead(gap) < ahead(nearest) : gap.distance < nearest.distance)) {
      nearest = gap;
    }
  }
  return nearest;
}

}  // namespace deadeye
