// A ball that is followed to rest on rough terrain.
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "deadeye/core/deadeye.h"
#include "tests/bench/table.h"
#include "tests/core/support/dice.h"

namespace deadeye::bench {

void AddRollRows() {
  constexpr int kSide = 257;
  constexpr size_t kBalls = 30;
  Dice dice(1);
  HeightField hills{{-128, 0, -128}, 1, kSide, {}};
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      hills.heights.push_back(2 * std::sin(0.11 * row) * std::cos(0.07 * column) +
                              dice.Between(-0.1, 0.1));
    }
  }
  std::vector<TrajectoryQuery> queries(kBalls);
  for (TrajectoryQuery& query : queries) {
    query = {
        .projectile = {.radius = 0.1,
                       .bounce =
                           Bounce{.restitution = 0.4, .friction = 0.5, .rolling_resistance = 0.2}},
        .launch_position = Vec3{0, 4, 0} + dice.InBox(30, 0),
        .launch_velocity = dice.InBox(12, 3),
        .times = {0}};
  }
  const auto count_rests = [queries,
                            scene = Scene::Create({.obstacles = {{"hills", hills}}}).value()] {
    return std::ranges::count_if(queries, [&](const TrajectoryQuery& query) {
      const auto ending = ComputeTrajectory(scene, query).value().ending;
      return ending && ending->reason == EndReason::kAtRest;
    });
  };
  const auto rests = count_rests();
  AddRow({"roll/rough terrain", kUnit, kBalls, [=] { benchmark::DoNotOptimize(count_rests()); },
          absl::StrCat(rests, " of ", kBalls, " come to rest"), rests != kBalls});
}

}  // namespace deadeye::bench
