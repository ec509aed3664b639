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

// The kinds of memory that clients share. Each has a quota of its own, so that none crowds out
// another.
enum class Memory {
  kCalls,     // Requests in hand, and answers not yet taken.
  kArriving,  // gRPC messages that are not in hand yet.
  kPublic,    // All of the gRPC calls that need no token.
  kWorlds,    // Of streams.
};
using Quotas = std::array<std::shared_ptr<Quota>, 4>;  // By kind.

// One connection's share of the server.
struct Client {
  // Its standing with one pool, whose lock guards it.
  struct Standing {
    int running = 0;
    Clock::duration served{};  // On the pool's own count of service.
  };

  explicit Client(const Quotas& quotas)
      : accounts{Quota::Account(quotas[0]), Quota::Account(quotas[1]), Quota::Account(quotas[2]),
                 Quota::Account(quotas[3])} {}

  std::array<Quota::Account, 4> accounts;  // By kind of memory.
  std::array<Standing, kLaneCount> standings;
  // Until then it has had its share of the transport's own thread.
  std::atomic<Clock::time_point> inline_after;
  std::atomic<int> health_watches = 0;
};

inline Quota::Hold NewHold(const std::shared_ptr<Client>& client, Memory kind) {
  return Quota::Hold({client, &client->accounts[static_cast<int>(kind)]});
}

}  // namespace deadeye::server
