// What can be said of a shot by flying it: for single calls, volley rows and classic methods alike.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "core/src/flight/flight.h"
#include "core/src/math/search.h"
#include "core/src/solve/problem.h"
#include "core/src/solve/shot.h"
#include "deadeye/core/aim/solution.h"

namespace deadeye {

// Flies one shot once, for every question about it. Its answers mean nothing once the budget is
// exhausted. The problem must outlive it.
class Judge {
 public:
  Judge(const Problem& problem, const Shot& shot);
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;

  // From the projectile to the target, after `flight_time`.
  Vec3 Gap(double flight_time);
  double MissDistance() { return Norm(Gap(shot_.flight_time)); }

  // The flight time, between two, at which the shot is closest to the target, and the distance.
  Sample ClosestApproach(double from, double until);

  // The first limit of the launcher or the engine that the shot breaks.
  std::optional<Rejection> BrokenLimit();

  // What the barrel pokes through, if anything.
  std::optional<Contact> BarrelContact();

  // The first obstacle that the barrel or the shot meets before the target.
  std::optional<Contact> Blocker();

  bool IsUsable() { return !BrokenLimit() && !Blocker(); }

  // The shot in full, or nothing if a number of it overflows.
  std::optional<Solution> Describe();

  // Adds the shot to the solutions, or else to the rejected shots.
  void File(const Solution& solution, Shots& shots);

 private:
  const Problem& problem_;
  Shot shot_;
  FlightModel model_;
  Flight flight_;
};

// Sorts shots into solutions and rejected shots, and names the outcome.
absl::StatusOr<Shots> JudgeAll(const Problem& problem, const Found& found);

struct Choice {
  Outcome outcome = Outcome::kOutOfReach;
  std::optional<Shot> shot;  // With a hit, or the one that is blocked.
  int obstacle_index = -1;   // What blocks it.
};

// Judges only as many shots as it must.
absl::StatusOr<Choice> Choose(const Problem& problem, const Found& found, Arc arc);

}  // namespace deadeye
