#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/src/collision/bounds.h"
#include "core/src/collision/shared_part.h"
#include "core/src/collision/solid.h"

namespace deadeye {

// The convex hull of some points, as a solid. They are first rounded to 2^-40 of its size, which
// makes every decision exact. Points on one plane or line give a hull that is one such step thick.
class Hull {
 public:
  // There must be at least one.
  explicit Hull(std::span<const Vec3> points);

  Gap GapTo(Vec3 point) const;
  Bounds bounds() const { return bounds_; }
  int64_t face_count() const { return std::ssize(faces_); }
  size_t bytes() const { return BytesOf(vertices_) + BytesOf(faces_); }

  Vec3 origin;

 private:
  struct Face {
    Vec3 normal;
    double offset;  // Of its plane, from the origin.
    std::array<int, 3> corners;
  };

  std::vector<Vec3> vertices_;  // From the origin.
  std::vector<Face> faces_;
  Bounds bounds_;
};

// What one GapTo costs, in a budget's steps.
inline int64_t StepsOf(const Hull& hull) { return 1 + hull.face_count() / 8; }
template <typename Solid>
constexpr int64_t StepsOf(const Solid& /*solid*/) {
  return 1;
}

}  // namespace deadeye
