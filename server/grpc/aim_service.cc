#include "server/grpc/aim_service.h"

#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/grpc/call.h"

namespace deadeye::server {

// What unary calls and streams have in common.
class AimService::AimCall : public Call, public Job {
 public:
  absl::Status Abandoned() const final {
    // A client cancels at its own deadline, a little before the server's copy of it.
    const bool over = done();
    if (DeadlineIsWithin(over ? 50 : 0)) return absl::DeadlineExceededError("the deadline passed");
    return over ? absl::CancelledError("the client cancelled the call") : absl::OkStatus();
  }

  void WillWait() final {
    WatchClient();
    Lend();
  }

 protected:
  AimCall(AimService& service, Poller& poller, api::Rpc rpc)
      : Call(poller, service.method(static_cast<int>(rpc))), service_(service), rpc_(rpc) {}

  absl::Status Authenticate() const {
    if (!runtime().security.has_token()) return absl::OkStatus();
    return runtime().security.Authenticate(Header("authorization"));
  }

  void Dispatch(std::string_view message, api::StreamState* stream) {
    runtime().dispatcher.Run(*this, {.rpc = rpc_,
                                     .bytes = message,
                                     .stream = stream,
                                     .after_shutdown = in_flight_->after_shutdown()});
  }

  void Refuse(const absl::Status& status) {
    runtime().dispatcher.Refuse(rpc_, status);
    Close(status);
  }

  AimService& service_;
  const api::Rpc rpc_;
  std::optional<Lifecycle::InFlight> in_flight_;
};

class AimService::UnaryCall final : public AimCall {
 public:
  UnaryCall(AimService& service, Poller& poller, api::Rpc rpc) : AimCall(service, poller, rpc) {}

  void Finish(absl::StatusOr<api::Reply> reply) override {
    if (!reply.ok()) return Close(reply.status());
    Close(absl::OkStatus(), std::move(reply->body));
  }

 private:
  void OnStarted() override {
    in_flight_.emplace(runtime().lifecycle);
    if (const absl::Status status = Authenticate(); !status.ok()) {
      Refuse(status);
    } else if (const std::optional<std::string_view> message = TakeMessage()) {
      Dispatch(*message, nullptr);
    } else {
      // Not counted: gRPC may have failed it already, as too large or cancelled, and does not say.
      Close(NoMessageError());
    }
    new UnaryCall(service_, poller(), rpc_);  // Last, so that the answer does not wait for it.
  }
};

// Reads a message only when the last answer has been written, so that HTTP/2's flow control holds
// back a client that does not read.
class AimService::StreamCall final : public AimCall {
 public:
  StreamCall(AimService& service, Poller& poller)
      : AimCall(service, poller, api::Rpc::kStreamBatches) {}

  ~StreamCall() override {
    if (!open_) return;
    --service_.open_streams_;
    runtime().metrics.Add(Metrics::Gauge::kOpenStreams, -1);
  }

  void Finish(absl::StatusOr<api::Reply> reply) override {
    if (!reply.ok()) return Close(reply.status());
    Write(std::move(reply->body));
  }

 private:
  void OnStarted() override {
    new StreamCall(service_, poller());
    in_flight_.emplace(runtime().lifecycle);
    if (const absl::Status status = Open(); !status.ok()) return Refuse(status);
    SubscribeToShutdown();
    WatchClient();
    WriteHeaders();  // Some clients wait for them before they send.
  }

  absl::Status Open() {
    if (absl::Status status = Authenticate(); !status.ok()) return status;
    const int limit = runtime().options.max_open_streams;
    if (++service_.open_streams_ > limit) {
      --service_.open_streams_;
      return absl::UnavailableError(absl::StrCat("the server is full (max_open_streams is ", limit,
                                                 "): try again, or try another replica"));
    }
    open_ = true;
    runtime().metrics.Add(Metrics::Gauge::kOpenStreams, 1);
    return absl::OkStatus();
  }

  void OnWritten(bool ok) override {
    if (!ok) return Close(absl::CancelledError());
    if (runtime().lifecycle.stopping()) return Close(ShuttingDownError());
    idle_ = true;
    Read();
  }

  void OnRead() override {
    if (!std::exchange(idle_, false)) return;  // Shutdown has closed the stream meanwhile.
    const std::optional<std::string_view> message = TakeMessage();
    if (!message) return Close(absl::OkStatus());
    Dispatch(*message, &state_);
  }

  void OnShutdown() override {
    if (std::exchange(idle_, false)) Close(ShuttingDownError());
  }

  api::StreamState state_;
  bool open_ = false;
  bool idle_ = false;  // Waiting for the client's next message.
};

AimService::AimService() {
  for (int i = 0; i < api::kRpcCount; ++i) {
    const auto rpc = static_cast<api::Rpc>(i);
    Add(kAimServiceName, api::RpcName(rpc),
        rpc == api::Rpc::kStreamBatches ? Method::BIDI_STREAMING : Method::NORMAL_RPC);
  }
}

void AimService::ServeOn(Poller& poller) {
  for (int i = 0; i < api::kRpcCount; ++i) {
    const auto rpc = static_cast<api::Rpc>(i);
    if (rpc == api::Rpc::kStreamBatches) {
      new StreamCall(*this, poller);
    } else {
      new UnaryCall(*this, poller, rpc);
    }
  }
}

}  // namespace deadeye::server
