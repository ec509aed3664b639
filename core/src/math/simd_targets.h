// The instruction sets that the fast paths are compiled for. Include it before Highway.
#pragma once

// Others gain nothing over these, or have sizeless vectors, which a Pack cannot hold.
#ifndef HWY_DISABLED_TARGETS
#if defined(__aarch64__) || defined(_M_ARM64)
// Every 64-bit Arm has NEON, so there is nothing to choose at run time. Choosing would also ask for
// AES, which some lack, by a pragma that GCC leaves off a Pack's implicit constructor. The second
// macro is the only switch for it that Highway 1.0 has.
#define HWY_COMPILE_ONLY_STATIC
#define TOOLCHAIN_MISS_SYS_AUXV_H
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#elif defined(__wasm__) && __has_include("hwy/abort.h")
// That header marks a Highway new enough to have vectors of doubles in WebAssembly.
#define HWY_DISABLED_TARGETS 0
#else
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#endif
#endif
