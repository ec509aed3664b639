// For each flight time there is one launch that arrives at the target just then. Every launch mode
// is a condition on that family of shots, and so a search along one line.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "core/src/solve/shot.h"
#include "core/src/solve/time_span.h"

namespace deadeye {

// How a search for shots ended.
enum class Search {
  kComplete,
  kCutShort,      // There may be more shots than it found.
  kPointBlank,    // The target is inside the barrel's swing.
  kNoLeastSpeed,  // Every later shot is slower still.
};

struct Found {
  ShotList shots;
  Search search = Search::kComplete;
};

struct Member : Shot {
  bool hits = false;      // Else no launch that was tried arrives then, and the rest is a guess.
  double speed_rate = 0;  // The change of `speed` with the flight time.
  double excess = 0;      // By how much it fails a search's condition, as a speed.
  double reach = 0;       // How far the impact moves for each unit of launch speed, roughly.
  double weight = 0;      // A speed times this stays tame as the flight time goes to zero.
  double noise = 0;       // The error of such a weighted speed.
};

class ShotFamily {
 public:
  // Under simulation, it follows the family only somewhat beyond `speeds`.
  ShotFamily(const Problem& problem, double launch_time, SpeedBounds speeds = {});

  Member At(double flight_time) { return At(flight_time, problem_.model.gravity); }
  Member At(double flight_time, Vec3 gravity);

  // Gives the member at a flight time, with its `excess` set.
  using Measure = absl::FunctionRef<Member(double)>;

  // The members at which the excess is zero or jumps across zero.
  std::vector<Member> Crossings(const TimeSpan& span, Measure measure);

  // The members that hit with no excess.
  Found Roots(const TimeSpan& span, Measure measure);

  // Whether a search of `span` has been thorough. An open end is no reason to doubt what was found,
  // but "no shot" needs proof.
  Search SearchOf(const TimeSpan& span, bool found_any) const;

  const Problem& problem() const { return problem_; }
  double launch_time() const { return launch_time_; }

 private:
  // A simulated member as its throw, direction * (speed * time + barrel), which unlike the launch
  // velocity changes slowly with time.
  struct Known {
    double time;
    Vec3 throw_vector;
    Vec3 throw_rate;
  };

  void SetThrow(Vec3 throw_vector, Member& member) const;
  void Simulate(const Course::Leg& target, Vec3 throw_vector, Member& member);

  const Problem& problem_;
  double launch_time_;
  Vec3 pivot_;
  double barrel_;
  double natural_speed_ = 0;
  double speed_cap_ = 0;
  std::vector<Known> known_;
  bool lost_ = false;
};

}  // namespace deadeye
