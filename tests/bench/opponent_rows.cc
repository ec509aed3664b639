// Best shots at strafers who are known from snapshots.
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "deadeye/core/deadeye.h"
#include "tests/bench/table.h"
#include "tests/core/best_shot/opponent.h"
#include "tests/core/support/arena.h"
#include "tests/core/throws/grenade.h"

namespace deadeye::bench {
namespace {

constexpr int kQueries = 16;

Body Strafer(Vec3 feet, int snapshots, Dice& dice) {
  const double now = snapshots / 20.0;
  const game::Run run({8, game::Style::kReverse, 0.2, 0.8}, now + 1, dice);
  Body body{.parts = {{"trunk", Capsule{{0, 0.35, 0}, {0, 1.15, 0}, 0.35}},
                      {"head", Sphere{{0, 1.65, 0}, 0.15}, 2}},
            .observations = run.Snapshots(now, snapshots, 0.02, dice),
            .collides = true};
  for (TimedPosition& seen : body.observations) seen.position += feet - run.At(now);
  return body;
}

void AddBestShotRow(const std::string& name, const std::string& beside, const World& world,
                    const std::vector<BestShotQuery>& queries) {
  const auto count_shots = [queries, scene = Scene::Create(world).value()] {
    return std::ranges::count_if(queries, [&](const BestShotQuery& query) {
      return ComputeBestShot(scene, query).value().outcome == Outcome::kHit;
    });
  };
  AddRow({name, beside, queries.size(), [=] { benchmark::DoNotOptimize(count_shots()); },
          absl::StrCat(count_shots(), " shots in ", queries.size())});
}

void AddOpenRow(const std::string& name, const std::string& beside, int enemies, int snapshots) {
  Dice dice(1);
  std::vector<BestShotQuery> queries(kQueries,
                                     {{.launch = FixedSpeed{game::kRocketSpeed}}, {{0, 1.6, 0}}});
  for (BestShotQuery& query : queries) {
    for (int i = 0; i < enemies; ++i) {
      query.enemies.push_back(Strafer(Vec3{19, 0, 0} + dice.InBox(9, 0, 15), snapshots, dice));
    }
  }
  AddBestShotRow(name, beside, {}, queries);
}

void AddLevelRow() {
  const Arena arena = MakeArena(5);
  const game::Triangles level(arena.mesh);
  Dice dice(2);
  const auto place = [&] {
    return arena.places[dice.Below(static_cast<int>(arena.places.size()))];
  };
  std::vector<BestShotQuery> queries;
  while (queries.size() < kQueries) {
    const Vec3 eye = place() + Vec3{0, 1.6, 0};
    const Vec3 feet = place();
    const double range = Distance(eye, feet);
    if (range < 8 || range > 30 || level.Cast(eye, feet + Vec3{0, 1.65, 0} - eye, 0)) continue;
    queries.push_back({.projectile = {.launch = FixedSpeed{game::kRocketSpeed}, .gravity_scale = 0},
                       .shooter = {eye},
                       .enemies = {Strafer(feet, 1000, dice)},
                       .blast = Blast{.radius = 4, .damage = 1}});
  }
  AddBestShotRow("best shot/level and blast", kUnit, {.obstacles = {{"level", arena.mesh}}},
                 queries);
}

}  // namespace

void AddOpponentRows() {
  AddOpenRow("best shot/open", kUnit, 1, 1000);
  AddOpenRow("best shot/8,000 snapshots", "best shot/open", 1, 8000);
  AddOpenRow("best shot/8 enemies", "best shot/open", 8, 1000);
  AddOpenRow("best shot/64 enemies", "best shot/open", 64, 1000);
  AddLevelRow();
}

}  // namespace deadeye::bench
