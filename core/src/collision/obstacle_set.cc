#include "core/src/collision/obstacle_set.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/src/math/constants.h"
#include "core/src/math/overloaded.h"

namespace deadeye {
namespace {

constexpr double kSpansToHorizon = 16;

// Gathers the surfaces near a point.
class Neighbourhood {
 public:
  Neighbourhood(const ObstacleSet& set, Vec3 point, double reach, const Passage& passage,
                Budget& budget, Touches& touches)
      : set_(set),
        point_(point),
        reach_(reach),
        passage_(passage),
        budget_(budget),
        touches_(touches) {}

  void Search(const ObstacleSet::Layer& layer) {
    const ObstacleIndex& index = *layer.index;
    for (const int plane : index.planes()) AddObstacle(layer, plane);
    index.solids().ForEach({point_, point_}, reach_, budget_,
                           [&](int obstacle) { AddObstacle(layer, obstacle); });
    AddMesh(index.triangles(), layer.first, {});
    budget_.Spend(std::ssize(index.movers()) / 8);
    for (const auto& [bounds, velocity, obstacle] : index.movers()) {
      const Vec3 point = point_ - velocity * passage_.time;
      if (bounds.IsWithin(reach_, {point, point})) AddObstacle(layer, obstacle);
    }
  }

 private:
  void AddObstacle(const ObstacleSet::Layer& layer, int index) {
    const int obstacle = layer.first + index;
    if (set_.Skips(obstacle, passage_.ignored, budget_)) return;
    const ObstacleIndex::Entry& entry = layer.index->entry(index);
    const Vec3 point = point_ - entry.velocity * passage_.time;
    const auto add = [&](const auto& solid) {
      budget_.Spend(StepsOf(solid));
      Add(obstacle, solid.GapTo(point), solid.origin, entry.velocity);
    };
    const auto add_prism = [&](const Prism& prism) {
      const Vec3 upward = prism.Upward();
      if (Dot(point - prism.origin, upward) <= reach_ * Norm(upward)) add(prism);
    };
    std::visit(Overloaded{
                   add,
                   [](ObstacleIndex::StillMesh) {},
                   [&](const ObstacleIndex::MovingMesh& mesh) {
                     AddMesh(*mesh, obstacle, entry.velocity);
                   },
                   [&](ObstacleIndex::TerrainSlot slot) {
                     layer.index->terrain(slot).ForEachPrism({point, point}, reach_, budget_,
                                                             add_prism);
                   },
               },
               entry.shape);
  }

  void AddMesh(const TriangleMesh& mesh, int first, Vec3 velocity) {
    const Vec3 moved = velocity * passage_.time;
    const Bounds spot{point_ - moved, point_ - moved};
    mesh.tree().ForEach(spot, reach_, budget_, [&](int face) {
      const Corners corners = mesh.corners(face);
      const int obstacle = first + mesh.obstacle(face);
      if (!BoundsOf(corners).IsWithin(reach_, spot) || !budget_.Spend(2) ||
          set_.Skips(obstacle, passage_.ignored, budget_)) {
        return;
      }
      Triangle triangle(corners);
      triangle.origin += moved;
      if (Touch* touch = Add(obstacle, triangle.GapTo(point_), triangle.origin, velocity)) {
        touch->face = face;
        touch->triangle = triangle;
      }
    });
  }

  Touch* Add(int obstacle, const Gap& gap, Vec3 origin, Vec3 velocity) {
    if (gap.distance > reach_) return nullptr;
    const double rounding = kGapRounding * Dot(Abs(gap.normal), Abs(point_) + Abs(origin));
    return &touches_.emplace_back(
        Touch{obstacle, gap.distance, gap.normal, gap.sharp, rounding, velocity});
  }

