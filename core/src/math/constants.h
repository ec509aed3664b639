#pragma once

#include <limits>

namespace deadeye {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The time of an event that does not come.
inline constexpr double kNever = kInfinity;
// What a function gives a search where it has no value.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

}  // namespace deadeye
