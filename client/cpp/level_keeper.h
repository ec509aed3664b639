#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/connection.h"
#include "client/cpp/level_messages.h"

namespace deadeye::internal {

// What one call or tick has tried, to get past servers that lack its level.
struct Recovery {
  std::chrono::steady_clock::time_point sent;  // Its latest attempt.
  std::map<std::string, int> restores;         // By level and server.
};

// Remembers the levels that a client has put, and puts one again on the server that lacks it.
// Unless it says otherwise, a function is for the connection's thread only.
class LevelKeeper {
 public:
  using Done = std::function<void(absl::Status)>;

  explicit LevelKeeper(Connection& connection) : connection_(connection) {}

  void Put(LevelMessages level, std::chrono::milliseconds timeout,
           const Connection::OnResponse& done);

  // From any thread. Its messages go once no level on top of it needs them.
  void Forget(const std::string& id);

  // From any thread: the id of a remembered level that an error, or an error within a response,
  // says is missing. Empty if there is none.
  std::string Missing(const absl::StatusOr<std::string>& response) const;
  std::string Missing(std::string_view text) const;

  // Puts the level on `peer`. `done` gets OK if the call should be made again.
  void Restore(const std::string& id, const std::string& peer, Recovery& recovery, Done done);

  // Ends every upload, and starts no more.
  void Close();

 private:
  using Level = std::shared_ptr<const LevelMessages>;
  using OnUploaded = std::function<void(absl::StatusOr<std::string>, const std::string& peer)>;
  struct Known {
    Level level;
    int holders = 0;  // The caller, and the levels on top of it.
    bool held_by_caller = false;
    bool holds_base = false;
  };
  struct Restoring {
    std::vector<Done> waiting;
    std::chrono::steady_clock::time_point finished;
  };

  void TryPut(const Level& level, const std::string& peer, std::chrono::milliseconds timeout,
              const std::shared_ptr<Recovery>& recovery, int attempts,
              const Connection::OnResponse& done);
  void Remember(const std::string& id, Level level);
  // The levels from the first that is remembered up to this one.
  std::vector<Level> Lineage(const std::string& id) const;
  void Replay(const std::shared_ptr<const std::vector<Level>>& lineage, size_t from,
              const std::string& peer, const Done& done);
  // To `peer`, or with none to whichever server's turn it is.
  void Upload(const LevelMessages& level, const std::vector<const LevelMessages*>& patches,
              const std::string& peer, std::chrono::milliseconds timeout, const OnUploaded& done);

  Connection& connection_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, Known> known_;  // Guarded by `mutex_`.
  std::atomic<bool> knows_any_ = false;
  std::map<std::string, Restoring> restoring_;  // By level and server.
  std::map<int64_t, std::shared_ptr<ByteStream>> uploads_;
  int64_t next_upload_ = 0;
  bool closed_ = false;
};

}  // namespace deadeye::internal
