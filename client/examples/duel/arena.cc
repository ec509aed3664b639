#include "client/examples/duel/arena.h"

#include <algorithm>
#include <cmath>

namespace duel {
namespace {

constexpr double kRadius = 0.5;
constexpr double kTopSpeed = 5;
constexpr double kAcceleration = 5;
constexpr double kBraking = 10;

deadeye::Ring Outline(const deadeye::Box& box, double margin) {
  const Vec3 x{box.half_extents.x + margin, 0, 0};
  const Vec3 z{0, 0, box.half_extents.z + margin};
  return {{box.center - x - z, box.center + x - z, box.center + x + z, box.center - x + z}};
}

bool IsWalkable(Vec3 point) {
  return IsOver(kYard, point, 0) &&
         std::ranges::none_of(kWalls, [&](auto& wall) { return IsOver(wall, point, kRadius); });
}

Vec3 Turned(Vec3 v, double degrees) {
  return v * deadeye::CosDegrees(degrees) + Cross({0, 1, 0}, v) * deadeye::SinDegrees(degrees);
}

}  // namespace

bool IsOver(const deadeye::Box& box, Vec3 point, double margin) {
  return std::abs(point.x - box.center.x) <= box.half_extents.x + margin &&
         std::abs(point.z - box.center.z) <= box.half_extents.z + margin;
}

deadeye::Polygon WalkableArea() {
  deadeye::Polygon area{.outline = Outline(kYard, 0)};
  for (const deadeye::Box& wall : kWalls) area.holes.push_back(Outline(wall, kRadius));
  return area;
}

Runner::Runner(uint64_t seed)
    : random_(seed), target_{.position = {0, kChestHeight, Random(10, 26)}, .radius = kRadius} {}

// Not std::uniform_real_distribution, whose numbers differ between standard libraries.
double Runner::Random(double low, double high) {
  return std::lerp(low, high, static_cast<double>(random_() >> 11) * 0x1p-53);
}

void Runner::SetOff(Vec3 heading, double duration) {
  target_.acceleration = heading * kAcceleration;
  target_.max_speed = kTopSpeed;
  time_left_ = duration;
}

void Runner::Decide() {
  const bool runs = !IsZero(target_.velocity);
  const bool swerved = target_.turn_rate_degrees != 0;
  target_ = {.position = target_.position, .velocity = target_.velocity, .radius = kRadius};
  const double choice = Random(0, 1);
  if (!runs && choice < 0.25) {  // Make for the back of a wall.
    const deadeye::Box& wall = kWalls[random_() % kWalls.size()];
    Vec3 way = wall.center + UnitOr(wall.center, {}) * 1.5 - target_.position;
    way.y = 0;
    const double lost = kTopSpeed / (2 * kAcceleration) - kTopSpeed / (2 * kBraking);
    SetOff(UnitOr(way, {}), Norm(way) / kTopSpeed + lost);
    hiding_ = true;
  } else if (!runs) {  // Set off, though it may think better of it before it is up to speed.
    const Vec3 heading = Turned({0, 0, 1}, Random(0, 360));
    SetOff(heading, Random(0.5, 4));
    hiding_ = false;
  } else if (swerved) {  // Straighten out.
    SetOff(UnitOr(target_.velocity, {}), Random(1, 4));
  } else if (!hiding_ && choice < 0.6) {  // Swerve.
    target_.turn_rate_degrees = Random(60, 150) * (choice < 0.3 ? -1 : 1);
    time_left_ = Random(0.4, 1.5);
  } else {  // Stop, and stand for a while.
    target_.braking = kBraking;
    time_left_ = Norm(target_.velocity) / kBraking + (hiding_ ? Random(2, 4) : Random(0.3, 2));
  }
}

void Runner::Tick() {
  time_left_ -= kTick;
  if (time_left_ <= 0) Decide();
  Vec3 velocity = target_.velocity + target_.acceleration * kTick;
  const double speed = std::clamp(Norm(velocity) - target_.braking * kTick, 0.0, kTopSpeed);
  velocity = Turned(UnitOr(velocity, {}) * speed, target_.turn_rate_degrees * kTick);
  const Vec3 next = target_.position + (target_.velocity + velocity) * (kTick / 2);
  if (IsWalkable(next)) {
    target_.position = next;
    target_.velocity = velocity;
  } else {  // It has run into something, and sets off afresh.
    target_.velocity = {};
    time_left_ = 0;
  }
}

}  // namespace duel
