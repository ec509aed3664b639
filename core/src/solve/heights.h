// The launch modes that ask for a height.
#pragma once

#include "core/src/solve/shot.h"
#include "core/src/solve/shot_family.h"

namespace deadeye {

// The height above the launch point that `asked` means for this shot, under the height rule.
double AskedHeight(const Problem& problem, const Shot& shot, double asked);

// The member at `flight_time`, with no excess where it passes the asked apex on its way.
Member MeasureApex(ShotFamily& family, double flight_time, double apex_height);

inline bool SolvesGravity(const Launch& launch) {
  const auto* lateral = std::get_if<LateralLaunch>(&launch);
  return lateral && (lateral->apex_height || lateral->midflight_height);
}

// The member at `flight_time` under the mode's gravity: the model's, or the one that gives a
// lateral launch its height. It does not hit where that would point up.
Member MemberOfMode(ShotFamily& family, double flight_time);

}  // namespace deadeye
