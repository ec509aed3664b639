// Random points that are the same, bit for bit, with every compiler and standard library.
#pragma once

#include <cstdint>

#include "deadeye/core/tactics/scatter/options.h"

namespace deadeye {

struct Offset {
  double x = 0;
  double y = 0;
};

// A point of the unit disc, or of a Gaussian with unit deviation, that depends only on the seed
// and the key. On a line, y is zero and the disc is the span from -1 to 1.
Offset RandomOffset(uint64_t seed, uint64_t key, Distribution distribution, bool on_line);

}  // namespace deadeye
