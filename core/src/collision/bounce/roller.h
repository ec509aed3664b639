#pragma once

#include <optional>

#include "core/src/collision/bounce/impulse.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/flight/flight_model.h"
#include "deadeye/core/base/budget.h"

namespace deadeye::bounce {

// The surfaces within `reach` of a point, less the seams where one carries on into the next. An
// edge counts only if it stands out by more than `flush`.
Touches SurfacesNear(const ObstacleSet& obstacles, Vec3 point, double reach, double flush,
                     const Passage& passage, Budget& budget);

// Limits that keep a velocity, as seen by one who moves at `frame`, from going into any surface.
Limits LimitsOf(const Touches& surfaces, Vec3 frame = {});

// How fast a velocity leaves a surface.
inline double SpeedFrom(const Touch& surface, Vec3 velocity) {
  return Dot(velocity - surface.velocity, surface.normal);
}

// Moves a ball that slides or rolls on surfaces, in steps of steady acceleration. On flat ground
// without drag they are exact and long; they shorten at curves, edges and changes of friction.
class Roller {
 public:
  struct Step {
    double duration;
    Ball end;
  };

  // `model` has no ticks. It and the rest must outlive the roller.
  Roller(const ObstacleSet& obstacles, const FlightModel& model, const Material& material,
         double radius, Budget& budget)
      : obstacles_(obstacles),
        model_(model),
        material_(material),
        radius_(radius),
        budget_(budget) {}

  // The air, with the spin that the ball has now.
  Air AirAround(const Ball& ball) const;
  Vec3 FreeAcceleration(const Ball& ball) const;

  // Whether the supports keep a ball that has all but stopped from speeding up again.
  bool Holds(const Ball& ball, const Touches& supports, double least_speed) const;

  // The next step, of at most `longest`, that strays by at most `slack`. It heeds only the
  // supports. Unset once the budget is exhausted.
  std::optional<Step> Next(const Ball& ball, const Touches& supports, double longest, double slack,
                           const Passage& passage);

  // Makes the next step no longer than this.
  void Shorten(double duration) { duration_ = duration; }

 private:
  double DragRate(const Ball& ball) const;
  std::optional<Ball> Try(const Ball& start, const Touches& supports, double duration, double slack,
                          const Passage& passage);

  const ObstacleSet& obstacles_;
  const FlightModel& model_;
  const Material& material_;
  double radius_;
  Budget& budget_;
  double duration_ = 1;  // To try next.
};

}  // namespace deadeye::bounce
