#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/src/query/throws/thrower.h"

namespace deadeye {

// The launches that a thrower can make, as points: x is the yaw and y the pitch, in radians in the
// mount's frame, and z is the logarithm of the speed. A step in any of them changes the launch
// velocity by about the same share.
class AimSpace {
 public:
  static constexpr std::array kAxes{&Vec3::x, &Vec3::y, &Vec3::z};

  // The thrower must outlive it.
  explicit AimSpace(const Thrower& thrower);

  // Textbook arcs that come down at the target or short of it. A steep lob is too narrow a part of
  // the space for the spread to find soon.
  std::vector<Vec3> Lobs() const;
  // An endless even spread, denser toward the target's bearing.
  Vec3 Spread(int index) const;
  // The same within `radius` of an aim, along each axis.
  Vec3 SpreadAround(Vec3 aim, double radius, int index) const;
  // About how far apart the first `count` points of the spread are.
  double Spacing(int count) const;

  Vec3 Clamp(Vec3 aim) const;
  bool IsFree(double Vec3::* axis) const { return low_.*axis < high_.*axis && !IsFlip(axis); }
  int dimensions() const;

  // Unset where the launcher cannot point that way.
  std::optional<Shot> ShotAt(Vec3 aim) const;

 private:
  // From 0 to 1 along each free axis, and a half along any other.
  Vec3 EvenShares(int index) const;

  // In a side view, the yaw only says which way it faces.
  bool IsFlip(double Vec3::* axis) const {
    return axis == &Vec3::x && problem_.scene.view() == View::kSide;
  }

  const Problem& problem_;
  Vec3 low_;
  Vec3 high_;
  double bearing_;  // The allowed yaw that is nearest to the target's.
  double slowest_;  // Of the spread, as logarithms.
  double fastest_;
};

}  // namespace deadeye
