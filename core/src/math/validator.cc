#include "core/src/math/validator.h"

#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace deadeye {
namespace {

// With every digit that matters, so that a value just past a bound does not print as the bound.
std::string Spell(double value) {
  if (std::isnan(value)) return "NaN";
  std::array<char, 32> text;
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  return absl::StrReplaceAll(absl::string_view(text.data(), end - text.data()), {{"e+", "e"}});
}

}  // namespace

std::string Path::ToString() const {
  if (parent_ == nullptr) return name_;
  return name_ != nullptr ? absl::StrCat(parent_->ToString(), ".", name_)
                          : absl::StrCat(parent_->ToString(), "[", index_, "]");
}

void Validator::Vector(const Path& path, Vec3 value) {
  Number(path.Dot("x"), value.x);
  Number(path.Dot("y"), value.y);
  Number(path.Dot("z"), value.z);
  InPlane(path.Dot("z"), value.z, std::abs(value.x) + std::abs(value.y));
}

void Validator::CheckNoise(const Path& path, double value, double rest, std::string_view allowed) {
  // What a turn in single precision leaves of a vector, and in double precision of a position.
  constexpr double kNoiseShare = 1e-6;
  constexpr double kLeastNoise = 1e-10;
  if (!(std::abs(value) <= kNoiseShare * rest + kLeastNoise)) FailValue(path, value, allowed);
  saw_noise_ = true;
}

void Validator::Direction(const Path& path, Vec3 value) {
  Vector(path, value);
  if (planar_) value.z = 0;
  if (IsZero(value)) Fail(path, "is zero; must be a direction");
}

void Validator::Fail(const Path& path, std::string_view problem) {
  if (ok()) status_ = absl::InvalidArgumentError(path.ToString().append(": ").append(problem));
}

void Validator::FailValue(const Path& path, double value, std::string_view allowed) {
  if (ok()) Fail(path, absl::StrCat("is ", Spell(value), "; must be ").append(allowed));
}

void Validator::FailRange(const Path& path, double value, double low, double high) {
  FailValue(path, value, absl::StrCat("a number from ", Spell(low), " to ", Spell(high)));
}

void Validator::Warn(const Path& path, std::string_view reason) {
  warnings_.push_back(path.ToString().append(": ").append(reason));
}

}  // namespace deadeye
