#pragma once

namespace deadeye {

// The curve through one step of a smooth flight that matches the position, the velocity and the
// acceleration at both ends. `s` runs from 0 to 1. T is a number or a vector.
template <class T>
class Quintic {
 public:
  struct End {
    T position;
    T velocity;
    T acceleration;
  };

  Quintic(const End& from, const End& to, double duration)
      : duration_(duration),
        c0_(from.position),
        c1_(from.velocity * duration),
        c2_(from.acceleration * (duration * duration / 2)) {
    const T x = to.position - c0_ - c1_ - c2_;
    const T v = to.velocity * duration - c1_ - 2 * c2_;
    const T a = to.acceleration * (duration * duration / 2) - c2_;
    c3_ = 10 * x - 4 * v + a;
    c4_ = 7 * v - 15 * x - 2 * a;
    c5_ = 6 * x - 3 * v + a;
  }

  T Position(double s) const {
    return c0_ + s * (c1_ + s * (c2_ + s * (c3_ + s * (c4_ + s * c5_))));
  }
  T Velocity(double s) const {
    return (c1_ + s * (2 * c2_ + s * (3 * c3_ + s * (4 * c4_ + s * 5 * c5_)))) / duration_;
  }

 private:
  double duration_;
  T c0_;
  T c1_;
  T c2_;
  T c3_{};
  T c4_{};
  T c5_{};
};

}  // namespace deadeye
