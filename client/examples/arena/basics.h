// The game is in metres and seconds, with Y up.
#pragma once

#include <cstdint>
#include <random>

#include "deadeye/core/math/vec3.h"

namespace arena {

using deadeye::Vec3;

inline constexpr double kTick = 1.0 / 30;
inline constexpr Vec3 kGravity{0, -9.81, 0};
inline constexpr Vec3 kUp{0, 1, 0};

// The standard's distributions differ between libraries, and a seed should give one match.
class Dice {
 public:
  explicit Dice(uint64_t seed) : bits_(seed) {}

  uint64_t Seed() { return bits_(); }
  double Between(double low, double high) {
    return low + (high - low) * static_cast<double>(bits_() >> 11) * 0x1p-53;
  }
  // Nearly Gaussian, with a standard deviation of 1.
  double Bell() { return Between(-1, 1) + Between(-1, 1) + Between(-1, 1); }

 private:
  std::mt19937_64 bits_;
};

}  // namespace arena
