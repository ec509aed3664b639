#include "core/src/collision/obstacle_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/collision/obstacle_index.h"
#include "core/src/collision/sweeper.h"
#include "core/src/math/constants.h"

namespace deadeye {
namespace {

// A point this far inside a surface still counts as on it. The first share, of the flight's size,
// covers a solver's miss; the second, of the coordinates, a game's single precision.
constexpr double kSkinOfFlight = 1e-5;
constexpr double kSkinOfPosition = 5e-7;

// The surfaces that the ball touches at one end of its flight.
struct Footing {
  Sweeper::Allowances allowances;  // The deepest first.
  HalfSpace ground;                // The plane of the deepest.
  Knot clear;                      // Where the ball, followed from that end, is first seen free.
  double skin = 0;

  bool empty() const { return allowances.empty(); }
  Sweeper::Allowance* Find(int obstacle) {
    auto* found = std::ranges::find(allowances, obstacle, &Sweeper::Allowance::obstacle);
    return found == allowances.end() ? nullptr : found;
  }
};

// One sweep: the rules on which touches are forgiven, over a Sweeper that finds them.
class ContactSearch {
 public:
  ContactSearch(const ObstacleIndex& index, Flight& flight, const Sweep& sweep, Budget& budget)
      : index_(index),
        flight_(flight),
        sweep_(sweep),
        budget_(budget),
        sweeper_(index, flight, sweep.radius, budget) {}

  std::optional<Contact> Run() {
    // An open-ended flight is searched in growing windows, so as to simulate little past its end.
    Knot from = sweeper_.KnotAt(0);
    // The first sets the tolerances, so it must not dwarf the scene.
    const double crossing = index_.Horizon(from.position) / Norm(flight_.launch().velocity);
    Knot to = sweeper_.KnotAt(
        sweep_.arrives ? sweep_.until
                       : std::min({sweep_.until, sweep_.own_time, std::max(crossing, 1e-15)}));
    sweeper_.Cover(from, to);
    const Envelope envelope = flight_.Between(from, to);
    // A lob's height must not count, or it could be raised until a roof over the target was
    // forgiven.
    size_ = Norm(envelope.chord) + (sweep_.arrives ? 0 : envelope.Sag());
    if (sweep_.forgives) {
      if (const auto buried = Stand(from, /*arriving=*/false)) return ContactAt(*buried);
      if (sweep_.arrives) Stand(to, /*arriving=*/true);
    }
    while (!budget_.exhausted()) {
      if (const auto hit = Search(from, to)) return ContactAt(*hit);
      if (to.time >= sweep_.until || sweeper_.HasEscaped(to.time)) break;
      const double growth = flight_.model().simulated() ? 1.5 : 4;
      from = std::exchange(to, sweeper_.KnotAt(std::min(sweep_.until, growth * to.time)));
      sweeper_.Cover(from, to);
    }
    return std::nullopt;
  }

 private:
  using Hit = Sweeper::Hit;

  // Finds the footing at one end. Returns what the ball is buried in there, if anything.
  std::optional<Hit> Stand(const Knot& knot, bool arriving) {
    Footing& footing = arriving ? end_ : start_;
    footing.skin = kSkinOfFlight * size_ + kSkinOfPosition * Norm(knot.position);
    const double miss = arriving ? footing.skin : 0;
    std::optional<Hit> buried;
    for (const auto& [obstacle, distance, normal, sharp, rounding] :
         index_.Near(knot.position, sweep_.radius + footing.skin, budget_)) {
      if (distance < -footing.skin)
        buried = buried.value_or(Hit{obstacle, knot, {distance, normal}});
      if (distance < -footing.skin || footing.Find(obstacle) != nullptr) continue;
      if (footing.empty()) footing.ground = {knot.position - normal * distance, normal};
      // A start just clear of a surface keeps its side of it, however thin the solid is.
      const double spare = std::max(0.0, distance - sweep_.radius);
      const double margin = std::min(spare, 4 * (rounding + sweeper_.Rounding(normal)));
      footing.allowances.push_back({obstacle, distance - spare + margin * 0.75 - miss});
    }
    if (footing.allowances.size() > 1) LevelAtSeam(knot.position, miss, footing);
    if (!footing.empty()) footing.clear = FindClear(knot, arriving ? -1 : 1, footing);
    return buried;
  }

  // In the seam between two tiles, the nearest face is a buried side. The floor shows from above.
  void LevelAtSeam(Vec3 position, double miss, Footing& footing) {
    double& allowed = footing.allowances[0].distance;
    if (allowed > 0) return;
    const Vec3 above = position + Vec3{0, 2 * footing.skin, 0};
    const Touches touches = index_.Near(above, 3 * footing.skin, budget_);
    if (touches.empty() || touches[0].distance < footing.skin / 2) return;
    footing.ground = {above - touches[0].normal * touches[0].distance, touches[0].normal};
    allowed = std::min(allowed, footing.ground.GapTo(position).distance - miss);
  }

