#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <span>

#include "core/src/math/simd_targets.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"
#include "tests/core/kernel/scenes.h"

namespace deadeye {

inline std::ostream& operator<<(std::ostream& out, const Chase& chase) {
  out.precision(17);
  for (const Vec3 a : {chase.position, chase.velocity, chase.acceleration, chase.gravity}) {
    out << "{" << a.x << ", " << a.y << ", " << a.z << "}, ";
  }
  return out << chase.speed;
}

// Runs `test` on each instruction set that both the build and this machine have.
template <class Test>
void OnEachSimdTarget(const Test& test) {
#if HWY_TARGETS == HWY_STATIC_TARGET
  test();
#else
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    SCOPED_TRACE(hwy::TargetName(target));
    EXPECT_STREQ(SimdTarget(), hwy::TargetName(target));
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
#endif
}

inline testing::AssertionResult SameTimes(const FlightTimes& actual,
                                          std::span<const double> expected, double tolerance) {
  const auto near = [&](double a, double b) { return std::abs(a - b) <= tolerance * b; };
  if (std::ranges::equal(actual, expected, near)) return testing::AssertionSuccess();
  auto failure = testing::AssertionFailure() << "got";
  for (const double time : actual) failure << " " << time;
  failure << ", expected";
  for (const double time : expected) failure << " " << time;
  return failure;
}

inline Vec3 TargetAt(const Chase& chase, double time) {
  return chase.position + chase.velocity * time + chase.acceleration * (time * time / 2);
}

// The largest term in the equation of a hit at `time`.
inline double LargestTerm(const Chase& chase, double time) {
  return std::max({Norm(chase.position), Norm(chase.velocity) * time, chase.speed * time,
                   std::max(Norm(chase.acceleration), Norm(chase.gravity)) * time * time / 2});
}

}  // namespace deadeye
