#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "server/grpc/intake.h"
#include "server/runtime/client.h"
#include "server/runtime/options.h"

namespace deadeye::server {

// Accepts gRPC's connections for it, and watches over them. gRPC's own listener stops for good when
// descriptors run out, knows no limit on connections, and cannot close one whose client has stopped
// reading. When unfinished messages fill its memory, it cancels the calls of any client at all.
class Listener {
 public:
  // Takes over `socket`. Past `max_unfinished_bytes`, the connection with most loses its calls.
  Listener(int socket, const Options& options, int64_t max_unfinished_bytes)
      : socket_(socket), options_(options), max_unfinished_bytes_(max_unfinished_bytes) {}

  // `serve` takes over each connection's descriptor, on the listener's thread.
  void Start(std::function<void(int)> serve);

  // Of the connection that gRPC calls `peer`. On a Unix socket, nobody measures it.
  std::shared_ptr<Intake> IntakeOf(const std::string& peer);

  // Refuses new connections, and leaves unread whatever comes on the open ones.
  void StopHearing();
  void CloseConnections();  // After that.

 private:
  struct Connection {
    int socket;  // A second descriptor, beside gRPC's.
    std::string peer;
    std::shared_ptr<Intake> intake;
  };

  void Run();
  void Accept();
  void Close(size_t index);
  void CloseQuietest();
  void LimitUnfinishedBytes(Clock::duration since_last_time);

  const int socket_;
  const Options& options_;
  const int64_t max_unfinished_bytes_;
  std::function<void(int)> serve_;
  std::mutex mutex_;                     // Only the listener's thread changes `connections_`.
  std::vector<Connection> connections_;  // Oldest first.
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace deadeye::server
