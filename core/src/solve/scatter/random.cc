// Everything here is integer arithmetic or one correctly rounded operation. A product meets a sum
// only in Fma, so a compiler has nothing left to fuse.
#include "core/src/solve/scatter/random.h"

#include <cmath>
#include <numbers>

#include "core/src/math/fma.h"
#include "core/src/math/random_stream.h"

namespace deadeye {
namespace {

// The last bit of std::log differs between libraries. For x = m 2^e and z = (m - 1) / (m + 1),
// log x = e log 2 + 2 (z + z^3/3 + z^5/5 + ...), and m from 1/2 to 1 keeps |z| within 1/3.
double PortableLog(double x) {
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  const double z = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int power = 33; power > 0; power -= 2) sum = Fma(sum, z * z, 2.0 / power);
  return Fma(exponent, std::numbers::ln2, z * sum);
}

}  // namespace

Offset RandomOffset(uint64_t seed, uint64_t key, Distribution distribution, bool on_line) {
  RandomStream random(seed, key);

  // Odd 31-bit numbers lie evenly about zero, and their squares add up exactly.
  constexpr int64_t kOne = int64_t{1} << 30;
  const auto odd = [](uint64_t bits) { return 2 * static_cast<int64_t>(bits % kOne) + 1 - kOne; };
  const auto real = [](int64_t number) { return static_cast<double>(number) / kOne; };
  while (true) {
    const uint64_t bits = random.Bits();
    const int64_t x = odd(bits);
    const int64_t y = odd(bits >> 32);
    if (distribution == Distribution::kDisc && on_line) return {real(x), 0};
    if (x * x + y * y >= kOne * kOne) continue;
    double scale = 1;
    if (distribution == Distribution::kGaussian) {  // Marsaglia's polar method.
      const double square = real(x * x + y * y) / kOne;
      scale = std::sqrt(-2 * PortableLog(square) / square);
    }
    return {real(x) * scale, on_line ? 0 : real(y) * scale};
  }
}

}  // namespace deadeye
