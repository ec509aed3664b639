#include "core/src/collision/bounce/script.h"

namespace deadeye::bounce {
namespace {

Script PresetOf(BounceRule rule) {
  switch (rule) {
    case BounceRule::kQuake3:  // G_BounceMissile. A floor's normal has a z over 0.2.
      return {.restitution = 0.65,
              .tangent_retention = 0.65,
              .stop_speed = 40,
              .floor_slope_degrees = 78.46304096718453,
              .lift = 1,
              .impact = Impact::kAtContact,
              .on_floor = Remainder::kLost,
              .on_wall = Remainder::kLost};
    case BounceRule::kSource:  // ResolveFlyCollisionCustom. A floor's normal has a z over 0.7.
      return {.restitution = 0.45,
              .tangent_retention = 0.45,
              .stop_speed = 30,
              .floor_slope_degrees = 45.5729959991943,
              .impact = Impact::kAtTickEnd,
              .on_wall = Remainder::kLost,
              .halts_on_walls = true};
    case BounceRule::kUnreal:  // UProjectileMovementComponent, which stops on any surface.
      return {.restitution = 0.6,
              .tangent_retention = 0.8,
              .stop_speed = 5,
              .floor_slope_degrees = 180,
              .impact = Impact::kAtContact,
              .on_floor = Remainder::kFall,
              .on_wall = Remainder::kFall,
              .slides = true};
    case BounceRule::kUnspecified:
      break;
  }
  return {};
}

}  // namespace

Script ScriptOf(const Bounce& bounce) {
  Script script = PresetOf(bounce.rule);
  if (bounce.restitution > 0) script.restitution = bounce.restitution;
  if (bounce.tangent_retention) script.tangent_retention = bounce.tangent_retention;
  if (bounce.stop_speed > 0) script.stop_speed = bounce.stop_speed;
  if (bounce.floor_slope_degrees) script.floor_slope_degrees = *bounce.floor_slope_degrees;
  if (bounce.lift > 0) script.lift = bounce.lift;
  return script;
}

}  // namespace deadeye::bounce
