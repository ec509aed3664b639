// A game's own grenade in a mesh, tick by tick. It shares no code with the core.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "deadeye/core/deadeye.h"
#include "tests/core/geometry/shapes.h"

namespace deadeye::game {

struct GrenadeRule {
  Vec3 gravity{0, -9.81, 0};
  double tick = 1.0 / 60;
  double radius = 0.1;
  double restitution = 0.5;
  double retention = 0.7;
  double stop_speed = 0.5;
  double fuse = 2.5;

  World On(const Mesh& mesh) const {
    return {.gravity = gravity,
            .engine = Engine::kSemiImplicitEuler,
            .time_step = tick,
            .obstacles = {{"level", mesh}}};
  }
  Projectile At(const Launch& launch) const {
    return {.launch = launch,
            .radius = radius,
            .bounce = Bounce{.restitution = restitution,
                             .fuse_time = fuse,
                             .tangent_retention = retention,
                             .stop_speed = stop_speed}};
  }
};

class Triangles {
 public:
  struct Hit {
    double share = 1;
    Vec3 normal;
  };

  explicit Triangles(const Mesh& mesh) {
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
      const std::array corners{shapes::VertexOf(mesh, i), shapes::VertexOf(mesh, i + 1),
                               shapes::VertexOf(mesh, i + 2)};
      const auto [a, b, c] = corners;
      const Vec3 low{std::min({a.x, b.x, c.x}), std::min({a.y, b.y, c.y}),
                     std::min({a.z, b.z, c.z})};
      const Vec3 high{std::max({a.x, b.x, c.x}), std::max({a.y, b.y, c.y}),
                      std::max({a.z, b.z, c.z})};
      faces_.push_back({(low + high) / 2, (high - low) / 2, corners});
    }
  }

  // Where a ball that moves in a straight line first runs into a triangle.
  std::optional<Hit> Cast(Vec3 from, Vec3 move, double radius) const {
    const double reach = Norm(move) + radius + 1e-9;
    if (!(Distance(from, centre_) + reach <= kNeighbourhood)) {
      centre_ = from;
      near_ = faces_;
      std::erase_if(near_,
                    [&](const Face& face) { return !face.IsNear(from, kNeighbourhood + reach); });
    }
    std::optional<Hit> first;
    const auto meet = [&](double share, Vec3 normal) {
      if (share <= first.value_or(Hit{}).share) first = {std::max(share, 0.0), normal};
    };
    // A corner is a ball, and so is an edge when seen along itself.
    const auto round = [&](Vec3 offset, Vec3 way, const auto& is_within) {
      const double closing = -Dot(offset, way);
      const double room =
          closing * closing - Dot(way, way) * (Dot(offset, offset) - radius * radius);
      if (closing <= 1e-12 || room <= 1e-16) return;
      const double share = (closing - std::sqrt(room)) / Dot(way, way);
      if (is_within(share)) meet(share + 1e-11, UnitOr(offset + way * share, {}));
    };
    for (const Face& face : near_) {
      if (!face.IsNear(from, reach)) continue;
      const auto& corners = face.corners;
      const Vec3 winding = UnitOr(Cross(corners[1] - corners[0], corners[2] - corners[0]), {});
      const Vec3 normal = Dot(from - corners[0], winding) < 0 ? -winding : winding;
      const double share = (radius - Dot(from - corners[0], normal)) / Dot(move, normal);
      bool is_inside = Dot(move, normal) < -1e-12 && share > -1e-6;
      for (int i = 0; i < 3; ++i) {
        const Vec3 offset = from - corners[i];
        const Vec3 edge = corners[(i + 1) % 3] - corners[i];
        is_inside = is_inside && Dot(Cross(edge, offset + move * share), winding) >= -1e-12;
        const auto across = [&](Vec3 v) { return v - edge * (Dot(v, edge) / Dot(edge, edge)); };
        round(offset, move, [](double) { return true; });
        round(across(offset), across(move), [&](double at) {
          const double along = Dot(offset + move * at, edge);
          return along >= 0 && along <= Dot(edge, edge);
        });
      }
      if (is_inside) meet(share, normal);
    }
    return first;
  }

  bool HasRoomAt(Vec3 point, double radius) const {
    return std::ranges::none_of(faces_, [&](const Face& face) {
      const auto& [a, b, c] = face.corners;
      return face.IsNear(point, radius) && shapes::ToTriangle(point, a, b, c) <= radius;
    });
  }

 private:
  static constexpr double kNeighbourhood = 3;

  struct Face {
    Vec3 middle;
    Vec3 half;
    std::array<Vec3, 3> corners;

    bool IsNear(Vec3 point, double reach) const {
      return std::abs(point.x - middle.x) - half.x <= reach &&
             std::abs(point.z - middle.z) - half.z <= reach &&
             std::abs(point.y - middle.y) - half.y <= reach;
    }
  };

  std::vector<Face> faces_;
  mutable Vec3 centre_{HUGE_VAL, 0, 0};
  mutable std::vector<Face> near_;
};

// Where it is when the fuse ends. The rest of a tick is flown at the new velocity.
inline Vec3 Burst(const Triangles& level, const GrenadeRule& rule, State state) {
  auto& [position, velocity] = state;
  for (int tick = 0; tick < std::lround(rule.fuse / rule.tick); ++tick) {
    velocity += rule.gravity * rule.tick;
    double left = rule.tick;
    for (int contacts = 0; contacts < 16; ++contacts) {
      const auto hit = level.Cast(position, velocity * left, rule.radius);
      position += velocity * (left * (hit ? hit->share : 1));
      if (!hit) break;
      left *= 1 - hit->share;
      position += hit->normal * 1e-9;
      const Vec3 inward = hit->normal * Dot(velocity, hit->normal);
      velocity = (velocity - inward) * rule.retention - inward * rule.restitution;
      if (hit->normal.y >= std::sqrt(0.5) && Norm(velocity) < rule.stop_speed) return position;
    }
  }
  return position;
}

// A thrower, and a place out of his sight that a steady throw reaches.
struct Goal {
  Vec3 hand;
  Vec3 place;
};

inline Vec3 Shake(Vec3 velocity, double degrees, Dice& dice) {
  const Vec3 side = UnitOr(Cross(velocity, {0, 1, 0}), {1, 0, 0});
  const Vec3 over = UnitOr(Cross(side, velocity), {});
  const Vec3 error =
      (side * dice.Gaussian() + over * dice.Gaussian()) * (degrees * kRadiansPerDegree);
  return UnitOr(UnitOr(velocity, {}) + error, {}) * Norm(velocity);
}

// A throw is steady if a tenth of a degree moves its burst by less than half of `radius`.
inline Goal HiddenGoal(const Triangles& level, const std::vector<Vec3>& places,
                       const GrenadeRule& rule, double speed, double radius, Dice& dice) {
  for (;;) {
    const Vec3 hand = places[dice.Below(static_cast<int>(places.size()))] + Vec3{0, 1.5, 0};
    if (!level.HasRoomAt(hand, rule.radius)) continue;
    const Vec3 velocity = dice.Direction() * speed;
    const Vec3 place = Burst(level, rule, {hand, velocity});
    const auto is_steady = [&](int) {
      return Distance(Burst(level, rule, {hand, Shake(velocity, 0.1, dice)}), place) < radius / 2;
    };
    if (level.Cast(hand, place - hand, 0) && level.Cast(place, {0, -10, 0}, 0) &&
        std::ranges::all_of(std::array{0, 1, 2, 3}, is_steady)) {
      return {hand, place};
    }
  }
}

}  // namespace deadeye::game
