#pragma once

#include <limits>

namespace deadeye {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
// The share of a result that a chain of arithmetic may lose.
inline constexpr double kRounding = 1e-13;
// The time of an event that does not come.
inline constexpr double kNever = kInfinity;
// What a function gives a search where it has no value.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

}  // namespace deadeye
