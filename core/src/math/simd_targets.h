// The instruction sets that the fast paths are compiled for. Include it before Highway.
#pragma once

// Others gain nothing over these, or have sizeless vectors, which a Pack cannot hold.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#endif
