// For each launch time and flight time there is one launch that arrives at the target just then.
//
// It is found as its throw: a vector along the aim, as long as the way that the launch itself
// carries the shot. In closed form the throw is the gap to the target, less the fall and the
// inherited drift. Under simulation it is nearly that, and Newton's method makes up the rest. Each
// flight leaves a linear model of its neighbours, so most launches need no flight of their own.
//
// Only speeds within some bounds are flown. A throw beyond them stands for a shot at the bound,
// stretched away from where a dropped body would be. Its length then says how far the target lies
// outside those shots' reach, or inside it, which stays tame where the speed needed would not.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/src/math/constants.h"
#include "core/src/solve/problem.h"
#include "core/src/solve/shot.h"

namespace deadeye {

struct SpeedBounds {
  double slowest = 0;
  double fastest = kInfinity;
};

// What a launch mode may ask of a flight. Heights are above the muzzle.
struct Profile {
  Vec3 position;  // At its end, from the pivot.
  Vec3 velocity;
  double rise = 0;    // To its highest point.
  double fall = 0;    // From there to its end.
  double middle = 0;  // The height at half the time.
};

// One of the family of launches that meet the target.
struct Member : Shot {
  bool hits = false;          // Else no real launch arrives then, and the rest is a guess.
  bool flown = false;         // It comes from a simulated flight, not from the closed form.
  double length = 0;          // Of the throw.
  double reach = 0;           // How much longer the throw is for each unit of speed.
  double speed_rate = 0;      // The change of `speed` with the flight time.
  double gain = 1;            // About the most that the throw moves as the target does.
  double size = 0;            // A length on the scale of this shot.
  double error = 0;           // How far the throw may be off, for want of more work.
  double noise = 0;           // How far it may be off after all the work that can be done.
  double margin = kInfinity;  // Below 0, it is not on its branch of the family.
  Profile profile;            // Under simulation, if the constraint asks for it.
  Vec3 correction;            // Newton's step from the nearest flight.
};

class Shooting {
 public:
  Shooting(const Problem& problem, SpeedBounds speeds);

  // In closed form this is exact. Under simulation it goes by the flight that Converge has chosen.
  Member Estimate(double launch_time, double flight_time, Vec3 gravity) const;

  // Calls `solve`, which picks among estimates, and flies its pick, until that is within
  // `tolerance` of its size. The times say where to start. If that fails, its noise is infinite.
  Member Converge(double launch_time, double flight_time, double tolerance,
                  absl::FunctionRef<Member()> solve);

  // The least tolerance that is worth asking for.
  double final_tolerance() const { return final_tolerance_; }
  // The greatest speed that is flown along a shot's aim.
  double Fastest(const Shot& shot) const;
  // Whether Newton's method has ever failed.
  bool lost() const { return failures_ > 0; }
  void ForgetFailures() { failures_ = 0; }

 private:
  // A flight, and how its profile varies.
  struct LocalModel {
    Shot shot;           // Its speed is within the bounds.
    double stretch = 1;  // The throw's length over the shot's own.
    int side = 0;        // Of the bounds that the throw's speed is on: -1, 0 or 1.
    Profile profile;
    std::array<Vec3, 3> axes;  // Of the throw.
    std::array<Profile, 3> by_throw;
    std::array<Vec3, 3> duals;  // Give the change along each axis that moves the end by a vector.
    Profile by_time;
    Profile by_gravity;
    Profile by_launch_time;
    Vec3 acceleration;
    double fade_rate = 0;  // Drag eases as it slows the shot.
    double straight_from = 0;
    double straight_until = 0;
    double gain = 1;
    double curvature = 0;
    double bias = 0;       // The error that no step mends, as a share of the size.
    double staleness = 0;  // How fast it ages with the launch time, for the target's motion
    double curl = 0;       // and for the launcher's.
  };

  double BurnDistance(double flight_time) const;
  double LengthOf(double speed, double flight_time, double reach) const;
  void SetThrow(Vec3 throw_vector, double reach, Member& member) const;
  void Extrapolate(const LocalModel& model, Vec3 gap, Vec3 target_velocity, double reach,
                   Member& member) const;
  double GuessError(const Member& member, double fall, Vec3 inherited) const;
  // Returns about what the nearest flight errs by.
  double Choose(double launch_time, double flight_time, double tolerance);
  bool Fly(const Member& member, Accuracy accuracy, LocalModel& model) const;
  bool FlyChanges(Accuracy accuracy, LocalModel& model) const;

  const Problem& problem_;
  SpeedBounds speeds_;
  double barrel_;
  bool simulated_;
  double drag_ = 0;  // In the air at the pivot.
  double lift_rate_ = 0;
  double phase_force_ = 0;  // The most that a phase changes the acceleration by.
  double thrust_ = 0;
  double burn_time_ = 0;
  double rough_bias_ = 0;
  double final_tolerance_;
  std::vector<LocalModel> models_;
  size_t oldest_ = 0;
  LocalModel* chosen_ = nullptr;
  int failures_ = 0;
};

}  // namespace deadeye
