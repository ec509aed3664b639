// Calls as state machines, on gRPC's core API. Its C++ layer would cost each call a further event
// and a context of its own, which is as much as the solve.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "grpc/byte_buffer.h"
#include "grpc/grpc.h"
#include "grpcpp/support/slice.h"
#include "server/grpc/poller.h"
#include "server/grpc/raw_service.h"

namespace deadeye::server {

inline absl::Status NoMessageError() {
  return absl::InvalidArgumentError("request: is missing; the call must send one message");
}

// One call, from before a client makes it. It runs on its poller's thread, and deletes itself when
// no operation is left.
class Call : public Poller::Client {
 public:
  ~Call() override;

 protected:
  // Waits for a client to call `method`.
  Call(Poller& poller, const RawService::Method& method);

  // Make a successor here, to take the next client.
  virtual void OnStarted() = 0;
  virtual void OnRead() {}
  virtual void OnWritten(bool /*ok*/) {}

  void Read();
  void WriteHeaders();
  void Write(std::string message);
  void Close(const absl::Status& status, std::optional<std::string> message = std::nullopt);

  // Keeps the call until its client is gone, and lets done() tell of that.
  void WatchClient();
  // Keeps the call for one Write or Close, which may then come from any thread. Until then the
  // poller's thread must start nothing on it.
  void Lend();

  // The message that came with the call or the last Read, in one piece and cut to `most` bytes; it
  // lasts until the next Write or Close. Nothing if none came whole.
  std::optional<std::string_view> TakeMessage(size_t most = std::string_view::npos);
  std::string_view Header(std::string_view name) const;  // Empty if there is none.

  // Any thread may ask these.
  bool done() const { return done_.load(std::memory_order_relaxed); }
  bool DeadlineIsWithin(int milliseconds) const;

  const RawService::Method& method() const { return method_; }

 private:
  enum class Step { kStarted, kRead, kWritten, kClosed, kDone };

  struct Event final : Poller::Event {
    Event(Call* owner, Step what) : call(owner), step(what) {}
    void Handle(bool ok) override { call->Handle(step, ok); }

    Call* call;
    Step step;
  };

  struct DestroyBuffer {
    void operator()(grpc_byte_buffer* buffer) const { grpc_byte_buffer_destroy(buffer); }
  };

  class Batch;

  void Handle(Step step, bool ok);
  void* Expect(Step step);
  Batch Sending(std::optional<std::string> message);

  const RawService::Method& method_;
  std::array<Event, 5> events_ = {{{this, Step::kStarted},
                                   {this, Step::kRead},
                                   {this, Step::kWritten},
                                   {this, Step::kClosed},
                                   {this, Step::kDone}}};
  int expected_ = 0;
  bool lent_ = false;
  bool watching_ = false;
  bool headers_sent_ = false;
  std::atomic<bool> done_ = false;

  // gRPC fills these in.
  grpc_call* call_ = nullptr;
  gpr_timespec deadline_{};
  grpc_metadata_array headers_{};
  grpc_byte_buffer* received_ = nullptr;
  int cancelled_ = 0;

  grpc::Slice taken_;
  std::unique_ptr<grpc_byte_buffer, DestroyBuffer> sent_;
};

}  // namespace deadeye::server
