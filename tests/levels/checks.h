#pragma once

#include "deadeye/core/aim/world.h"
#include "tests/core/support/arena.h"
#include "tests/levels/peers.h"

namespace deadeye::bench {

// A rocket, as in Quake: 700 units a second, at 32 units to the metre.
inline constexpr double kSpeed = 22;
inline constexpr double kRadius = 0.125;
inline constexpr Vec3 kEye{0, 1.5, 0};

// With the peers' ticks.
inline World WorldOn(const Level& level) {
  return {.gravity = kGravity,
          .engine = Engine::kSemiImplicitEuler,
          .time_step = kTick,
          .level = level};
}

inline Level LevelOf(const Mesh& mesh) {
  return Level::Create({.obstacles = {{"", mesh}}}).value();
}

// Prints how the first contacts of random arcs compare with the peers'. False if they disagree.
bool Agrees(const Arena& arena, int arcs);

void AddLevelRows(const Arena& arena);
void AddThrowRows(const Arena& arena);

}  // namespace deadeye::bench
