// Grenades at places out of sight, beside Bullet's sweep of one arc.
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "deadeye/core/deadeye.h"
#include "tests/bench/table.h"
#include "tests/core/throws/grenade.h"
#include "tests/levels/checks.h"

namespace deadeye::bench {

void AddThrowRows(const Arena& arena) {
  constexpr int kGoals = 100;
  constexpr double kThrowSpeed = 14;
  constexpr double kNearEnough = 0.5;
  const game::GrenadeRule rule;
  const game::Triangles triangles(arena.mesh);
  const Scene scene = Scene::Create(rule.On(arena.mesh)).value();
  Dice dice(5);
  std::vector<game::Goal> goals(kGoals);
  for (game::Goal& goal : goals) {
    goal = HiddenGoal(triangles, arena.places, rule, kThrowSpeed, kNearEnough, dice);
  }
  for (const double aim_error_degrees : {0.0, 1.0}) {
    const auto aim = [=](const game::Goal& goal) {
      return ComputeThrow(scene, {.projectile = rule.At(FixedSpeed{kThrowSpeed}),
                                  .shooter = {.position = goal.hand},
                                  .target = {.position = goal.place},
                                  .arrival = Arrival::kAtFuse,
                                  .radius = kNearEnough,
                                  .aim_error_degrees = aim_error_degrees})
          .value();
    };
    const auto landed = std::ranges::count_if(goals, [&](const game::Goal& goal) {
      const ThrowResult result = aim(goal);
      if (result.throws.empty()) return false;
      const State launch{goal.hand, result.throws[0].solution.launch_velocity};
      return Distance(Burst(triangles, rule, launch), goal.place) <= kNearEnough;
    });
    const auto run = [=] {
      for (const game::Goal& goal : goals) benchmark::DoNotOptimize(aim(goal));
    };
    AddRow({absl::StrCat("throw/aim error of ", aim_error_degrees), "sweep/bullet", kGoals, run,
            absl::StrCat(landed, " of ", kGoals, " land in the game's own simulation")});
  }
}

}  // namespace deadeye::bench
