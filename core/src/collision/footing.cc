#include "core/src/collision/footing.h"

#include <algorithm>
#include <cmath>

namespace deadeye {
namespace {

// The cosine of the sharpest bend at which a mesh's ground carries on, and is not yet a wall.
constexpr double kSharpestBend = 0.8;
// A triangle is set back until the ball's centre is this many skins from it: one for a centre that
// is under it, one for a solver's miss, and one to spare.
constexpr double kSetbackSkins = 3;
// A centre that could come closer to a triangle than this could cross it by rounding.
constexpr double kLeastSkins = 1e-3;
// Bounds the work where a large ball lies on fine, rough ground.
constexpr size_t kMostGrounds = 32;

Vec3 Toward(Vec3 normal, Vec3 side) { return Dot(normal, side) < 0 ? -normal : normal; }

bool FacesAlike(const Triangle& triangle, const HalfSpace& ground) {
  return std::abs(Dot(triangle.normal, ground.normal)) >= kSharpestBend;
}

}  // namespace

Footing::Allowance* Footing::Find(int obstacle) {
  auto* found = std::ranges::find(allowances, obstacle, &Allowance::obstacle);
  return found == allowances.end() ? nullptr : found;
}

double Footing::margin() const { return knows_side ? 0 : kSetbackSkins * skin; }

void Footing::FindGrounds(const Touches& touches, Vec3 away, double doubt) {
  // Floors come first, since they hide the buried sides of what they are made of.
  for (const Touch& touch : touches) {
    const std::optional<Triangle>& triangle = touch.triangle;
    if (touch.distance > skin || knows_side) break;
    if (triangle && triangle->width > 0 && std::abs(triangle->normal.y) >= kSteepestFloor &&
        grounds.size() < kMostGrounds && !IsBehindGround(*triangle)) {
      grounds.push_back({triangle->origin, Toward(triangle->normal, {0, 1, 0})});
    }
  }
  for (const Touch& touch : touches) {
    const std::optional<Triangle>& triangle = touch.triangle;
    if (touch.distance < -skin || grounds.size() >= kMostGrounds) continue;
    if (triangle && IsBehindGround(*triangle)) continue;
    if (triangle && triangle->width > 0 && !knows_side &&
        touch.distance <= doubt + touch.rounding) {
      grounds.push_back({triangle->origin, Toward(triangle->normal, away - touch.velocity)});
    } else if (grounds.empty() || (triangle && !touch.sharp)) {
      grounds.push_back({position - touch.normal * touch.distance, touch.normal});
    }
  }
}

bool Footing::ExtendGrounds(const Touches& touches, Vec3 centre) {
  const size_t count = grounds.size();
  for (const Touch& touch : touches) {
    const std::optional<Triangle>& triangle = touch.triangle;
    if (!triangle || grounds.size() >= kMostGrounds) continue;
    const auto covers = [&](const HalfSpace& ground) {
      return FacesAlike(*triangle, ground) && triangle->HeightOver(ground) <= skin;
    };
    if (std::ranges::any_of(grounds, covers)) continue;
    if (const HalfSpace* ground = GroundThatLeadsTo(*triangle)) {
      const HalfSpace plane{triangle->origin, Toward(triangle->normal, ground->normal)};
      if (plane.GapTo(centre).distance >= 0) grounds.push_back(plane);
    }
  }
  return grounds.size() > count;
}

bool Footing::IsBehindGround(const Triangle& triangle) const {
  return std::ranges::any_of(
      grounds, [&](const HalfSpace& ground) { return triangle.HeightOver(ground) <= skin; });
}

// The triangle must face much as the ground does, and lie ahead along it rather than overhead.
const HalfSpace* Footing::GroundThatLeadsTo(const Triangle& triangle) const {
  if (triangle.width == 0) return nullptr;
  const Gap gap = triangle.GapTo(position);
  const double steepest = std::sqrt(1 - kSharpestBend * kSharpestBend);
  const auto* found = std::ranges::find_if(grounds, [&](const HalfSpace& ground) {
    const double rise = -Dot(gap.normal, ground.normal) * gap.distance;
    return FacesAlike(triangle, ground) && rise <= steepest * gap.distance + skin;
  });
  return found == grounds.end() ? nullptr : found;
}

std::optional<Leeway> Footing::LeewayFor(const Triangle& triangle) const {
  if (!forgives_triangles) return std::nullopt;
  const auto over = [&](const HalfSpace& ground, double protrusion) -> std::optional<Leeway> {
    // A plane that was added on the way may pass over the end itself.
    double height = ground.GapTo(position).distance;
    if (height < -skin) height = depth + miss;
    const double lift = knows_side ? 0 : std::clamp(margin() - height, 0.0, margin() + skin);
    const Vec3 setback = ground.normal * lift;
    const double own = triangle.GapTo(position + setback).distance;
    const double distance = std::min(std::min(height, radius) + lift - protrusion, own) - miss;
    if (knows_side) return distance > radius / 2 ? std::optional(Leeway{distance}) : std::nullopt;
    return Leeway{std::max(distance, skin / 2), setback};
  };
  // The nearest ground allows the most. A farther one may itself be a buried face.
  const HalfSpace* cover = nullptr;
  for (const HalfSpace& ground : grounds) {
    const bool nearer = cover == nullptr ||
                        ground.GapTo(position).distance < cover->GapTo(position).distance - skin;
    if (nearer && triangle.HeightOver(ground) <= skin) cover = &ground;
  }
  if (cover == nullptr || !FacesAlike(triangle, *cover)) {
    const HalfSpace* ground = GroundThatLeadsTo(triangle);
    if (ground != nullptr && (cover == nullptr || ground->GapTo(position).distance <
                                                      cover->GapTo(position).distance - skin)) {
      return over(*ground, 0);
    }
  }
  if (cover != nullptr) return over(*cover, std::max(triangle.HeightOver(*cover), 0.0));
  const double own = triangle.GapTo(position).distance;
  const double distance = std::min(own, radius) - miss;
  if (own > radius + skin || distance <= (knows_side ? 0 : kLeastSkins * skin)) return std::nullopt;
  return Leeway{distance};
}

}  // namespace deadeye
