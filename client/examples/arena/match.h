// Two teams of eight bots, who all aim in one way.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "absl/status/status.h"
#include "client/examples/arena/gunner.h"
#include "deadeye/client/cpp/client.h"

namespace arena {

enum class Aiming { kTextbookLead, kExactLead, kBestShotsAndThrows };

struct Score {
  struct OfWeapon {
    int shots = 0;
    Damage damage;
  };

  std::array<OfWeapon, kWeapons.size()> weapons;
  int ticks = 0;
};

struct Match {
  Aiming aiming = Aiming::kBestShotsAndThrows;
  uint64_t seed = 0;
  double seconds = 0;
  std::function<void(const v1::StreamBatchesRequest&)> on_tick;
};

// Plays as fast as the server answers, and adds to the score.
absl::Status Play(const Match& match, const deadeye::Client& client, Score& score);

}  // namespace arena
