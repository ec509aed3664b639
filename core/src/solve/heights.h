// Measures of a flight's height, for the launch modes that ask for one.
#pragma once

#include "core/src/solve/problem.h"
#include "core/src/solve/shooting.h"

namespace deadeye {

// A flight's end, and the other parts of a profile that the problem's constraint needs.
Profile FlyProfile(const Problem& problem, const FlightModel& model, const Shot& shot);
// Those of a member, under the model that it comes from.
Profile ProfileOf(const Problem& problem, const Member& member);

// One measure, of the height that is asked under the height rule, and of the member's own.
struct Heights {
  double asked = 0;
  double flown = 0;
};

// sqrt(rise) + sqrt(fall). In a vacuum that is linear in the flight time, so unlike the apex itself
// it crosses cleanly even where the apex is at one end of the flight. A flight that only climbs or
// only falls is marked down by how steeply it does.
Heights ApexRoots(const Problem& problem, const Member& member, double apex_height);

// Gravity times the flight time's square, for a parabola of that height.
Heights ApexSags(const Problem& problem, const Member& member, double apex_height);
Heights MidflightSags(const Problem& problem, const Member& member, double midflight_height);

// How far the apex that is asked for lies above the target.
double Headroom(const Problem& problem, const Member& member, double apex_height);

bool ApexIsBelowTarget(const Problem& problem, const Member& member, double apex_height);

// The weapon's own vertical speed that, beside a `ground` velocity, peaks at the asked height.
double ClimbSpeed(const Problem& problem, Shot shot, Vec3 ground, double apex_height);

}  // namespace deadeye