  const ObstacleSet& set_;
  Vec3 point_;
  double reach_;
  const Passage& passage_;
  Budget& budget_;
  Touches& touches_;
};

std::optional<Terrain::Patch> CheckPatch(const Path& path, const HeightPatch& patch,
                                         const Terrain& terrain, Validator& check) {
  const int columns = check.planar() && patch.columns == 0 ? 1 : patch.columns;
  check.Within(path.Dot("row"), patch.row, 0, terrain.sample_rows() - 1);
  check.Within(path.Dot("column"), patch.column, 0, terrain.sample_columns() - 1);
  if (!check.ok()) return std::nullopt;
  check.Within(path.Dot("columns"), columns, 1, terrain.sample_columns() - patch.column);
  if (!check.ok()) return std::nullopt;
  const Path heights = path.Dot("heights");
  const int64_t count = std::ssize(patch.heights);
  const int most_rows = terrain.sample_rows() - patch.row;
  if (count == 0 || count % columns != 0 || count / columns > most_rows) {
    check.Fail(heights, absl::StrCat("has ", count, " values; must have from 1 to ", most_rows,
                                     " whole rows of ", columns));
  }
  for (size_t i = 0; i < patch.heights.size(); ++i) check.Number(heights[i], patch.heights[i]);
  if (!check.ok()) return std::nullopt;
  return Terrain::Patch{patch.row, patch.column, columns, patch.heights};
}

}  // namespace

ObstacleSet::ObstacleSet(std::vector<Obstacle> obstacles, const Frame& frame, bool planar)
    : axes_{frame, planar} {
  if (obstacles.empty()) return;
  layers_.push_back({std::make_shared<ObstacleIndex>(std::move(obstacles), axes_)});
  MeasureExtent();
}

ObstacleSet ObstacleSet::Over(const ObstacleSet& level) const {
  if (empty()) return level;
  ObstacleSet both = *this;
  for (const auto& [index, first] : level.layers_) both.layers_.push_back({index, size() + first});
  both.extent_.Add(level.extent_);
  if (level.gone_) {
    std::vector<int> gone = gone_ ? *gone_ : std::vector<int>();
    for (const int obstacle : *level.gone_) gone.push_back(size() + obstacle);
    both.gone_ = std::make_shared<const std::vector<int>>(std::move(gone));
  }
  return both;
}

void ObstacleSet::Compact() {
  std::vector<const ObstacleIndex*> merged;
  size_t weight = 0;
  for (const Layer& layer : layers_) {
    if (!merged.empty() && layer.index->weight() > 2 * weight) break;
    merged.push_back(layer.index.get());
    weight += layer.index->weight();
  }
  if (merged.size() < 2) return;
  layers_[0].index = std::make_shared<ObstacleIndex>(std::vector<Obstacle>(), axes_, merged);
  layers_.erase(layers_.begin() + 1, layers_.begin() + std::ssize(merged));
}

void ObstacleSet::Remove(std::span<const std::string> names) {
  if (names.empty()) return;
  std::vector<int> gone = gone_ ? *gone_ : std::vector<int>();
  for (const std::string_view name : std::set<std::string_view>(names.begin(), names.end())) {
    const std::vector<int> named = Named(name);
    gone.insert(gone.end(), named.begin(), named.end());
  }
  std::ranges::sort(gone);
  gone_ = std::make_shared<const std::vector<int>>(std::move(gone));
}

void ObstacleSet::Patch(std::span<const HeightPatch> patches, Validator& check) {
  const Path list = "height_patches";
  for (size_t i = 0; i < patches.size() && check.ok(); ++i) {
    const Path path = list[i];
    std::vector<int> named = Named(patches[i].obstacle_name);
    std::erase_if(named, [&](int obstacle) { return terrain(obstacle) == nullptr; });
    if (named.size() != 1) {
      return check.Fail(path.Dot("obstacle_name"),
                        absl::StrCat("is the name of ", named.size(),
                                     " height fields; must be that of exactly 1"));
    }
    if (const auto patch = CheckPatch(path, patches[i], *terrain(named[0]), check)) {
      Layer& layer = layers_[LayerOf(named[0])];
      auto patched = std::make_shared<ObstacleIndex>(*layer.index);
      patched->Patch(named[0] - layer.first, *patch);
      layer.index = std::move(patched);
    }
  }
  MeasureExtent();
}

void ObstacleSet::MeasureExtent() {
  extent_ = {};
  for (const Layer& layer : layers_) extent_.Add(layer.index->extent());
}

const Terrain* ObstacleSet::terrain(int obstacle) const {
  const auto* slot = std::get_if<ObstacleIndex::TerrainSlot>(&entry(obstacle).shape);
  return slot != nullptr ? &layers_[LayerOf(obstacle)].index->terrain(*slot) : nullptr;
}

// Of those that are not gone.
std::vector<int> ObstacleSet::Named(std::string_view name) const {
  std::vector<int> named;
  for (const auto& [index, first] : layers_) {
    for (const int obstacle : index->Named(name)) {
      if (!IsGone(first + obstacle)) named.push_back(first + obstacle);
    }
  }
  return named;
}

bool ObstacleSet::HasName(std::string_view name) const {
  return std::ranges::any_of(layers_,
                             [&](const Layer& layer) { return !layer.index->Named(name).empty(); });
}

void ObstacleSet::CheckNames(const Path& path, std::span<const std::string> names,
                             Validator& check) const {
  for (size_t i = 0; i < names.size(); ++i) {
    if (!HasName(names[i])) check.Warn(path[i], "has no effect: no obstacle has that name");
  }
}

bool ObstacleSet::SkipsByName(int obstacle, const Ignored& ignored, Budget& budget) const {
  budget.Spend(std::ssize(ignored.names) / 8);
  return IsGone(obstacle) ||
         std::ranges::find(ignored.names, name(obstacle)) != ignored.names.end();
}

std::vector<Plane> ObstacleSet::Planes(const Ignored& ignored) const {
  std::vector<Plane> planes;
  Budget unlimited;
  for (const auto& [index, first] : layers_) {
    for (const int obstacle : index->planes()) {
      if (Skips(first + obstacle, ignored, unlimited)) continue;
      const auto& [origin, normal] = std::get<HalfSpace>(index->entry(obstacle).shape);
      planes.push_back({axes_.ToWorld(origin), axes_.ToWorld(normal)});
    }
  }
  return planes;
}

double ObstacleSet::LowestGround(const Ignored& ignored) const {
  double lowest = kInfinity;
  Budget unlimited;
  for (const auto& [index, first] : layers_) {
    lowest = std::min(lowest, index->triangles().bounds().low.y);
    for (const int obstacle : index->terrain_obstacles()) {
      if (Skips(first + obstacle, ignored, unlimited)) continue;
      lowest = std::min(lowest, terrain(first + obstacle)->lowest());
    }
  }
  return lowest;
}

bool ObstacleSet::HasStill(const Ignored& ignored) const {
  Budget unlimited;
  for (int obstacle = 0; obstacle < size(); ++obstacle) {
    if (IsZero(entry(obstacle).velocity) && !Skips(obstacle, ignored, unlimited)) return true;
  }
  return false;
}

size_t ObstacleSet::bytes() const {
  size_t total = own_bytes();
  for (const Layer& layer : layers_) total += layer.index->bytes();
  return total;
}

double ObstacleSet::Horizon(Vec3 point) const {
  if (extent_.now.empty()) return kInfinity;
  const Vec3 local = axes_.ToLocal(point);
  const double span = extent_.now.With({local, local}).longest();
  return span > 0 ? kSpansToHorizon * span : kInfinity;
}

double ObstacleSet::Size(Vec3 point) const {
  const double horizon = Horizon(point);
  double size = horizon < kInfinity ? horizon / kSpansToHorizon : 0;
  for (const auto& [origin, normal] : Planes({})) {
    size = std::max(size, std::abs(Dot(point - origin, normal)));
  }
  return size;
}

Touches ObstacleSet::NearLocal(Vec3 point, double reach, const Passage& passage,
                               Budget& budget) const {
  Touches touches;
  Neighbourhood neighbourhood(*this, point, reach, passage, budget, touches);
  for (const Layer& layer : layers_) neighbourhood.Search(layer);
  if (touches.size() > 1) {
    std::ranges::sort(touches, {}, [](const Touch& touch) {
      return std::tuple(touch.distance, touch.obstacle_index);
    });
  }
  return touches;
}

Touches ObstacleSet::Near(Vec3 point, double reach, const Passage& passage, Budget& budget) const {
  Touches touches = NearLocal(axes_.ToLocal(point), reach, passage, budget);
  for (Touch& touch : touches) {
    touch.normal = axes_.NormalToWorld(touch.normal);
    if (axes_.are_the_worlds) continue;
    touch.velocity = axes_.ToWorld(touch.velocity);
    if (auto& triangle = touch.triangle) {
      for (Vec3* v : {&triangle->origin, &triangle->along, &triangle->across, &triangle->normal}) {
        *v = axes_.ToWorld(*v);
      }
    }
  }
  return touches;
}

std::optional<Triangle> ObstacleSet::FaceOf(const Touch& touch, Vec3 point, double time) const {
  if (touch.sharp) return std::nullopt;
  const Terrain* field = terrain(touch.obstacle_index);
  if (field == nullptr) return touch.triangle;
  const Vec3 moved = touch.velocity * time;
  Corners corners = field->TriangleAt(axes_.ToLocal(point - touch.normal * touch.distance - moved));
  for (Vec3& corner : corners) corner = axes_.ToWorld(corner) + moved;
  const Triangle face(corners);
  // On a crease, it may be the one on the other side.
  if (Norm(Cross(face.normal, touch.normal)) > kTie) return std::nullopt;
  return face;
}

}  // namespace deadeye
