// The shots that meet the target and leave just as the launcher is ready for them. They form
// curves in the plane of launch time and flight time. Every launch mode is a condition on this
// family, and so a search along a line.
#pragma once

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/src/solve/problem.h"
#include "core/src/solve/shooting.h"
#include "core/src/solve/time_span.h"

namespace deadeye {

// One of a turret's axes, turning one way at its full rate.
struct Slew {
  double Angles::* axis = &Angles::yaw;
  double sense = 1;
};

// A part of the plane in which one slew comes onto the aim along a single curve, or else in which
// the mode's condition holds along one. A shot lies where the two curves cross, so either will do.
struct Patch {
  Slew slew;
  double first_launch = 0;
  double last_launch = 0;
  double shortest_flight = 0;
  double longest_flight = 0;
  bool along_launch = false;  // The curve has one point for each launch time, not each flight time.
  double slope = 0;           // The change across the patch of what is zero on the curve.
  bool follows_condition = false;
};

// A curve of the family. Its places run from the first knot to the last: they are flight times, or
// in a patch, numbers from 1 to 2.
struct Branch {
  std::vector<double> knots;
  std::optional<Patch> patch;
};

class ShotFamily {
 public:
  // A search for the constraint's roots needs no gravity solved for members that are far from one.
  enum class Purpose { kAnyMember, kRoots };

  ShotFamily(const Problem& problem, SpeedBounds speeds, Purpose purpose = Purpose::kAnyMember);

  // The member of a branch at a place, to within `tolerance` of its size; by default, exactly.
  Member At(const Branch& branch, double place, double tolerance = 0);
  // The same by flight time. With a turret, the launch time is the one nearest the last.
  Member At(double flight_time, double tolerance = 0);
  // The member that is launched at a given time, ready or not.
  Member Launched(double launch_time, double flight_time, double tolerance = 0);
  void StartNear(double launch_time) { launch_time_ = launch_time; }

  // How far a member's aim lies ahead of a slew at its launch time, as a length.
  double Lag(const Slew& slew, const Member& member) const;

  // A length that varies about as a member's throw does.
  using Measure = absl::FunctionRef<double(const Member&)>;
  using Visitor = absl::FunctionRef<void(double place, Member& member)>;

  // Visits each member at which the measure is zero or jumps across zero.
  void Crossings(const Branch& branch, Measure measure, Visitor visit);
  // Visits each member at which the speed, or the impact time, stops falling or rising.
  void Turns(const Branch& branch, Preference preference, Visitor visit);

  // A turret that the target can outpace may have several launch times for one flight time, of
  // which At sees one. This is the best that an unseen shot of the mode could be, if there may be
  // one.
  struct Doubt {
    double speed = kInfinity;
    double impact_time = kInfinity;
  };
  const Doubt& doubt() const { return doubt_; }
  // For a search that starts again, and covers all that the last did.
  void ForgetFailures() {
    shooting_.ForgetFailures();
    lost_ = false;
  }
  // Notes that a part of the family was left unsearched.
  void GiveUpSome() { lost_ = true; }

  bool has_lost_some() const { return lost_ || shooting_.lost() || problem_.budget.exhausted(); }

  // Whether a search of `span` has been thorough. An open end is no reason to doubt what was found,
  // but "no shot" needs proof.
  Search SearchOf(const TimeSpan& span, bool found_any) const;

  const Problem& problem() const { return problem_; }
  const Shooting& shooting() const { return shooting_; }

 private:
  Member Estimate(double launch_time, double flight_time);
  Member WhenReady(double flight_time, double tolerance);
  Member InPatch(const Patch& patch, double share, double tolerance);
  double Slope(const Branch& branch, const Member& member, Preference preference);
  void FindZeros(const Branch& branch, Measure measure, bool is_slope, Visitor visit);

  const Problem& problem_;
  Shooting shooting_;
  double launch_time_;
  bool seeks_roots_;
  Doubt doubt_;
  bool lost_ = false;
};

// How fast a member's throw can change with its launch time, in the mount's frame.
double ThrowDrift(const Problem& problem, const Member& member);

// Whether a member is the only one of its flight time that the turret is just ready for.
bool HasOneLaunchTime(const Problem& problem, const Member& member, double drift);

}  // namespace deadeye
