#pragma once

#include <cmath>

namespace deadeye {

// a b + c, rounded once.
inline double Fma(double a, double b, double c) {
#if defined(__MINGW32__) && defined(__SIZEOF_FLOAT128__)
  // MinGW's own fma can be off in its last bit. Quadruple precision holds the whole product.
  return static_cast<double>(static_cast<__float128>(a) * b + c);
#else
  return std::fma(a, b, c);
#endif
}

}  // namespace deadeye
