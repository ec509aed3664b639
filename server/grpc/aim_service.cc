#include "server/grpc/aim_service.h"

#include <optional>
#include <utility>

#include "server/api/level_upload.h"

namespace deadeye::server {

// What unary calls and streams have in common.
class AimService::AimCall : public Call, public Job {
 public:
  AimCall(AimService& service, api::Rpc rpc, std::unique_ptr<Arrival> arrival,
          std::shared_ptr<Client> client)
      : Call(std::move(arrival)), Job(std::move(client)), service_(service), rpc_(rpc) {}

  absl::Status Abandoned() const final {
    // A client cancels at its own deadline, a little before the server's copy of it.
    const bool over = done();
    if (DeadlineIsWithin(over ? 50 : 0)) return absl::DeadlineExceededError("the deadline passed");
    return over ? absl::CancelledError("the client cancelled the call") : absl::OkStatus();
  }

  void WillWait() final {
    WatchClient();
    Suspend();
  }

  void Finish(absl::StatusOr<api::Reply> reply) final {
    if (!suspended()) return Respond(std::move(reply));
    reply_ = std::move(reply);
    Resume();
  }

 protected:
  virtual void OnAnswer(std::string body) = 0;

  Runtime& runtime() const { return service_.runtime_; }

  absl::Status Authenticate() const {
    if (!runtime().security.has_token()) return absl::OkStatus();
    return runtime().security.Authenticate(arrival().Header("authorization"));
  }

  // Adds the last Read's message to `request`, if there was one.
  void Dispatch(Request request) {
    constexpr size_t kMostBytesToGatherHere = 256 << 10;  // A fifth of a millisecond.
    request.rpc = rpc_;
    request.after_shutdown = in_flight_.after_shutdown();
    if (const std::optional<Message> read = message()) {
      request.compressed = read->compressed;
      if (read->size <= kMostBytesToGatherHere) {
        request.bytes = TakeMessage();
      } else {
        request.gather = [this] { return TakeMessage(); };
      }
    }
    runtime().dispatcher.Run(*this, request);
  }

  void ReadFirstMessage() {
    absl::Status status = Authenticate();
    if (status.ok()) status = hold().Resize(kCallBytes);
    status.ok() ? Read() : Refuse(status);
  }

  void Refuse(const absl::Status& status) {
    runtime().dispatcher.Refuse(rpc_, status);
    Close(status);
  }

  AimService& service_;

 private:
  void OnResumed() final { Respond(*std::exchange(reply_, std::nullopt)); }

  void Respond(absl::StatusOr<api::Reply> reply) {
    reply.ok() ? OnAnswer(std::move(reply->body)) : Close(reply.status());
  }

  const api::Rpc rpc_;
  const Lifecycle::InFlight in_flight_{runtime().lifecycle};
  std::optional<absl::StatusOr<api::Reply>> reply_;  // On its way from a worker.
};

class AimService::UnaryCall final : public AimCall {
 public:
  using AimCall::AimCall;

 private:
  void OnStarted() override { ReadFirstMessage(); }

  void OnRead(bool /*ok*/) override {
    // Not counted: gRPC may have failed it already, as too large or cancelled, and does not say.
    message() ? Dispatch({}) : Close(NoMessageError());
  }

  void OnAnswer(std::string body) override { CloseWith(std::move(body), std::move(hold())); }
};

// Reads a message only when the last answer has been written, so that HTTP/2's flow control holds
// back a client that does not read.
class AimService::StreamCall final : public AimCall {
 public:
  using AimCall::AimCall;

  ~StreamCall() override {
    if (!open_) return;
    --service_.open_streams_;
    runtime().metrics.Add(Metrics::Gauge::kOpenStreams, -1);
  }

 private:
  void OnStarted() override {
    if (const absl::Status status = Open(); !status.ok()) return Refuse(status);
    WatchClient();
    WriteHeaders();  // Some clients wait for them before they send.
  }

  absl::Status Open() {
    if (absl::Status status = Authenticate(); !status.ok()) return status;
    const int limit = runtime().options.max_open_streams;
    if (++service_.open_streams_ > limit) {
      --service_.open_streams_;
      return OverloadedError("max_open_streams", limit);
    }
    open_ = true;
    runtime().metrics.Add(Metrics::Gauge::kOpenStreams, 1);
    return absl::OkStatus();
  }

  void OnAnswer(std::string body) override { Write(std::move(body), std::move(hold())); }

  void OnWritten(bool ok) override {
    if (!ok) return Close(absl::CancelledError());
    if (runtime().lifecycle.stopping()) return Close(ShuttingDownError());
    idle_ = true;
    Read(/*may_idle=*/true);
  }

  void OnRead(bool ok) override {
    if (!std::exchange(idle_, false)) return;  // Shutdown has closed the stream meanwhile.
    if (!message()) return Close(ok ? absl::OkStatus() : NoMessageError());
    Dispatch({.stream = &stream_});
  }

  void OnShutdown() override {
    if (std::exchange(idle_, false)) Close(ShuttingDownError());
  }

  Stream stream_{client()};
  bool open_ = false;
  bool idle_ = false;  // Waiting for the client's next message.
};

// PutLevel: each message is added before the next is read, and the client's end brings the answer.
class AimService::UploadCall final : public AimCall {
 public:
  using AimCall::AimCall;

 private:
  void OnStarted() override { ReadFirstMessage(); }

  void OnRead(bool ok) override {
    ended_ = !message();
    const bool first = !std::exchange(begun_, true);
    if (!ok || (ended_ && first)) return Close(NoMessageError());
    Dispatch({.upload = &upload_, .ends_upload = ended_});
  }

  void OnAnswer(std::string body) override {
    if (ended_) return CloseWith(std::move(body), std::move(hold()));
    hold().Resize(kCallBytes).IgnoreError();  // Shrinking never fails.
    Read();
  }

  api::LevelUpload upload_;
  bool begun_ = false;
  bool ended_ = false;
};

std::unique_ptr<Call> AimService::NewCall(std::string_view method,
                                          std::unique_ptr<Arrival>& arrival,
                                          std::shared_ptr<Client> client) {
  const std::optional<api::Rpc> rpc = api::FindRpc(method);
  if (!rpc) return nullptr;
  if (rpc == api::Rpc::kStreamBatches) {
    return std::make_unique<StreamCall>(*this, *rpc, std::move(arrival), std::move(client));
  }
  if (rpc == api::Rpc::kPutLevel) {
    return std::make_unique<UploadCall>(*this, *rpc, std::move(arrival), std::move(client));
  }
  return std::make_unique<UnaryCall>(*this, *rpc, std::move(arrival), std::move(client));
}

}  // namespace deadeye::server
