#include "server/grpc/aim_service.h"

#include <optional>
#include <utility>

#include "server/api/guard.h"
#include "server/api/level_upload.h"

namespace deadeye::server {

// What unary calls and streams have in common.
class AimService::AimCall : public Call, public Job {
 public:
  AimCall(AimService& service, api::Rpc rpc, const Arrival& arrival)
      : Call(arrival), Job(arrival.client), service_(service), rpc_(rpc) {}

  absl::Status Abandoned() const final {
    // A client cancels at its own deadline, a little before the server's copy of it.
    const bool over = stream_closed();
    if (Clock::now() + std::chrono::milliseconds(over ? 50 : 0) >= deadline()) {
      return absl::DeadlineExceededError("the deadline passed");
    }
    return over ? absl::CancelledError("the client cancelled the call") : absl::OkStatus();
  }

  void WillWait() final { Suspend(); }

  void Finish(absl::StatusOr<api::Reply> reply) final {
    if (!suspended()) return Respond(std::move(reply));
    reply_ = std::move(reply);
    Resume();
  }

 protected:
  virtual void OnAnswer(std::string body) = 0;

  // For a caller with the token.
  virtual void OnAdmitted() {
    const absl::Status room = hold().Resize(kCallBytes);
    room.ok() ? Read() : Refuse(room);
  }

  Runtime& runtime() const { return service_.runtime_; }

  void Dispatch(Request request, const Message* message) {
    request.rpc = rpc_;
    request.after_shutdown = in_flight_.after_shutdown();
    if (message != nullptr) {
      request.bytes = message->bytes;
      request.compressed = message->compressed;
    }
    runtime().dispatcher.Run(*this, request);
  }

  void Refuse(const absl::Status& status) final {
    runtime().dispatcher.Refuse(rpc_, status);
    Close(status);
  }

  AimService& service_;

 private:
  void OnStarted(const CallHeaders& headers) final {
    const absl::Status status = runtime().security.Authenticate(headers.authorization);
    status.ok() ? OnAdmitted() : Refuse(status);
  }

  absl::Status CheckSize(size_t bytes) const final {
    return api::CheckRequestSize(bytes, runtime().options.limits);
  }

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
  void OnRead(const Message* message) override {
    StopReading();
    message != nullptr ? Dispatch({}, message) : Refuse(NoMessageError());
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
  void OnAdmitted() override {
    const int limit = runtime().options.max_open_streams;
    if (++service_.open_streams_ > limit) {
      --service_.open_streams_;
      return Refuse(OverloadedError("max_open_streams", limit));
    }
    open_ = true;
    runtime().metrics.Add(Metrics::Gauge::kOpenStreams, 1);
    WriteHeaders();  // Some clients wait for them before they send.
    OnWritten();
  }

  void OnAnswer(std::string body) override { Write(std::move(body), std::move(hold())); }

  void OnWritten() override {
    runtime().lifecycle.stopping() ? Close(ShuttingDownError()) : Read(/*may_idle=*/true);
  }

  void OnRead(const Message* message) override {
    message != nullptr ? Dispatch({.stream = &stream_}, message) : Close(absl::OkStatus());
  }

  void OnShutdown() override {
    if (reading()) Close(ShuttingDownError());
  }

  Stream stream_{client()};
  bool open_ = false;
};

// PutLevel: each message is added before the next is read, and the client's end brings the answer.
class AimService::UploadCall final : public AimCall {
 public:
  using AimCall::AimCall;

 private:
  void OnRead(const Message* message) override {
    ended_ = message == nullptr;
    const bool first = !std::exchange(begun_, true);
    if (ended_ && first) return Refuse(NoMessageError());
    Dispatch({.upload = &upload_, .ends_upload = ended_}, message);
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

std::unique_ptr<Call> AimService::NewCall(std::string_view method, const Arrival& arrival) {
  const std::optional<api::Rpc> rpc = api::FindRpc(method);
  if (!rpc) return nullptr;
  if (rpc == api::Rpc::kStreamBatches) return std::make_unique<StreamCall>(*this, *rpc, arrival);
  if (rpc == api::Rpc::kPutLevel) return std::make_unique<UploadCall>(*this, *rpc, arrival);
  return std::make_unique<UnaryCall>(*this, *rpc, arrival);
}

}  // namespace deadeye::server
