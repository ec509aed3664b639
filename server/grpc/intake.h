#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "absl/status/status.h"
#include "grpc/grpc.h"

namespace deadeye::server {

// What gRPC holds of one connection's unfinished messages. It does not say, so this is what the
// socket has received, less what has come out as calls and messages.
class Intake {
 public:
  // While it lasts, CancelCalls reaches the call.
  class Ticket {
   public:
    Ticket(std::shared_ptr<Intake> intake, grpc_call* call);
    ~Ticket();
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;

    // Of headers, or of a whole message.
    void CountDelivered(size_t bytes) const;

   private:
    const std::shared_ptr<Intake> intake_;
    std::list<grpc_call*>::iterator place_;
  };

  // Use these two from one thread. `received` is the socket's count from its start.
  int64_t UnfinishedBytes(int64_t received, std::chrono::duration<double> since_last_time);
  bool CancelCalls(const absl::Status& why);  // False if there are none.

 private:
  std::mutex mutex_;
  std::list<grpc_call*> calls_;
  std::atomic<int64_t> delivered_ = 0;
  int64_t accounted_ = 0;  // Received less delivered, at the last look.
  int64_t unfinished_ = 0;
};

}  // namespace deadeye::server
