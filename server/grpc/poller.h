#pragma once

#include <functional>
#include <list>
#include <memory>
#include <thread>

#include "grpcpp/completion_queue.h"
#include "server/grpc/call.h"
#include "server/runtime/runtime.h"

namespace deadeye::server {

// A completion queue, the one thread that serves it, and the calls that came through it. Unlike
// callback threads in gRPC 1.51, a queue does not doze after a second of silence.
class Poller {
 public:
  using Router = std::function<std::unique_ptr<Call>(std::unique_ptr<Arrival>)>;

  Poller(const Runtime& runtime, grpc_server* server,
         std::unique_ptr<grpc::ServerCompletionQueue> queue, Router router);

  // Waits for the last call to end, so shut the server down first.
  void Join() { thread_.join(); }

 private:
  void Run();
  void Listen();
  void OnArrival(bool ok);
  void Sweep(Clock::time_point now);

  const Runtime& runtime_;
  grpc_server* const server_;
  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  const Router router_;
  std::list<std::unique_ptr<Call>> calls_;
  std::unique_ptr<Arrival> next_;  // Null while it does not listen.
  int arrivals_in_a_row_ = 0;
  bool server_is_up_ = true;
  std::thread thread_;
};

}  // namespace deadeye::server
