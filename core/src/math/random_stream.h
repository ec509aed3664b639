#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace deadeye {

// Steele, Lea and Flood's SplitMix64.
inline uint64_t SplitMix(uint64_t& state) {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Seeded numbers. The standard library's distributions differ from one library to the next.
class RandomStream {
 public:
  // Mixed twice, so that neighbouring seeds and keys share no numbers.
  RandomStream(uint64_t seed, uint64_t key) : state_(SplitMix(seed) ^ key) { state_ = Bits(); }

  uint64_t Bits() { return SplitMix(state_); }
  // Above 0 and below 1.
  double Share() { return (static_cast<double>(Bits() >> 12) + 0.5) * 0x1p-52; }
  // With unit deviation, by Box and Muller's method.
  double Gaussian() {
    const double radius = std::sqrt(-2 * std::log(Share()));
    return radius * std::cos(2 * std::numbers::pi * Share());
  }

 private:
  uint64_t state_;
};

}  // namespace deadeye
