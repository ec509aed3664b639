// The weights of Dormand and Prince's Runge-Kutta pair, of orders 5 and 4.
#pragma once

#include <array>

namespace deadeye::dormand_prince {

inline constexpr double kStage1[] = {1. / 5};
inline constexpr double kStage2[] = {3. / 40, 9. / 40};
inline constexpr double kStage3[] = {44. / 45, -56. / 15, 32. / 9};
inline constexpr double kStage4[] = {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729};
inline constexpr double kStage5[] = {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176,
                                     -5103. / 18656};
// The step itself, whose end is the last stage and the next step's first.
inline constexpr double kStep[] = {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84};
inline constexpr std::array<const double*, 6> kStages{kStage1, kStage2, kStage3,
                                                      kStage4, kStage5, kStep};
inline constexpr double kError[] = {71. / 57600,      0,         -71. / 16695, 71. / 1920,
                                    -17253. / 339200, 22. / 525, -1. / 40};

}  // namespace deadeye::dormand_prince
