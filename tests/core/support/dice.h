#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

#include "deadeye/core/math/vec3.h"

namespace deadeye {

// Seeded numbers that are the same under every standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  double Between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  int Below(int count) { return static_cast<int>(engine_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }

  // Box and Muller's.
  double Gaussian() {
    const double length = std::sqrt(-2 * std::log(1 - Between(0, 1)));
    return length * std::cos(Between(0, 2 * std::numbers::pi));
  }

  // Evenly among the powers of ten.
  double Magnitude(double low, double high) { return low * std::pow(high / low, Between(0, 1)); }
  // Zero one time in three, as the thinnest case.
  double Size(double most) { return OneIn(3) ? 0 : Between(0, most); }

  Vec3 InBox(double x, double y, double z) {
    return {Between(-x, x), Between(-y, y), Between(-z, z)};
  }
  Vec3 InBox(double ground, double height) { return InBox(ground, height, ground); }
  Vec3 InCube(double half) { return InBox(half, half); }
  Vec3 Direction() {
    for (;;) {
      const Vec3 point = InCube(1);
      if (Norm(point) < 1 && Norm(point) > 0.1) return point / Norm(point);
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace deadeye
