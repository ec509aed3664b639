// Best shots from snapshots alone, judged by a game. The forecast's constants were chosen on other
// styles and seeds than these.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "tests/core/best_shot/opponent.h"
#include "tests/core/support/trials.h"

namespace deadeye::game {
namespace {

constexpr std::array kRanges{10.0, 18.0, 26.0};
constexpr std::array kStrafers{Style{9, Style::kReverse, 0.25, 0.7},
                               Style{6, Style::kReverse, 0.5, 1.1},
                               Style{8, Style::kReverse, 0.3, 0.5, 60}};

TEST(Dodgers, StrafersAreHitMoreThanByAnySimpleLeadAndAsOftenAsItSays) {
  Dice dice(101);
  int hits = 0;
  int picked = 0;
  std::array<int, 4> simple{};
  struct Bin {
    double shots = 0;
    double surplus = 0;
  };
  std::array<Bin, 10> bins;
  for (const Style& style : kStrafers) {
    for (const double range : kRanges) {
      const Duel duel = Fight(style, range, {.noise = 0.03}, Trials(400), dice);
      hits += duel.hits;
      picked += duel.best_simple();
      for (size_t k = 0; k < simple.size(); ++k) simple[k] += duel.simple_hits[k];
      for (const auto& [chance, hit] : duel.shots) {
        Bin& bin = bins[std::min(9, static_cast<int>(chance * 10))];
        bin = {bin.shots + 1, bin.surplus + chance - (hit ? 1 : 0)};
      }
    }
  }
  std::printf("hits %d; the best simple lead %d; the best for each case %d\n", hits,
              std::ranges::max(simple), picked);
  EXPECT_GE(hits, 1.5 * std::ranges::max(simple));
  EXPECT_GE(hits, 0.95 * picked);
  // A bin of fewer shots is as far off by luck.
  for (const auto& [shots, surplus] : bins) {
    if (shots > 0) std::printf("a bin of %.0f shots is off by %.3f\n", shots, surplus / shots);
    if (shots >= 250) {
      EXPECT_NEAR(surplus / shots, 0, 0.07);
    }
  }
}

TEST(Dodgers, CirclersStopAndGoRunnersAndJumpersToo) {
  Dice dice(102);
  const int shots = std::max(100, Trials(100));  // With fewer, luck would decide.
  for (const Style& style : {Style{.speed = 6, .change = Style::kNever, .turn_rate = 2},
                             Style{8, Style::kStopAndGo, 0.3, 0.7},
                             Style{.speed = 7, .change = Style::kNever, .jump_speed = 7}}) {
    int hits = 0;
    int picked = 0;
    for (const double range : kRanges) {
      const Duel duel = Fight(style, range, {.noise = 0.03}, shots, dice);
      hits += duel.hits;
      picked += duel.best_simple();
    }
    EXPECT_GT(hits, picked) << "speed " << style.speed;
  }
}

TEST(Dodgers, ASteadyRunnerIsHitThroughNoise) {
  Dice dice(103);
  for (const Sight& sight :
       {Sight{20, 0.12}, Sight{200, 0.12}, Sight{200, 0.12, /*tells_noise=*/false}}) {
    const int shots = Trials(200);
    EXPECT_GE(Fight({6, Style::kNever}, 19, sight, shots, dice).hits, 0.9 * shots);
  }
}

// The rule knows the heading, but not how long ago the last turn was.
TEST(Dodgers, AStrafingRuleGivesTheGamesChance) {
  Dice dice(104);
  const Scene scene = Scene::Create({.gravity = Vec3{}}).value();
  const Style& style = kStrafers[0];
  const int shots = Trials(600);
  const game::Run run(style, shots + 5, dice);
  for (const double range : kRanges) {
    double surplus = 0;
    for (int now = 1; now <= shots; ++now) {
      const Vec3 muzzle = run.At(now) - Vec3{range, 0, 0};
      const Body enemy{
          .target = {run.At(now), (run.At(now) - run.At(now - 1e-3)) * 1e3, {}, kBodyRadius},
          .strafe = Strafe{style.speed, style.shortest, style.longest}};
      const BestShotResult best =
          ComputeBestShot(scene, {.projectile = {.launch = FixedSpeed{kRocketSpeed}},
                                  .shooter = {muzzle},
                                  .enemies = {enemy},
                                  .seed = static_cast<uint64_t>(now)})
              .value();
      surplus +=
          best.hit_chance - (run.IsHit(now, muzzle, best.solution.value().launch_velocity) ? 1 : 0);
    }
    EXPECT_NEAR(surplus / shots, 0, 0.07 * std::sqrt(600.0 / std::min(shots, 600))) << range;
  }
}

}  // namespace
}  // namespace deadeye::game
