// A shooter's level as an editor exports it: closed brushes that bury one another's faces, with
// T-junctions and either winding. It is in metres, with Y up.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "deadeye/core/geometry/obstacle.h"
#include "tests/core/support/dice.h"

namespace deadeye {

// A box whose top rises by `ramp` along X.
inline void AddBrush(Mesh& mesh, Vec3 low, Vec3 high, double ramp = 0, bool inside_out = false) {
  const auto first = static_cast<int32_t>(mesh.vertices.size() / 3);
  for (int corner = 0; corner < 8; ++corner) {
    const bool far = (corner & 1) != 0;
    const double top = high.y + (far ? ramp : 0);
    mesh.vertices.insert(mesh.vertices.end(),
                         {far ? high.x : low.x, (corner & 2) != 0 ? top : low.y,
                          (corner & 4) != 0 ? high.z : low.z});
  }
  constexpr std::array<std::array<int, 4>, 6> kFaces{
      {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}};
  for (auto [a, b, c, d] : kFaces) {
    if (inside_out) std::swap(b, d);
    for (const int corner : {a, b, c, a, c, d}) mesh.indices.push_back(first + corner);
  }
}

struct Arena {
  Mesh mesh;
  std::vector<Vec3> places;  // On the floor, clear of every brush.
};

// A square of rooms, each 12 m wide and of 252 triangles.
inline Arena MakeArena(int rooms_each_way, uint64_t seed = 1) {
  constexpr double kRoom = 12;
  Dice dice(seed);
  Arena arena;
  for (int room = 0; room < rooms_each_way * rooms_each_way; ++room) {
    const int row = room / rooms_each_way;
    const Vec3 corner{kRoom * (room % rooms_each_way), 0, kRoom * row};
    const auto brush = [&](Vec3 low, Vec3 high, double ramp = 0) {
      AddBrush(arena.mesh, corner + low, corner + high, ramp, dice.OneIn(2));
    };
    const double seam = 2 + dice.Below(8);
    brush({0, -1, 0}, {seam, 0, kRoom});
    brush({seam, -0.5, 0}, {kRoom, 0, kRoom});
    brush({0, 6, 0}, {kRoom, 6.5, dice.Between(2, kRoom)});
    const double door = dice.Between(1, 5);
    for (const auto& [from, to, sill] :
         {std::array{0.0, door, -0.25}, {door, door + 6, 4.0}, {door + 6, kRoom, -0.25}}) {
      brush({from, sill, 0}, {to, 6.25, 0.25});
      brush({0, sill, from}, {0.25, 6.25, to});
    }
    for (int step = 0; step < 6; ++step)
      brush({1 + 0.5 * step, 0, 1}, {4.5, 0.25 * (step + 1), 2.5});
    brush({6, -0.25, 9.5}, {11, 0, 11.5}, dice.Between(1, 3));
    for (const double x : {1.0, 3.0, 7.0, 9.0, 10.5}) {
      const Vec3 foot{x, -0.1, x < 5 ? dice.Between(9.5, 10.5) : dice.Between(1, 1.5)};
      brush(foot, foot + Vec3{dice.Between(0.3, 1), dice.Between(1, 6.3), dice.Between(0.3, 1)});
    }
    arena.places.push_back(corner + Vec3{seam, 0, dice.Between(3.5, 8.5)});
    for (int i = 0; i < 7; ++i)
      arena.places.push_back(corner + Vec3{6, 0, 6} + dice.InBox(4.5, 0, 2.5));
  }
  return arena;
}

}  // namespace deadeye
