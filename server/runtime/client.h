#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <memory>

#include "server/runtime/quota.h"

namespace deadeye::server {

using Clock = std::chrono::steady_clock;

// The pools of workers, by how much work a call may do there.
enum class Lane { kLight, kMedium, kLong };
inline constexpr int kLaneCount = 3;

// One connection's share of the server.
struct Client {
  // Its standing with one pool, whose lock guards it.
  struct Turn {
    int running = 0;
    Clock::duration served{};  // On the pool's own count of service.
  };

  Client(std::shared_ptr<Quota> buffered_bytes, std::shared_ptr<Quota> world_bytes)
      : messages(std::move(buffered_bytes)), worlds(std::move(world_bytes)) {}

  Quota::Account messages;
  Quota::Account worlds;
  std::array<Turn, kLaneCount> turns;
  // Until then it has had its share of the transport's own thread.
  std::atomic<Clock::time_point> inline_after;
  std::atomic<int> health_watches = 0;
};

}  // namespace deadeye::server
