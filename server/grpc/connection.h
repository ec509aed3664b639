#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "boost/asio/posix/stream_descriptor.hpp"
#include "server/grpc/byte_stream.h"
#include "server/grpc/session.h"
#include "server/net/event_loop.h"
#include "server/runtime/runtime.h"

namespace deadeye::server {

// One gRPC client. It shares its loop by taking short turns: in each it reads a little, lets its
// calls work a little, and writes a little. So no flood and no large message holds up another.
class GrpcConnection : public std::enable_shared_from_this<GrpcConnection> {
 public:
  // Takes over `socket`. At `max_age` the client is asked to connect again.
  GrpcConnection(EventLoop& loop, int socket, const Runtime& runtime, const Session::Router& router,
                 absl::Duration max_age);

  // Any thread may call these five.
  void Start();
  void SayGoodbye();  // The server is about to exit.
  void Expel();
  bool is_open() const { return open_.load(std::memory_order_relaxed); }
  Clock::time_point last_heard() const { return last_heard_.load(std::memory_order_relaxed); }

  void Sweep(Clock::time_point now);  // Keeps its clocks and those of its calls.
  // Its owner must keep it until then, as workers may still have its calls.
  bool is_finished() const { return phase_ == Phase::kClosed && !session_.has_calls(); }

 private:
  enum class Phase {
    kServing,
    kRetiring,   // The client has been told to connect again, and its last calls may still come.
    kDraining,   // It takes no new calls.
    kLingering,  // Closing on unread bytes would reset the connection, and lose the last answers.
    kClosed
  };

  void Post(std::function<void()> task);
  void Schedule();
  void TakeTurn();
  void Read();
  void Write();
  void Await(boost::asio::posix::descriptor_base::wait_type event, bool& awaited);
  void Close();

  boost::asio::io_context& io_;
  boost::asio::posix::stream_descriptor socket_;
  ByteStream stream_;
  const std::shared_ptr<Client> client_;
  Session session_;
  size_t read_bytes_;   // The most for the next turn.
  std::string unsent_;  // What the socket has not taken yet.
  Quota::Hold unsent_hold_ = NewHold(client_, Memory::kCalls);
  Phase phase_ = Phase::kServing;
  const Clock::time_point born_ = Clock::now();
  Clock::time_point phase_end_;     // kDraining has none: it lasts as long as its calls.
  Clock::time_point last_written_;  // Of the writes that left something unsent.
  std::atomic<Clock::time_point> last_heard_ = born_;
  std::atomic<bool> open_ = true;  // False once it is closed, or expelled and about to be.
  std::optional<Clock::time_point> pinged_;  // And not heard since.
  int64_t turns_unread_ = 0;
  bool scheduled_ = false;
  bool awaits_input_ = false;
  bool awaits_room_ = false;
};

}  // namespace deadeye::server
