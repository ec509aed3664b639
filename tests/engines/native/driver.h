// Flies shots in a native engine: a line of numbers in for each, and a line of positions out.
#pragma once

#include <cstdio>
#include <iostream>
#include <utility>
#include <vector>

#include "deadeye/core/math/vec3.h"

namespace deadeye {

// What a ball bounces on. Only Bullet and Box2D read it.
struct Room {
  double ball_radius = 0.1;
  double restitution = 0;
  double friction = 0;
  std::vector<std::pair<Vec3, Vec3>> boxes;  // Centres and half extents.
};

struct Shot {
  int ticks = 0;
  double time_step = 0;
  double damping = 0;  // Below 0: the engine's default.
  double drag = 0;     // Quadratic, applied as a force.
  Vec3 gravity;
  Vec3 position;
  Vec3 velocity;
  Room room;
};

inline std::istream& operator>>(std::istream& in, Vec3& v) { return in >> v.x >> v.y >> v.z; }

// The rest of a shot's line, if there is more.
inline std::istream& operator>>(std::istream& in, Room& room) {
  room = {};
  if (in.peek() == '\n') return in;
  size_t count = 0;
  in >> room.ball_radius >> room.restitution >> room.friction >> count;
  room.boxes.resize(count);
  for (auto& [centre, half_extents] : room.boxes) in >> centre >> half_extents;
  return in;
}

// A Simulation is a world with one body of mass 1, made from a Shot.
template <typename Simulation>
int FlyShots() {
  Shot shot;
  while (std::cin >> shot.ticks >> shot.time_step >> shot.damping >> shot.drag >> shot.gravity >>
         shot.position >> shot.velocity >> shot.room) {
    Simulation simulation(shot);
    std::printf("flight");  // Engines print lines of their own.
    for (int tick = 0; tick <= shot.ticks; ++tick) {
      const auto [position, velocity] = simulation.Read();
      std::printf(" %.17g %.17g %.17g", position.x, position.y, position.z);
      simulation.Step(shot.time_step, velocity * (-shot.drag * Norm(velocity)));
    }
    std::printf("\n");
  }
  return std::cin.eof() ? 0 : 1;
}

}  // namespace deadeye
