#include "client/examples/arena/level.h"

#include <algorithm>
#include <cmath>

namespace arena {
namespace {

constexpr double kRoom = 24;
constexpr double kWallHeight = 4;
constexpr double kDoorway = 6;
constexpr double kDoorSpeed = 2;
constexpr double kElbowRoom = 0.4;

Brush Between(Vec3 a, Vec3 b, Vec3 velocity = {}) {
  return {{std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)},
          {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)},
          velocity};
}

std::optional<Trace> Enter(const Brush& brush, Vec3 from, Vec3 move) {
  Trace entry{.share = -HUGE_VAL};
  double exit = 1;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const double to_low = (brush.low.*axis - from.*axis) / move.*axis;
    const double to_high = (brush.high.*axis - from.*axis) / move.*axis;
    exit = std::min(exit, std::max(to_low, to_high));
    if (std::min(to_low, to_high) <= entry.share) continue;
    entry = {.share = std::min(to_low, to_high)};
    entry.normal.*axis = move.*axis > 0 ? -1 : 1;
  }
  if (entry.share >= 0 && entry.share <= exit) return entry;
  return std::nullopt;
}

}  // namespace

Level::Level(Dice& dice) {
  brushes_.push_back({{-kRoom - 1, -1, -kRoom - 1}, {kRoom + 1, 0, kRoom + 1}});
  for (const Vec3 out : {Vec3{1, 0, 0}, Vec3{0, 0, 1}, Vec3{-1, 0, 0}, Vec3{0, 0, -1}}) {
    const Vec3 side = Cross(kUp, out);
    const Vec3 top = kUp * kWallHeight;
    brushes_.push_back(Between((out - side) * kRoom, (out + side) * (kRoom + 1) + top * 2));
    const double jamb = dice.Between(7, kRoom - kDoorway - 3);
    brushes_.push_back(Between(side * -0.3, out * jamb + side * 0.3 + top));
    brushes_.push_back(
        Between(out * (jamb + kDoorway) - side * 0.3, out * kRoom + side * 0.3 + top));
    doors_.push_back(Between(out * jamb - side * 0.1,
                             out * (jamb + kDoorway) + side * 0.1 + top * 0.9, out * -kDoorSpeed));
    for (int i = 0; i < 8; ++i) {
      const Vec3 foot = out * dice.Between(3, kRoom - 5) + side * dice.Between(3, kRoom - 5);
      // A head shows over a crate.
      const double height = i < 5 ? 1.3 : kWallHeight;
      brushes_.push_back(Between(
          foot, foot + out * dice.Between(1, 2.5) + side * dice.Between(1, 2.5) + kUp * height));
    }
  }
}

void Level::Tick() {
  const bool turns = ++ticks_ % std::lround(kDoorway / kDoorSpeed / kTick) == 0;
  for (Brush& door : doors_) {
    door.low += door.velocity * kTick;
    door.high += door.velocity * kTick;
    if (turns) door.velocity = -door.velocity;
  }
}

std::optional<Trace> Level::Cast(Vec3 from, Vec3 move) const {
  std::optional<Trace> first;
  for (const auto* list : {&brushes_, &doors_}) {
    for (const Brush& brush : *list) {
      const std::optional<Trace> trace = Enter(brush, from, move);
      if (trace && (!first || trace->share < first->share)) first = trace;
    }
  }
  return first;
}

bool Level::HasRoomAt(Vec3 feet) const {
  const auto is_in_the_way = [&](const Brush& brush) {
    return brush.high.y > 0 && feet.x > brush.low.x - kElbowRoom &&
           feet.x < brush.high.x + kElbowRoom && feet.z > brush.low.z - kElbowRoom &&
           feet.z < brush.high.z + kElbowRoom;
  };
  return std::ranges::none_of(brushes_, is_in_the_way) &&
         std::ranges::none_of(doors_, is_in_the_way);
}

Vec3 Level::RandomPlace(Dice& dice) const {
  for (;;) {
    const Vec3 feet{dice.Between(-kRoom, kRoom), 0, dice.Between(-kRoom, kRoom)};
    if (HasRoomAt(feet)) return feet;
  }
}

}  // namespace arena
