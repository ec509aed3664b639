#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "server/grpc/headers.h"
#include "server/grpc/inbox.h"
#include "server/runtime/client.h"
#include "server/runtime/quota.h"

namespace deadeye::server {

class Session;

inline absl::Status NoMessageError() {
  return absl::InvalidArgumentError("request: is missing; send one whole message");
}

// A call that a client has just opened.
struct Arrival {
  Session& session;
  int32_t stream_id;
  const std::shared_ptr<Client>& client;
  const CallHeaders& headers;
};

// One call, as a state machine. Its session owns it and runs it on one thread.
class Call {
 public:
  // Its messages count as `arriving` until they are read.
  explicit Call(const Arrival& arrival, Memory arriving = Memory::kArriving);
  virtual ~Call() = default;
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 protected:
  virtual void OnStarted(const CallHeaders& headers) = 0;
  // With no message once the client has sent its last. The message lasts until the next Read, Write
  // or Close.
  virtual void OnRead(const Message* /*message*/) {}
  virtual void OnWritten() {}
  virtual void OnResumed() {}
  virtual void OnShutdown() {}  // Called again and again, once the server is stopping.

  // Whether a message of so many bytes may come.
  virtual absl::Status CheckSize(size_t /*bytes*/) const { return absl::OkStatus(); }
  // Ends a call whose message could not be taken.
  virtual void Refuse(const absl::Status& status) { Close(status); }

  // The client has --grpc_timeout to send the message. With `may_idle`, that time starts only with
  // its first byte.
  void Read(bool may_idle = false);
  void StopReading() { inbox_.Drop(absl::CancelledError()); }  // What else comes is dropped.
  void WriteHeaders();
  // The client has --grpc_timeout to take the message, and `hold` counts it until then.
  void Write(std::string message, Quota::Hold hold);
  void CloseWith(std::string message, Quota::Hold hold);
  // At once, whatever is left unwritten. Only the first status counts.
  void Close(const absl::Status& status);

  // Keeps the call as it is until Resume, which any thread may call, has led to OnResumed.
  void Suspend() { state_ = State::kSuspended; }
  void Resume();
  bool suspended() const { return state_ == State::kSuspended; }
  bool reading() const { return state_ == State::kReading; }

  const std::shared_ptr<Client>& caller() const { return client_; }

  // Any thread may ask these.
  bool stream_closed() const { return stream_closed_.load(std::memory_order_relaxed); }
  Clock::time_point deadline() const { return deadline_; }

 private:
  friend class Session;

  // In kWritten and kResumed, the call waits for Advance to tell it.
  // In kClosed its status is on its way.
  enum class State { kIdle, kReading, kWriting, kWritten, kSuspended, kResumed, kClosed };

  // A message on its way out.
  struct Outgoing {
    std::string bytes;
    Quota::Hold hold;
    size_t sent = 0;  // Its prefix included.
    bool is_last = false;
  };

  // What the session tells it. A call does its work only in Advance.
  void Receive(std::string_view bytes);
  void ReceiveEnd();
  void EndStream();
  void Advance();
  // Copies out more of the outgoing message, and returns how much.
  size_t Send(uint8_t* space, size_t most);
  // Ends the call at its deadline, or once its client has kept it waiting for `patience`.
  void CheckClient(Clock::time_point now, Clock::duration patience);

  void Enter(State state);
  void DeliverMessage();

  Session& session_;
  const int32_t stream_id_;
  const std::shared_ptr<Client> client_;
  const Clock::time_point deadline_;
  State state_ = State::kIdle;
  Inbox inbox_;
  std::optional<Message> message_;
  std::optional<Outgoing> outgoing_;
  std::optional<Clock::time_point> seen_waiting_;  // When CheckClient first saw this wait.
  bool may_idle_ = false;
  bool client_has_ended_ = false;
  bool headers_sent_ = false;
  bool queued_ = false;  // For Advance.
  std::atomic<bool> stream_closed_ = false;
};

}  // namespace deadeye::server
