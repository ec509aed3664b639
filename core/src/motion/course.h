#pragma once

#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "deadeye/core/math/frame.h"
#include "deadeye/core/math/vec3.h"
#include "deadeye/core/motion/target.h"

namespace deadeye {

// Where a target will be: every kind of motion, as a chain of smooth legs.
class Course {
 public:
  // Steady acceleration from `start` until the next leg. Under a turn, the velocity and the
  // acceleration both swing about up from how they point at `start`.
  struct Leg {
    double start = 0;
    Vec3 position;
    Vec3 velocity;
    Vec3 acceleration;
  };

  // One leg for ever.
  explicit Course(Vec3 position, Vec3 velocity = {}, Vec3 acceleration = {});
  // `target` must be valid.
  Course(const Target& target, const Frame& frame);

  // Straight from each sample to the next, and on at the last velocity. The first is at time 0.
  explicit Course(std::span<const TimedPosition> samples);

  // Sends the last leg, which must be at rest, straight to each sample, and rests at the last.
  void Connect(std::span<const TimedPosition> samples);

  // The same motion, somewhere else.
  Course Shifted(Vec3 offset) const;

  // The motion at `time` from now, as a leg that starts then.
  Leg At(double time) const;
  Vec3 Position(double time) const { return At(time).position; }

  // No less than its greatest speed between two times, as seen from something at `velocity`.
  double TopSpeed(double from, double until, Vec3 velocity = {}) const;

  // When it comes to rest for good, if it does.
  std::optional<double> RestTime() const;

  // The first starts at 0, and the last never ends.
  std::span<const Leg> legs() const { return {legs_.data(), legs_.size()}; }
  double turn_rate() const { return turn_rate_; }  // Radians per unit of time.

 private:
  const Leg* LegAt(double time) const;
  Leg Turned(const Leg& leg, double time) const;
  void Follow(std::span<const TimedPosition> samples);
  void Steer(const Target& target, const Frame& frame);

  absl::InlinedVector<Leg, 1> legs_;
  Vec3 up_;
  double turn_rate_ = 0;
};

}  // namespace deadeye
