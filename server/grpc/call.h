// Calls as state machines, on gRPC's core API. Its generic C++ API takes over a fifth more CPU for
// each call: tests/load measures the two.
#pragma once

#include <array>
#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "grpc/byte_buffer.h"
#include "grpc/grpc.h"
#include "grpcpp/support/slice.h"
#include "server/grpc/intake.h"
#include "server/runtime/client.h"
#include "server/runtime/quota.h"

namespace deadeye::server {

inline absl::Status NoMessageError() {
  return absl::InvalidArgumentError("request: is missing or cut short; send one whole message");
}

// gRPC refuses an operation only if it is asked for out of turn. That ends the program.
void CheckInTurn(grpc_call_error error);

// A client's call, as gRPC hands it over. None of its messages has been read.
struct Arrival {
  Arrival() { grpc_call_details_init(&details); }
  ~Arrival();
  Arrival(const Arrival&) = delete;
  Arrival& operator=(const Arrival&) = delete;

  void Admit(std::shared_ptr<Intake> intake);  // Gives it its ticket.

  std::string_view path() const;
  std::string_view Header(std::string_view name) const;  // Empty if there is none.

  grpc_call* call = nullptr;
  grpc_call_details details{};
  grpc_metadata_array headers{};
  std::optional<Intake::Ticket> ticket;
};

// One call. Its poller owns it, runs it on one thread, and destroys it when no operation is left.
class Call {
 public:
  explicit Call(std::unique_ptr<Arrival> arrival) : arrival_(std::move(arrival)) {}
  virtual ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 protected:
  struct Message {
    size_t size = 0;
    bool compressed = false;
  };

  virtual void OnStarted() = 0;
  virtual void OnRead(bool /*ok*/) {}
  virtual void OnWritten(bool /*ok*/) {}
  virtual void OnResumed() {}
  virtual void OnShutdown() {}  // Called again and again, once the server is stopping.

  // The client has --grpc_timeout for each of these, except for a read that `may_idle`. `hold`
  // counts a message until gRPC lets go of it.
  void Read(bool may_idle = false);
  void WriteHeaders();
  void Write(std::string message, Quota::Hold hold);
  void Close(const absl::Status& status);
  void CloseWith(std::string message, Quota::Hold hold);

  // For a call that reads no more: it is spared when its connection sends too much.
  void LeaveIntake() { arrival_->ticket.reset(); }

  // Keeps the call until its client is gone, and lets done() tell of that.
  void WatchClient();
  // Keeps the call until Resume, which any thread may call, has led to OnResumed.
  void Suspend();
  void Resume();
  bool suspended() const { return suspended_; }

  // What the last Read brought. Nothing if no message came whole.
  std::optional<Message> message() const;
  // Its bytes, in one piece and cut to `most`. They last until the next operation. While the call
  // is suspended, any thread may take them.
  std::string_view TakeMessage(size_t most = std::string_view::npos);
  const Arrival& arrival() const { return *arrival_; }

  // Any thread may ask these.
  bool done() const { return done_.load(std::memory_order_relaxed); }
  bool DeadlineIsWithin(int milliseconds) const;

 private:
  friend class Poller;
  class Batch;

  enum class Step { kRead, kWritten, kClosed, kDone, kResumed };

  // The tag of an operation.
  struct Event {
    Call* call;
    Step step;
  };

  struct DestroyBuffer {
    void operator()(grpc_byte_buffer* buffer) const { grpc_byte_buffer_destroy(buffer); }
  };

  void Handle(Step step, bool ok);
  // Cancels the call at its deadline, or once its client has kept it waiting for `patience`.
  void CheckClient(Clock::time_point now, Clock::duration patience);

  void* Expect(Step step);
  Batch Sending();
  void AddMessage(Batch& batch, std::string message, Quota::Hold hold);
  void End(Batch batch, const absl::Status& status);

  const std::unique_ptr<Arrival> arrival_;
  std::list<std::unique_ptr<Call>>::iterator place_;  // In its poller's list.
  std::array<Event, 5> events_{{{this, Step::kRead},
                                {this, Step::kWritten},
                                {this, Step::kClosed},
                                {this, Step::kDone},
                                {this, Step::kResumed}}};
  int expected_ = 0;  // Events that are yet to come.
  bool waits_for_client_ = false;
  std::optional<Clock::time_point> seen_waiting_;  // When CheckClient first saw this wait.
  grpc_byte_buffer* received_ = nullptr;
  grpc::Slice taken_;
  std::unique_ptr<grpc_byte_buffer, DestroyBuffer> sent_;
  bool headers_sent_ = false;
  bool watching_ = false;
  bool suspended_ = false;
  int cancelled_ = 0;
  std::atomic<bool> done_ = false;
  std::atomic<bool> resumed_ = false;  // Orders what the other thread wrote before OnResumed.
};

}  // namespace deadeye::server
