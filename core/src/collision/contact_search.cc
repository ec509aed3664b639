// ObstacleSet::FirstContact: the rules on which touches are forgiven, over a Sweeper that finds
// them.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/collision/footing.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/collision/sweeper.h"

namespace deadeye {
namespace {

// Of the flight's size: a point this far inside a surface still counts as on it, which covers a
// solver's miss.
constexpr double kSkinOfFlight = 1e-5;

class ContactSearch {
 public:
  ContactSearch(const ObstacleSet& obstacles, Flight& flight, const Sweep& sweep, Budget& budget)
      : obstacles_(obstacles),
        flight_(flight),
        sweep_(sweep),
        budget_(budget),
        sweeper_(obstacles, flight, sweep, budget) {}

  std::optional<Contact> Run() {
    // An open-ended flight is searched in growing windows, so as to simulate little past its end.
    Knot from = sweeper_.KnotAt(0);
    Knot to = sweeper_.KnotAt(sweep_.arrives ? sweep_.until : FirstWindow());
    sweeper_.Cover(from, to);
    const Envelope envelope = flight_.Between(from, to);
    // A lob's height must not count, or it could be raised until a roof over the target was
    // forgiven.
    size_ = Norm(envelope.chord) + (sweep_.arrives ? 0 : envelope.Sag());
    // A ball thicker than the skin touches whatever it stands on, so one that touches nothing needs
    // no footing.
    std::optional<Hit> plain;
    if (sweep_.arrives && sweep_.radius > std::max(SkinAt(from), SkinAt(to))) {
      plain = sweeper_.FirstHit(from, to, {});
      if (!plain) return std::nullopt;
    }
    if (sweep_.forgives) {
      const bool starts_free = plain && plain->knot.time > 0;
      if (const auto buried = starts_free ? std::nullopt : FindFooting(from, /*arriving=*/false)) {
        return ContactAt(*buried);
      }
      if (sweep_.arrives) FindFooting(to, /*arriving=*/true);
    }
    if (plain && start_.empty()) {
      if (end_.empty() || plain->knot.time < end_.clear.time) return ContactAt(*plain);
      if (end_.clear.time > from.time) from = end_.clear;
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

  // Tolerances follow the first window's length, so it must not be far longer than the scene.
  double FirstWindow() const {
    const State& launch = flight_.launch();
    const double crossing = obstacles_.Horizon(launch.position) / Norm(launch.velocity);
    return std::min({sweep_.until, sweep_.own_time, std::max(crossing, 1e-15)});
  }

  Touches Near(Vec3 point, double reach, double time) {
    return obstacles_.NearLocal(point, reach, {sweep_.launch_time + time, sweep_.ignored}, budget_);
  }

  Vec3 VelocityAt(double time) { return obstacles_.axes().ToLocal(flight_.At(time).velocity); }

  double SkinAt(const Knot& end) const {
    return kSkinOfFlight * size_ + kSkinOfPosition * Norm(end.position);
  }

  // Finds the footing at one end. Returns what the ball is buried in there, if anything.
  std::optional<Hit> FindFooting(const Knot& knot, bool arriving) {
    const double skin = SkinAt(knot);
    const Touches touches = Near(knot.position, sweep_.radius + skin, knot.time);
    if (touches.empty()) return std::nullopt;
    if (!arriving && touches[0].distance < -skin) {
      return Hit{touches[0].obstacle_index, knot, {touches[0].distance, touches[0].normal}};
    }

    Footing& footing = arriving ? end_ : start_;
    footing.position = knot.position;
    footing.time = knot.time;
    footing.radius = sweep_.radius;
    footing.skin = skin;
    footing.knows_side = sweep_.knows_side;
    footing.miss = arriving ? skin : 0;
    footing.depth = kInfinity;
    for (const Touch& touch : touches) {
      if (touch.distance < -skin) continue;
      // A start just clear of a surface keeps its side of it, however thin the solid is.
      const double spare = std::max(0.0, touch.distance - sweep_.radius);
      const double margin = std::min(spare, 4 * (touch.rounding + sweeper_.Rounding(touch.normal)));
      const double allowed = touch.distance - spare + margin * 0.75 - footing.miss;
      if (footing.depth == kInfinity) footing.depth = allowed;
      if (touch.triangle || footing.Find(touch.obstacle_index) != nullptr) continue;
      footing.allowances.push_back({touch.obstacle_index, allowed});
    }
    const Vec3 away = VelocityAt(knot.time) * (arriving ? -1 : 1);
    footing.FindGrounds(touches, away, arriving ? skin : kSkinOfPosition * Norm(knot.position));
    if (footing.empty()) return std::nullopt;
    if (footing.allowances.size() > 1) LevelAtSeam(footing);
    footing.depth =
        std::min(footing.depth, footing.grounds[0].GapTo(knot.position).distance - footing.miss);
    footing.clear = FindClear(away - touches[0].velocity * (arriving ? -1 : 1), arriving, footing);
    return std::nullopt;
  }

  // In the seam between two tiles, the nearest face is a buried side. The floor shows from above.
  void LevelAtSeam(Footing& footing) {
    double& allowed = footing.allowances[0].distance;
    if (allowed > 0) return;
    const Vec3 above = footing.position + Vec3{0, 2 * footing.skin, 0};
    const Touches touches = Near(above, 3 * footing.skin, footing.time);
    if (touches.empty() || touches[0].distance < footing.skin / 2) return;
    HalfSpace& ground = footing.grounds[0];
    ground = {above - touches[0].normal * touches[0].distance, touches[0].normal};
    allowed = std::min(allowed, ground.GapTo(footing.position).distance - footing.miss);
  }

  // Looks along the flight, at growing intervals, until the ball is free or has dug in.
  Knot FindClear(Vec3 away, bool arriving, const Footing& footing) {
    const HalfSpace& ground = footing.grounds[0];
    const double reach = sweep_.radius + footing.skin;
    const double climb = reach + footing.skin - ground.GapTo(footing.position).distance;
    const double rate = std::max(Dot(away, ground.normal), Norm(away) / 8);
    const double fall_time = std::sqrt(climb / Norm(flight_.model().steady()));
    double elapsed =
        std::fmax(std::fmin(climb / rate, fall_time), 0x1p-50 * std::min(sweep_.until, 1.0));
    for (;; elapsed *= 1.25) {
      const double step = std::min(elapsed, sweep_.until);
      const Knot knot = sweeper_.KnotAt(footing.time + (arriving ? -step : step));
      if (elapsed >= sweep_.until || budget_.exhausted()) return knot;
      const Touches touches = Near(knot.position, reach, knot.time);
      if (touches.empty() || touches[0].distance < footing.depth - footing.skin) return knot;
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
      absl::InlinedVector<const Footing*, 2> footings;
      if (leaving) footings.push_back(&start_);
      if (arriving) footings.push_back(&end_);
      const auto first_hit = [&](const Knot& start) {
        return sweeper_.FirstHit(start, *to, footings);
      };

      std::optional<Hit> hit = first_hit(from);
      while (hit && ((leaving && Extend(start_, *hit)) || (arriving && Extend(end_, *hit)))) {
        hit = first_hit(hit->knot);
      }
      // It goes deeper than the target, so it is no arrival: the ball stops where it first touches.
      if (hit && arriving && Revoke(end_, *hit)) return first_hit(from).value_or(*hit);
      if (hit) return hit;
      from = *to;
    } while (from.time < until.time);
    return std::nullopt;
  }

  // Ends the forgiveness of what was hit. False if it had none.
  static bool Revoke(Footing& footing, const Hit& hit) {
    if (hit.had_leeway) footing.forgives_triangles = false;
    auto* allowance = footing.Find(hit.obstacle);
    if (allowance != nullptr) footing.allowances.erase(allowance);
    return hit.had_leeway || allowance != nullptr;
  }

  // Forgives what carries on from the footing, as the next tile of a floor does.
  bool Extend(Footing& footing, const Hit& hit) {
    const double time = hit.knot.time;
    if (hit.on_triangle) {
      // It may be buried under a slope that the ball is going up.
      if (hit.set_back) return false;
      Touches touches = Near(hit.knot.position, sweep_.radius + footing.skin, time);
      const double since = time - footing.time;
      for (Touch& touch : touches) {
        if (touch.triangle) touch.triangle->origin -= touch.velocity * since;
      }
      const Vec3 moved = obstacles_.entry(hit.obstacle).velocity * since;
      return footing.ExtendGrounds(touches, hit.knot.position - moved);
    }
    const HalfSpace& ground = footing.grounds[0];
    Footing::Allowance* allowance = footing.Find(hit.obstacle);
    const Vec3 point = hit.knot.position - hit.gap.normal * hit.gap.distance;
    if ((allowance != nullptr && allowance->distance <= footing.depth) ||
        std::abs(ground.GapTo(point).distance) > footing.skin) {
      return false;
    }
    const double height = sweep_.radius + 4 * footing.skin;
    const Touches above = Near(point + ground.normal * height, height - footing.skin, time);
    if (std::ranges::count(above, hit.obstacle, &Touch::obstacle_index) > 0) return false;
    if (allowance == nullptr) allowance = &footing.allowances.emplace_back();
    *allowance = {hit.obstacle, footing.depth};
    return true;
  }

  // Near a seam, the triangle that was found may be a rounding error farther than its neighbour.
  Gap GapAtSeam(const Hit& hit) {
    const double rounding = sweeper_.Rounding({1, 1, 1});
    const Touches touches =
        Near(hit.knot.position, std::max(hit.gap.distance, 0.0) + rounding, hit.knot.time);
    const Touch* nearest = nullptr;
    for (const Touch& touch : touches) {
      if (touch.obstacle_index != hit.obstacle) continue;
      if (nearest == nullptr || (hit.on_triangle && nearest->sharp && !touch.sharp)) {
        nearest = &touch;
      }
    }
    return nearest != nullptr ? Gap{nearest->distance, nearest->normal} : hit.gap;
  }

  Contact ContactAt(const Hit& hit) {
    const bool may_be_at_seam =
        hit.may_be_at_seam || ((hit.gap.sharp || hit.gap.distance <= sweep_.radius * (1 - kTie)) &&
                               obstacles_.terrain(hit.obstacle) != nullptr);
    const Gap gap = may_be_at_seam ? GapAtSeam(hit) : hit.gap;
    const State state = flight_.At(hit.knot.time);
    const Vec3 normal = obstacles_.axes().NormalToWorld(gap.normal);
    return {.obstacle_name = obstacles_.name(hit.obstacle),
            .obstacle_index = hit.obstacle,
            .time = hit.knot.time,
            .point = state.position - normal * gap.distance,
            .normal = normal,
            .position = state.position,
            .velocity = state.velocity};
  }

  const ObstacleSet& obstacles_;
  Flight& flight_;
  const Sweep& sweep_;
  Budget& budget_;
  Sweeper sweeper_;
  double size_ = 0;  // Of the flight.
  Footing start_;
  Footing end_;
};

}  // namespace

std::optional<Contact> ObstacleSet::FirstContact(Flight& flight, const Sweep& sweep,
                                                 Budget& budget) const {
  if (empty()) return std::nullopt;
  return ContactSearch(*this, flight, sweep, budget).Run();
}

}  // namespace deadeye
