// The three ways to aim. This is all of the game's talk with Deadeye.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "client/examples/arena/missile.h"
#include "deadeye/v1/batch.pb.h"
#include "deadeye/v1/level.pb.h"

namespace arena {

namespace v1 = deadeye::v1;

// A bot's wish to fire on the next tick.
struct Order {
  const Bot* shooter;
  const Bot* enemy;
  const Weapon* weapon;
};

v1::PutLevelRequest MeshOf(const Level& level);
v1::World WorldOf(const Level& level, const std::string& level_id);

// The low parabola to where the enemy's trunk will be, with no drag, ticks or walls.
std::optional<Vec3> TextbookLead(const Order& order);

v1::Query AskForExactLead(const Order& order);
// A throw for a grenade, and otherwise the best shot.
v1::Query AskForTheBest(const Order& order, std::span<const Bot> bots, uint64_t seed);

// The launch velocity in an answer to either, unless it says to hold fire.
std::optional<Vec3> LaunchIn(const v1::Answer& answer);

}  // namespace arena
