// What it takes to time a vacuum solver, Deadeye's or another.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "tests/bench/table.h"
#include "tests/core/kernel/known_cases.h"
#include "tests/core/kernel/scenes.h"

namespace deadeye::bench {

// Too many for a branch predictor to learn, and few enough for the second-level cache.
inline constexpr size_t kShots = 2048;

inline bool SameTime(double found, double exact) { return std::abs(found - exact) <= 1e-6 * exact; }

// The positive roots of the chase's quartic. `real_roots` takes the coefficients, highest first,
// and returns four numbers, with NaN for each root that is not real.
template <class RealRoots>
FlightTimes TimesByQuartic(const Chase& chase, const RealRoots& real_roots) {
  const Vec3 p = chase.position;
  const Vec3 v = chase.velocity;
  const Vec3 b = (chase.acceleration - chase.gravity) * 0.5;
  FlightTimes times;
  for (const double root :
       real_roots(Dot(b, b), 2 * Dot(v, b), Dot(v, v) + 2 * Dot(p, b) - chase.speed * chase.speed,
                  2 * Dot(p, v), Dot(p, p))) {
    if (root > 0) times.times[times.count++] = root;
  }
  return times;
}

// A full solve is every flight time, each with its launch velocity. The note counts the roots lost
// among the cases with exact answers.
template <class Solve>
Row FullSolveRow(std::string name, std::string beside, Solve solve, bool must_be_right = false,
                 Chase (*make)(Dice&) = OrdinaryChase) {
  int roots = 0;
  int lost = 0;
  for (const KnownCase& known : ReadKnownCases()) {
    const FlightTimes found = solve(known.chase);
    for (const double exact : known.times) {
      ++roots;
      lost += std::ranges::none_of(found, [&](double time) { return SameTime(time, exact); });
    }
  }
  const auto run = [solve, chases = ManyChases(kShots, make)] {
    for (const Chase& chase : chases) {
      const Vec3 bend = (chase.acceleration - chase.gravity) * 0.5;
      for (const double time : solve(chase)) {
        Vec3 launch = chase.position * (1 / time) + chase.velocity + bend * time;
        benchmark::DoNotOptimize(launch);
      }
    }
  };
  return {std::move(name),
          std::move(beside),
          kShots,
          run,
          absl::StrCat("lost ", lost, " of ", roots, " roots"),
          must_be_right && (lost > 0 || roots == 0)};
}

}  // namespace deadeye::bench
