#include <gtest/gtest.h>

#include <iostream>
#include <string>

#include "tests/core/planted/plant.h"
#include "tests/core/support/trials.h"

namespace deadeye::testing {
namespace {

// At DEADEYE_TRIALS=20 this is 100,000 requests, of which ten may be lost.
TEST(PlantedShots, AreFoundAgainAndEveryHitIsAHit) {
  const int count = Trials(5000);
  int lost = 0;
  std::string seeds;
  for (int seed = 0; seed < count; ++seed) {
    const Planted planted = Plant(seed);
    const auto result = ComputeIntercept(Scene::Create(planted.world).value(), planted.query);
    ASSERT_TRUE(result.ok()) << seed << ": " << result.status();
    for (const Solution& shot : result->solutions) EXPECT_EQ(FaultOf(planted, shot), "") << seed;
    if (HasPlantedShot(planted, *result)) continue;
    ++lost;
    seeds += " " + std::to_string(seed);
  }
  std::cout << "Lost " << lost << " of " << count << ":" << seeds << '\n';
  EXPECT_LE(lost, count / 10'000);
}

}  // namespace
}  // namespace deadeye::testing
