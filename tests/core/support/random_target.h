#pragma once

#include "deadeye/core/motion/target.h"
#include "tests/core/support/dice.h"

namespace deadeye::testing {

// On any kind of course that ReferencePosition knows.
inline Target RandomTarget(Dice& dice) {
  Target target{.position = dice.InBox(40, 6), .velocity = dice.InBox(dice.OneIn(8) ? 25 : 6, 1)};
  switch (dice.Below(9)) {
    case 0:
      target.velocity = {};
      break;
    case 1:
      target.acceleration = dice.InBox(2, 1);
      break;
    case 2:
      target.acceleration = dice.InBox(4, 0);
      target.max_speed = Norm(target.velocity) + dice.Between(0.5, 5);
      break;
    case 3:
      target.braking = dice.Between(1, 6);
      break;
    case 4:
      target.velocity.y = dice.Between(0, 9);
      target.acceleration = {0, -9.81, 0};
      target.floor_height = target.position.y - dice.Between(0, 4);
      break;
    case 5:
      target.turn_rate_degrees = dice.Between(-150, 150);
      break;
    case 6:
      target.velocity = {};
      target.path = WaypointPath{.speed = dice.Between(2, 15)};
      for (int i = 0; i < 4; ++i)
        target.path->waypoints.push_back(target.position + dice.InBox(12, 1));
      break;
    case 7:
      target.velocity = {};
      for (int i = 1; i < 6; ++i)
        target.samples.push_back({i * 0.7, target.position + dice.InBox(5, 1)});
      break;
    default:
      break;
  }
  return target;
}

}  // namespace deadeye::testing
