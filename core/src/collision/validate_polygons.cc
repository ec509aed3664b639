#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/src/collision/walkable_area.h"

namespace deadeye {
namespace {

// A ring's corner, seen from above.
struct Corner {
  std::pair<double, double> place;
  size_t index;  // In the caller's list.
};

// 1 if `c` is to the left of the line from `a` to `b`, -1 to its right, and 0 on it.
int Side(const Corner& a, const Corner& b, const Corner& c) {
  const double left = (b.place.first - a.place.first) * (c.place.second - a.place.second);
  const double right = (b.place.second - a.place.second) * (c.place.first - a.place.first);
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

// Shamos and Hoey's sweep: two edges that meet are neighbours on the sweep line before they do.
// Edge i runs from corner i to the next.
class CrossingFinder {
 public:
  using Pair = std::optional<std::pair<size_t, size_t>>;

  explicit CrossingFinder(std::span<const Corner> corners) : corners_(corners) {}

  Pair Find() const {
    std::vector<size_t> order(corners_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto place = [&](size_t corner) { return corners_[corner].place; };
    std::ranges::sort(order, {}, place);
    if (const auto twin = std::ranges::adjacent_find(order, {}, place); twin != order.end()) {
      return std::pair{twin[0], twin[1]};
    }

    const auto below = [&](size_t a, size_t b) { return IsBelow(a, b); };
    std::multiset<size_t, decltype(below)> line(below);
    using Slot = decltype(line.begin());
    std::vector<Slot> slots(corners_.size());
    Pair found;
    const auto check_gap_before = [&](Slot upper) {
      if (upper != line.begin() && upper != line.end() && Meet(*std::prev(upper), *upper)) {
        found = {*std::prev(upper), *upper};
      }
    };
    for (const size_t corner : order) {
      const auto edges = {corner, (corner == 0 ? corners_.size() : corner) - 1};
      for (const size_t edge : edges) {
        if (&Last(edge) == &corners_[corner]) check_gap_before(line.erase(slots[edge]));
      }
      for (const size_t edge : edges) {
        if (&First(edge) != &corners_[corner]) continue;
        slots[edge] = line.insert(edge);
        check_gap_before(slots[edge]);
        check_gap_before(std::next(slots[edge]));
      }
      if (found) break;
    }
    return found;
  }

 private:
  size_t Next(size_t corner) const { return (corner + 1) % corners_.size(); }
  bool Advances(size_t edge) const { return corners_[edge].place < corners_[Next(edge)].place; }
  // An edge's ends, in the order of the sweep.
  const Corner& First(size_t edge) const { return corners_[Advances(edge) ? edge : Next(edge)]; }
  const Corner& Last(size_t edge) const { return corners_[Advances(edge) ? Next(edge) : edge]; }
  int SideOf(size_t edge, const Corner& corner) const {
    return Side(First(edge), Last(edge), corner);
  }

  bool IsBelow(size_t a, size_t b) const {
    if (&First(a) == &First(b)) return SideOf(a, Last(b)) > 0;
    return First(a).place < First(b).place ? SideOf(a, First(b)) > 0 : SideOf(b, First(a)) < 0;
  }

  // For two edges on the sweep line together.
  bool Meet(size_t a, size_t b) const {
    const int first = SideOf(a, First(b));
    const int last = SideOf(a, Last(b));
    if (Next(a) == b || Next(b) == a) return first == 0 && last == 0;
    return first * last <= 0 && SideOf(b, First(a)) * SideOf(b, Last(a)) <= 0;
  }

  std::span<const Corner> corners_;
};

void ValidateRing(const Path& path, const Ring& ring, const Frame& frame, Validator& check) {
  const Path points = path.Dot("points");
  if (ring.points.size() < 3) {
    check.Fail(points, absl::StrCat("has ", ring.points.size(), " corners; must have at least 3"));
  }
  std::vector<Corner> corners;
  for (size_t i = 0; i < ring.points.size(); ++i) {
    check.Vector(points[i], ring.points[i]);
    const std::pair place{Dot(ring.points[i], frame.side), Dot(ring.points[i], frame.forward)};
    if (corners.empty() || corners.back().place != place) corners.push_back({place, i});
  }
  if (!check.ok()) return;
  if (corners.size() > 1 && corners.back().place == corners.front().place) corners.pop_back();

  const bool side_view = check.planar() && frame.up.z == 0;
  if (corners.size() < (side_view ? 2 : 3)) {
    return check.Fail(points, "covers no ground, seen from above; must enclose some");
  }
  if (side_view) return;
  if (const auto edges = CrossingFinder(corners).Find()) {
    const auto [first, second] = std::minmax(edges->first, edges->second);
    check.Fail(path, absl::StrCat("crosses itself, seen from above: the edges from points[",
                                  corners[first].index, "] and points[", corners[second].index,
                                  "] meet; must not cross or touch itself"));
  }
}

}  // namespace

void ValidatePolygons(const Path& path, std::span<const Polygon> polygons, const Frame& frame,
                      Validator& check) {
  for (size_t i = 0; i < polygons.size() && check.ok(); ++i) {
    const Path item = path[i];
    ValidateRing(item.Dot("outline"), polygons[i].outline, frame, check);
    const Path holes = item.Dot("holes");
    for (size_t j = 0; j < polygons[i].holes.size(); ++j) {
      ValidateRing(holes[j], polygons[i].holes[j], frame, check);
    }
  }
}

}  // namespace deadeye
