// Seeded requests like a game's: varied positions and weapons, with most targets in reach.
#pragma once

#include "deadeye/v1/batch.pb.h"
#include "tests/core/support/dice.h"

namespace deadeye::load {

v1::ComputeInterceptRequest Single(Dice& dice);
v1::ComputeVolleyRequest Volley(Dice& dice, int shots);

// 32 single queries of mixed kinds, in an engine, among a few walls.
v1::ComputeBatchRequest Batch(Dice& dice);

// A shooter's tick: one volley of 200.
v1::StreamBatchesRequest ShooterTick(Dice& dice);

// A strategy game's tick: 2,000 shots of 12 weapons, by units that stand on the Terrain.
v1::StreamBatchesRequest StrategyTick(Dice& dice);
v1::World Terrain();

}  // namespace deadeye::load
