#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// The greatest magnitude of any input, and the longest flight.
inline constexpr double kMaxMagnitude = 1e12;

// A field's path, such as Path("target.samples")[2].Dot("time"). It is spelled out only for an
// error. It refers to the path that it extends, so name each part that outlives the expression.
class Path {
 public:
  Path(const char* name) : name_(name) {}  // NOLINT(google-explicit-constructor)

  Path Dot(const char* name) const { return {this, name, 0}; }
  Path operator[](size_t index) const { return {this, nullptr, index}; }
  std::string ToString() const;

 private:
  Path(const Path* parent, const char* name, size_t index)
      : parent_(parent), name_(name), index_(index) {}

  const Path* parent_ = nullptr;
  const char* name_;
  size_t index_ = 0;
};

// Checks input. It keeps the first error, as "path: is this; must be that", and every warning.
class Validator {
 public:
  // In a planar world, vectors must have z = 0.
  explicit Validator(bool planar = false) : planar_(planar) {}

  void Within(const Path& path, double value, double low, double high) {
    if (!(value >= low && value <= high)) FailRange(path, value, low, high);
  }
  void Number(const Path& path, double value) {
    Within(path, value, -kMaxMagnitude, kMaxMagnitude);
  }
  void NonNegative(const Path& path, double value) { Within(path, value, 0, kMaxMagnitude); }
  void Positive(const Path& path, double value) {
    if (!(value > 0 && value <= kMaxMagnitude)) FailValue(path, value, "above 0 and at most 1e12");
  }
  void Vector(const Path& path, Vec3 value);
  void Direction(const Path& path, Vec3 value);  // A vector that is not zero.

  // In a 2D view, `value` must be 0, or rounding noise beside the `rest` of its vector.
  void InPlane(const Path& path, double value, double rest,
               std::string_view allowed = "0 in a 2D view") {
    if (planar_ && value != 0) CheckNoise(path, value, rest, allowed);
  }

  // Enumerators run from 0 to `last` without gaps.
  template <typename Enum>
  void Known(const Path& path, Enum value, Enum last) {
    if (value < Enum{} || value > last) FailValue(path, static_cast<int>(value), "a known value");
  }

  void Fail(const Path& path, std::string_view problem);
  void FailValue(const Path& path, double value, std::string_view allowed);
  // For a field that is valid but has no effect.
  void Warn(const Path& path, std::string_view reason);

  bool ok() const { return status_.ok(); }
  bool saw_noise() const { return saw_noise_; }  // Out of the plane, for the caller to drop.
  bool planar() const { return planar_; }
  const absl::Status& status() const { return status_; }
  std::vector<std::string>& warnings() { return warnings_; }

 private:
  void CheckNoise(const Path& path, double value, double rest, std::string_view allowed);
  void FailRange(const Path& path, double value, double low, double high);

  bool planar_;
  bool saw_noise_ = false;
  absl::Status status_;
  std::vector<std::string> warnings_;
};

}  // namespace deadeye
