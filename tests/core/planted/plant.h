// Requests whose target has been put on a known flight, so that a shot is sure to exist.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "deadeye/core/deadeye.h"

namespace deadeye::testing {

struct Planted {
  World world;
  InterceptQuery query;
  double launch_time = 0;
  double flight_time = 0;
  double speed = 0;
  std::optional<Vec3> line;  // The aim, if nothing bends the flight.
};

// Crosses every launch mode with every kind of launcher, course and flight.
Planted Plant(uint64_t seed);

// What is wrong with a shot that is called a hit, going by the game's own code. Empty if nothing.
std::string FaultOf(const Planted& planted, const Solution& shot);

// Whether the answer holds the planted shot, or where the arc is free, one that is no worse.
bool HasPlantedShot(const Planted& planted, const Shots& shots);

}  // namespace deadeye::testing
