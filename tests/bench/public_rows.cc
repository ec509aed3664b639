#include "tests/bench/public_rows.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "deadeye/core/tactics/volley.h"
#include "tests/core/support/allocations.h"

namespace deadeye::bench {

InterceptQuery QueryOf(const Chase& chase, Projectile projectile) {
  projectile.launch = FixedSpeed{chase.speed};
  return {.projectile = projectile,
          .target = {.position = chase.position, .velocity = chase.velocity}};
}

Row InterceptRow(std::string name, std::string beside, const World& world,
                 const Projectile& projectile, std::span<const Chase> chases, Outcome expected) {
  const Scene scene = Scene::Create(world).value();
  std::vector<InterceptQuery> queries;
  int wrong = 0;
  for (const Chase& chase : chases) {
    queries.push_back(QueryOf(chase, projectile));
    wrong += ComputeIntercept(scene, queries.back()).value().outcome != expected;
  }
  const auto run = [scene, queries] {
    for (const InterceptQuery& query : queries) {
      auto result = ComputeIntercept(scene, query);
      benchmark::DoNotOptimize(result);
    }
  };
  return {std::move(name),
          std::move(beside),
          chases.size(),
          run,
          absl::StrCat(wrong, " wrong outcomes in ", chases.size()),
          wrong > 0};
}

Row VolleyRow(std::string name, std::string beside, const World& world,
              const Projectile& projectile, std::span<const Chase> chases) {
  const auto solve = [scene = Scene::Create(world).value(), projectile, volley = Volley(chases)] {
    return ComputeVolley(scene, {.projectile = projectile,
                                 .target_positions = volley.positions,
                                 .target_velocities = volley.velocities,
                                 .speeds = volley.speeds});
  };
  Row row{std::move(name), std::move(beside), chases.size(), [solve] {
            auto result = solve();
            benchmark::DoNotOptimize(result);
          }};
  const std::vector<Outcome> outcomes = solve().value().outcomes;
  const auto hits = std::ranges::count(outcomes, Outcome::kHit);
  row.note = absl::StrCat(hits, " hits in ", chases.size(), ", ",
                          BytesAllocatedBy(row.run) / chases.size(), " bytes a shot");
  row.wrong = hits == 0 || std::ranges::count(outcomes, Outcome::kNotConverged) > 0;
  return row;
}

std::vector<Chase> OrdinaryChases(const FlightLaw& law, bool within_reach, size_t count) {
  Dice dice(1);
  std::vector<Chase> chases;
  while (chases.size() < count) {
    const Chase chase = OrdinaryChase(dice);
    const auto times = DampedFlightTimes(law, chase);
    if (times && (times->count > 0) == within_reach) chases.push_back(chase);
  }
  return chases;
}

}  // namespace deadeye::bench
