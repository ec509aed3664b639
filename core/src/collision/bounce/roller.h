#pragma once

#include <optional>

#include "core/src/collision/bounce/impulse.h"
#include "core/src/collision/bounce/surroundings.h"
#include "core/src/collision/obstacle_set.h"
#include "core/src/flight/flight_model.h"
#include "deadeye/core/base/budget.h"

namespace deadeye::bounce {

// Moves a ball that slides or rolls on surfaces, in steps of steady acceleration. On flat ground
// without drag they are exact and long; they shorten at curves, edges and changes of friction.
class Roller {
 public:
  struct Step {
    double duration;
    Ball end;
    double until;                // Less than the duration where it leaves a triangle.
    bool keeps_to_faces = true;  // Until then, each support is the face of one triangle.
  };
  struct Tolerances {
    double slack;  // Of its distance from a surface.
    double path;   // Of its way along them.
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

  // The next step, of at most `longest`. It heeds only the supports. Unset once the budget is
  // exhausted.
  std::optional<Step> Next(const Ball& ball, const Touches& supports, double longest,
                           Tolerances tolerances, const Passage& passage);

  // For a ball that has been through the air: its last step says nothing of the next.
  void Restart() {
    duration_ = kFirstDuration;
    hop_time_ = 0;
  }

  // The ball makes hops that are too low to be flown, for this long. It has no rolling resistance
  // while it hops, so its next steps are spared that much of it.
  void Hop(double duration) { hop_time_ = duration; }

  // The ball has taken that much of a step.
  void Take(const Step& step, double duration) {
    const double hopped = std::min(hop_time_, duration);
    spared_time_ = std::max(0.0, spared_time_ + hopped - SparedShare(step.duration) * duration);
    hop_time_ -= hopped;
  }

 private:
  static constexpr double kFirstDuration = 1;

  using Faces = absl::InlinedVector<std::optional<Triangle>, 2>;  // One for each support.
  struct Trial {
    std::optional<Ball> end;  // Unset if the step is too long.
    double scale = 0.5;       // Of its duration, for the next to try.
  };

  double SparedShare(double duration) const {
    const double time = hop_time_ + spared_time_;
    return time > 0 ? std::min(1.0, time / duration) : 0;
  }
  double DragRate(const Ball& ball) const;
  Trial Try(const Ball& start, const Touches& supports, const Faces& faces, double duration,
            Tolerances tolerances, const Passage& passage);

  const ObstacleSet& obstacles_;
  const FlightModel& model_;
  const Material& material_;
  double radius_;
  Budget& budget_;
  double duration_ = kFirstDuration;  // To try next.
  double hop_time_ = 0;
  double spared_time_ = 0;  // Of past hops, that no step has been spared yet.
};

}  // namespace deadeye::bounce
