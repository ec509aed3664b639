// Four rooms with crates and pillars, and a sliding door between each two.
#pragma once

#include <optional>
#include <vector>

#include "client/examples/arena/basics.h"

namespace arena {

struct Brush {
  Vec3 low;
  Vec3 high;
  Vec3 velocity;

  Vec3 middle() const { return (low + high) / 2; }
};

struct Trace {
  double share = 1;  // Of the move.
  Vec3 normal;
};

class Level {
 public:
  explicit Level(Dice& dice);

  void Tick();

  // Where a straight move first enters a brush or a door.
  std::optional<Trace> Cast(Vec3 from, Vec3 move) const;
  bool Sees(Vec3 from, Vec3 to) const { return !Cast(from, to - from); }
  bool HasRoomAt(Vec3 feet) const;
  Vec3 RandomPlace(Dice& dice) const;

  const std::vector<Brush>& brushes() const { return brushes_; }
  const std::vector<Brush>& doors() const { return doors_; }

 private:
  std::vector<Brush> brushes_;
  std::vector<Brush> doors_;
  int ticks_ = 0;
};

}  // namespace arena
