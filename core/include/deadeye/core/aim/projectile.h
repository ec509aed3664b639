#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "deadeye/core/flight/phase.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// The launch modes. Speeds and pitches are the weapon's own, before inherited velocity.

struct FixedSpeed {
  double speed = 0;
};

// With one of the heights, gravity is solved for; with neither, only the vertical speed is.
struct LateralLaunch {
  double speed = 0;  // Over the ground plane.
  std::optional<double> apex_height;
  std::optional<double> midflight_height;
};

struct FixedFlightTime {
  double flight_time = 0;
};

struct FixedPitch {
  double pitch_degrees = 0;  // Between -90 and 90.
};

struct FixedApex {
  double apex_height = 0;  // Above the launch point, and passed on the way to the target.
};

struct LeastSpeed {};

enum class Preference { kSoonest = 0, kLeastSpeed = 1 };

struct SpeedRange {
  double min_speed = 0;
  double max_speed = 0;
  Preference preference = Preference::kSoonest;
};

struct FixedImpactPitch {
  double pitch_degrees = 0;  // Of the velocity on arrival: -50 drops into a hoop.
};

using Launch = std::variant<std::monostate, FixedSpeed, LateralLaunch, FixedFlightTime, FixedPitch,
                            FixedApex, LeastSpeed, SpeedRange, FixedImpactPitch>;

// Adjusts an asked height to each shot.
struct HeightRule {
  double full_height_distance = 0;  // Inside this ground distance, it shrinks in proportion.
  bool above_higher_end = false;    // Measure from the higher of the launch and impact points.
};

enum class BounceRule { kUnspecified = 0, kQuake3 = 1, kSource = 2, kUnreal = 3 };

// How a ball or grenade behaves on obstacles.
struct Bounce {
  double restitution = 0;                // From 0 to 1.
  double friction = 0;                   // Coulomb's coefficient.
  double rolling_resistance = 0;         // A share of the acceleration that presses it down.
  std::optional<double> fuse_time;       // Unset: it goes on until it is at rest.
  std::optional<double> inertia_factor;  // I / (m r^2). Unset: 0.4, a solid ball.
  // The share of the velocity along a surface that a contact keeps, in place of friction.
  std::optional<double> tangent_retention;
  double stop_speed = 0;                       // It rests on a floor when it is slower.
  std::optional<double> floor_slope_degrees;   // The steepest floor. Unset: 45.
  double lift = 0;                             // Off the surface, after each bounce.
  BounceRule rule = BounceRule::kUnspecified;  // Fills in what is unset or 0.
};

// What is fired, and how.
struct Projectile {
  Launch launch;
  std::optional<double> linear_damping;  // In the engine's own terms. Unset: its default.
  double quadratic_drag = 0;             // k in dv/dt = -k |v - wind| (v - wind).
  std::optional<double> gravity_scale;   // Unset: 1.
  double radius = 0;
  std::optional<double> max_flight_time;  // Unset: 1e12, or what the work budget allows.
  Vec3 acceleration;                      // A steady push beside gravity.
  HeightRule height_rule;
  Vec3 spin;                        // Radians per unit of time.
  double magnus = 0;                // k in dv/dt = k spin x (v - wind).
  bool whole_ticks = false;         // Round the flight time to one of the engine's ticks.
  std::optional<Bounce> bounce;     // Set to follow the projectile through bounces.
  std::vector<Phase> phases;        // From launch. After the last, the settings above hold.
  std::optional<double> top_speed;  // The velocity is scaled down to it in flight.
};

}  // namespace deadeye
