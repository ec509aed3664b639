#pragma once

#include <cmath>

namespace deadeye {

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  friend constexpr bool operator==(const Vec3&, const Vec3&) = default;
};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(Vec3 a, double k) { return {a.x * k, a.y * k, a.z * k}; }
constexpr Vec3 operator*(double k, Vec3 a) { return a * k; }
constexpr Vec3 operator/(Vec3 a, double k) { return {a.x / k, a.y / k, a.z / k}; }
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }

constexpr double Dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 Cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
constexpr Vec3 Lerp(Vec3 a, Vec3 b, double share) { return a + (b - a) * share; }
constexpr bool IsZero(Vec3 a) { return a == Vec3{}; }

inline bool IsFinite(Vec3 a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

inline double Norm(Vec3 a) {
  constexpr double kLift = 0x1p600;  // Brings a square that would underflow back into range.
  const double square = Dot(a, a);
  if (square > 1e-280) [[likely]] {
    return std::sqrt(square);
  }
  return std::sqrt(Dot(a * kLift, a * kLift)) / kLift;
}

inline double Distance(Vec3 a, Vec3 b) { return Norm(a - b); }

// The unit vector along `a`, or `fallback` if `a` is zero.
inline Vec3 UnitOr(Vec3 a, Vec3 fallback) {
  const double length = Norm(a);
  if (length > 1e-280) [[likely]] {
    return a / length;
  }
  a = a * 0x1p600;  // A subnormal length has too few digits to divide by.
  return length > 0 ? a / Norm(a) : fallback;
}

// A moving point at one instant.
struct State {
  Vec3 position;
  Vec3 velocity;
};

}  // namespace deadeye
