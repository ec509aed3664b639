#pragma once

#include <vector>

#include "core/src/solve/shot_family.h"
#include "core/src/solve/time_span.h"

namespace deadeye {

// Every part of a turret's family on which `excess` may be zero, or where the arc is free, below
// zero. Unlike a search by flight time, it follows a target that outpaces the turret.
std::vector<Branch> TurretBranches(ShotFamily& family, const TimeSpan& span,
                                   ShotFamily::Measure excess);

}  // namespace deadeye
