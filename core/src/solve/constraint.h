#pragma once

#include <memory>
#include <optional>

#include "core/src/math/validator.h"
#include "core/src/solve/kernel/flight_times.h"
#include "core/src/solve/problem.h"
#include "core/src/solve/shooting.h"
#include "core/src/solve/time_span.h"
#include "deadeye/core/aim/projectile.h"

namespace deadeye {

// What a launch mode fixes, bounds and prefers. Nothing outside constraint.cc asks which mode it
// is.
class Constraint {
 public:
  static std::unique_ptr<const Constraint> Of(const Launch& launch);

  virtual ~Constraint() = default;

  // Checks the mode, which is required, the height rule and whole ticks. All else needs that to
  // have passed.
  void Validate(const SceneData& scene, const Projectile& projectile, Validator& check) const;

  // By how much a member fails the condition, as a length: zero for a shot of this mode. Where the
  // arc is free, it is how far outside the speeds it is, and below zero within them.
  virtual double Excess(const Problem& problem, const Member& member) const;

  // A length that is zero where the excess has a sharp crease, which could hide shots beside it.
  virtual double Crease(const Problem& problem, const Member& member) const;

  // Makes a member with no excess meet the condition to the last digit. False if it is not a shot
  // of this mode after all.
  virtual bool Settle(const Problem& problem, Member& member) const;

  // Turns any member into the launch of this mode that is most like it. Its speed, if that follows.
  virtual std::optional<double> Conform(const Problem& problem, Member& member) const;

  // The flight times that its shots can have.
  virtual TimeSpan Span(const Problem& problem) const;

  // A speed that the mode itself brings to the scene, with the target at `distance`.
  virtual double OwnSpeed(const Problem& problem, double distance) const;

  // Every flight time of a chase in closed form, if the mode has a short way to be sure of them.
  virtual std::optional<FlightTimes> FlightTimesOf(const Problem& problem,
                                                   const Chase& chase) const;

  // Where gravity is solved for: the gravity that would give a member, in a vacuum, the height
  // that is asked, and the height that it has.
  struct Gravities {
    double asked = 0;
    double flown = 0;
  };
  virtual Gravities GravitiesOf(const Problem& problem, const Member& member) const;

  bool fixes_speed() const { return !preference && speeds.slowest == speeds.fastest; }
  bool leaves_aim_free() const { return preference || fixes_speed(); }
  bool needs_profile() const { return needs_peak || needs_middle || needs_arrival; }

  const char* field = "";  // In a request.
  SpeedBounds speeds;
  std::optional<double> flight_time;
  std::optional<Preference> preference;  // Set where the arc is free.
  bool solves_gravity = false;
  bool fixes_angle = false;  // With no force to bend a shot, every speed then meets it or none.
  // The parts of a profile that it reads.
  bool needs_peak = false;
  bool needs_middle = false;
  bool needs_arrival = false;

 private:
  virtual void ValidateMode(const SceneData& scene, const Projectile& projectile,
                            Validator& check) const = 0;
};

}  // namespace deadeye
