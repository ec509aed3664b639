#pragma once

#include <poll.h>

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace deadeye::server {

// Accepts gRPC's connections for it. gRPC's own listener stops for good when descriptors run out,
// knows no limit on connections, and cannot close one whose client has stopped reading.
class Listener {
 public:
  // Takes over `socket`. `serve` takes over each connection's descriptor, on this one's thread.
  Listener(int socket, int max_connections, std::function<void(int)> serve);

  // Closes every connection.
  ~Listener();

  // Refuses new connections, and leaves unread whatever comes on the open ones. Call it once.
  void StopHearing();

 private:
  void Run();
  void Accept();
  void CloseQuietest();

  const size_t max_connections_;
  const std::function<void(int)> serve_;
  // The listening socket, and then a second descriptor of each connection, oldest first.
  std::vector<pollfd> sockets_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace deadeye::server