  // Looks along the flight, at growing intervals, until the ball is free or has dug in.
  Knot FindClear(const Knot& end, double direction, const Footing& footing) {
    const double reach = sweep_.radius + footing.skin;
    const double climb = reach + footing.skin - footing.ground.GapTo(end.position).distance;
    const Vec3 velocity = index_.ToLocal(flight_.At(end.time).velocity);
    const double rate =
        std::max(direction * Dot(velocity, footing.ground.normal), Norm(velocity) / 8);
    const double fall_time = std::sqrt(climb / Norm(flight_.model().steady()));
    double elapsed =
        std::fmax(std::fmin(climb / rate, fall_time), 0x1p-50 * std::min(sweep_.until, 1.0));
    for (;; elapsed *= 1.25) {
      const Knot knot = sweeper_.KnotAt(end.time + direction * std::min(elapsed, sweep_.until));
      if (elapsed >= sweep_.until || budget_.exhausted()) return knot;
      const Touches touches = index_.Near(knot.position, reach, budget_);
      if (touches.empty() || touches[0].distance < footing.allowances[0].distance - footing.skin) {
        return knot;
      }
    }
  }

  // Searches piece by piece, each under the footings that hold throughout it.
  std::optional<Hit> Search(Knot from, const Knot& until) {
    do {
      const bool leaving = !start_.empty() && from.time < start_.clear.time;
      const bool arriving = !end_.empty() && from.time >= end_.clear.time;
      const Knot* to = &until;
      if (leaving && start_.clear.time < to->time) to = &start_.clear;
      if (!end_.empty() && !arriving && end_.clear.time < to->time) to = &end_.clear;
      const auto first_hit = [&](const Knot& start) {
        Sweeper::Allowances allowances;
        if (leaving) allowances = start_.allowances;
        if (arriving) {
          allowances.insert(allowances.end(), end_.allowances.begin(), end_.allowances.end());
        }
        return sweeper_.FirstHit(start, *to, allowances);
      };

      std::optional<Hit> hit = first_hit(from);
      while (hit && ((leaving && Extend(start_, *hit)) || (arriving && Extend(end_, *hit)))) {
        hit = first_hit(hit->knot);
      }
      if (auto* allowance = hit && arriving ? end_.Find(hit->obstacle) : nullptr) {
        // It goes deeper than the target, so it is no arrival: the ball stops where it first
        // touches.
        end_.allowances.erase(allowance);
        return first_hit(from).value_or(*hit);
      }
      if (hit) return hit;
      from = *to;
    } while (from.time < until.time);
    return std::nullopt;
  }

  // Forgives an obstacle that carries on flush with the footing, as the next tile of a floor does.
  bool Extend(Footing& footing, const Hit& hit) {
    const double distance = footing.allowances[0].distance;
    Sweeper::Allowance* allowance = footing.Find(hit.obstacle);
    const Vec3 point = hit.knot.position - hit.gap.normal * hit.gap.distance;
    if ((allowance != nullptr && allowance->distance <= distance) ||
        std::abs(footing.ground.GapTo(point).distance) > footing.skin) {
      return false;
    }
    const double height = sweep_.radius + 4 * footing.skin;
    const Touches above =
        index_.Near(point + footing.ground.normal * height, height - footing.skin, budget_);
    if (std::ranges::count(above, hit.obstacle, &Touch::obstacle_index) > 0) return false;
    if (allowance == nullptr) allowance = &footing.allowances.emplace_back();
    *allowance = {hit.obstacle, distance};
    return true;
  }

  Contact ContactAt(const Hit& hit) {
    Gap gap = hit.gap;
    // Near a seam, the triangle that was found may be a rounding error farther than its neighbour.
    if (std::holds_alternative<Terrain>(index_.shape(hit.obstacle))) {
      const double reach = std::max(gap.distance, 0.0) + sweeper_.Rounding({1, 1, 1});
      const Touches touches = index_.Near(hit.knot.position, reach, budget_);
      const auto* nearest = std::ranges::find(touches, hit.obstacle, &Touch::obstacle_index);
      if (nearest != touches.end()) gap = {nearest->distance, nearest->normal};
    }
    const State state = flight_.At(hit.knot.time);
    const Vec3 normal = index_.ToWorld(gap.normal) + Vec3{};  // Without -0.
    return {.obstacle_name = index_.obstacles()[hit.obstacle].name,
            .obstacle_index = hit.obstacle,
            .time = hit.knot.time,
            .point = state.position - normal * gap.distance,
            .normal = normal,
            .position = state.position,
            .velocity = state.velocity};
  }

  const ObstacleIndex& index_;
  Flight& flight_;
  const Sweep& sweep_;
  Budget& budget_;
  Sweeper sweeper_;
  double size_ = 0;  // Of the flight.
  Footing start_;
  Footing end_;
};

}  // namespace

ObstacleSet::ObstacleSet(std::vector<Obstacle> obstacles, const Frame& frame, bool planar) {
  if (!obstacles.empty())
    index_ = std::make_shared<ObstacleIndex>(std::move(obstacles), frame, planar);
}

std::span<const Obstacle> ObstacleSet::obstacles() const {
  return empty() ? std::span<const Obstacle>() : index_->obstacles();
}

std::optional<Contact> ObstacleSet::FirstContact(Flight& flight, const Sweep& sweep,
                                                 Budget& budget) const {
  if (empty()) return std::nullopt;
  return ContactSearch(*index_, flight, sweep, budget).Run();
}

double ObstacleSet::Horizon(Vec3 point) const {
  return empty() ? kInfinity : index_->Horizon(index_->ToLocal(point));
}

Touches ObstacleSet::Near(Vec3 point, double reach, Budget& budget) const {
  if (empty()) return {};
  Touches touches = index_->Near(index_->ToLocal(point), reach, budget);
  for (Touch& touch : touches) touch.normal = index_->ToWorld(touch.normal) + Vec3{};
  return touches;
}

}  // namespace deadeye
