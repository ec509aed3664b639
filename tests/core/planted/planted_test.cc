#include <gtest/gtest.h>

#include <iostream>
#include <string>
#include <utility>
#include <vector>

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

TEST(PlantedShots, RareKindsAreFoundToo) {
  const std::vector<std::pair<const char*, std::vector<int>>> kinds{
      {"a free arc to a target that runs into a solid", {5164, 24900, 46608, 51660}},
      {"a solved gravity of zero", {6068, 9364, 39581, 40928}},
      {"a turret whose launch time jumps", {10606, 31968, 37749, 64646}},
      {"close launch times for one flight time", {21991, 23060, 24642, 30958}},
      {"an apex near the end of the flight", {24463, 48177, 92602, 95846, 140913, 185726}},
      {"a solved gravity with a turret", {25248, 53993, 66200, 83125}},
      {"a solved gravity at a high target", {89490, 160305}},
      {"a shot at the edge of a turret's patch", {26738, 48801, 81094, 97460, 107028}},
      {"a free arc beside launches that are lost", {10801, 13866, 25301, 61306, 68057}},
      {"a launch just under a top speed", {80851, 231096, 239444, 263894, 320736}},
      {"two gravities for one flight time", {38100, 234630, 259282, 288342, 324004}},
      {"a turret whose patches use up the work", {203119, 362335}}};
  for (const auto& [kind, seeds] : kinds) {
    for (const int seed : seeds) {
      const Planted planted = Plant(seed);
      const AimResult result =
          ComputeIntercept(Scene::Create(planted.world).value(), planted.query).value();
      EXPECT_TRUE(HasPlantedShot(planted, result)) << kind << ": " << seed;
      for (const Solution& shot : result.solutions)
        EXPECT_EQ(FaultOf(planted, shot), "") << kind << ": " << seed;
    }
  }
}

}  // namespace
}  // namespace deadeye::testing
