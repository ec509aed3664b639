#include "client/cpp/connection.h"

#include <deque>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/substitute.h"
#include "client/cpp/event_loop.h"
#include "client/cpp/level_keeper.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/support/channel_arguments.h"

namespace deadeye::internal {
namespace {

using std::chrono::milliseconds;

constexpr int kKeepaliveTimeoutMs = 5'000;
// gRPC's own backoff grows to two minutes: a game would long miss a server that is back.
constexpr int kFirstReconnectMs = 100;
constexpr int kLongestReconnectMs = 1'000;
// gRPC does not retry a request that outgrows this, and its default is less than a large volley.
constexpr int kRetryBufferBytes = 16 << 20;
// gRPC's own wait of 30 s can outlast every replica of a rolling update.
constexpr int kLeastMsBetweenLookUps = 1'000;

// Every RPC is a pure function, and so safe to repeat. TickStream does its own retrying.
std::string ServiceConfig(const ClientOptions& options) {
  const std::string retries = absl::Substitute(R"(
      {"name": [{"service": "deadeye.v1.AimService", "method": "StreamBatches"}]},
      {"name": [{"service": "deadeye.v1.AimService"}],
       "retryPolicy": {"maxAttempts": $0, "retryableStatusCodes": ["UNAVAILABLE"],
                       "initialBackoff": "0.02s", "maxBackoff": "0.2s", "backoffMultiplier": 2}})",
                                               options.max_attempts);
  return absl::Substitute(
      R"({"loadBalancingConfig": [{"round_robin": {}}], $0 "methodConfig": [$1]})",
      options.watch_health ? R"("healthCheckConfig": {"serviceName": ""},)" : "",
      options.max_attempts > 1 ? retries : "");
}

std::shared_ptr<grpc::Channel> CreateChannel(const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(ServiceConfig(options));
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, kLeastMsBetweenLookUps);
  arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, kRetryBufferBytes);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS,
                   static_cast<int>(milliseconds(options.keepalive_interval).count()));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeoutMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kFirstReconnectMs);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestReconnectMs);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // Or it inherits another's backoff.
  arguments.SetMaxReceiveMessageSize(-1);                   // The server's flags bound it.

  if (!options.tls) {
    return grpc::CreateCustomChannel(options.address, grpc::InsecureChannelCredentials(),
                                     arguments);
  }
  const TlsOptions& tls = *options.tls;
  if (!tls.server_name.empty()) arguments.SetSslTargetNameOverride(tls.server_name);
  const auto credentials = grpc::SslCredentials({.pem_root_certs = tls.ca_pem,
                                                 .pem_private_key = tls.key_pem,
                                                 .pem_cert_chain = tls.certificate_pem});
  return grpc::CreateCustomChannel(options.address, credentials, arguments);
}

// For one of the servers behind the client's address, whose certificate is still for that name.
ClientOptions OptionsFor(const std::string& peer, ClientOptions options) {
  const std::string address = std::exchange(options.address, peer);
  const bool named = !address.starts_with("ipv4:") && !address.starts_with("ipv6:") &&
                     !address.starts_with("unix");
  if (options.tls && options.tls->server_name.empty() && named) {
    options.tls->server_name = address.substr(address.find_last_of('/') + 1);
  }
  options.watch_health = false;
  return options;
}

absl::Status ToStatus(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

grpc::ByteBuffer ToBuffer(std::string_view bytes) {
  const grpc::Slice slice(bytes.data(), bytes.size());
  return {&slice, 1};
}

std::string ToBytes(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  if (!buffer.Dump(&slices).ok()) return bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return bytes;
}

struct UnaryCall {
  absl::StatusOr<std::string> Result() const {
    if (!status.ok()) return ToStatus(status);
    return ToBytes(response);
  }

  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
  grpc::ByteBuffer response;
  grpc::Status status;
};

// A call from Start, through all its attempts.
struct StartedUnary {
  std::string path;
  grpc::ByteBuffer request;
  milliseconds timeout;
  Connection::OnResponse done;
  Recovery recovery;

  std::mutex mutex;
  std::shared_ptr<UnaryCall> attempt;  // Guarded by `mutex`, as is `cancelled`.
  bool cancelled = false;
};

// Each operation in flight keeps the stream alive.
class GrpcStream final : public ByteStream, public std::enable_shared_from_this<GrpcStream> {
 public:
  GrpcStream(EventLoop& loop, Handlers handlers) : loop_(loop), handlers_(std::move(handlers)) {}

  grpc::ClientContext& context() { return context_; }

  void Start(grpc::GenericStub& stub, const std::string& path) {
    call_ = stub.PrepareCall(&context_, path, loop_.queue());
    call_->StartCall(Then(&GrpcStream::OnStarted));
  }

  void Write(std::string_view message) override {
    outbox_.push_back(ToBuffer(message));
    WriteNext();
  }

  void EndWrites() override {
    ends_ = true;
    WriteNext();
  }

  void Cancel() override { context_.TryCancel(); }
  std::string peer() const override { return context_.peer(); }

 private:
  void* Then(void (GrpcStream::*step)(bool)) {
    return loop_.Tag([self = shared_from_this(), step](bool ok) { (*self.*step)(ok); });
  }

  void OnStarted(bool ok) {
    if (!ok) return Finish();
    call_->Read(&incoming_, Then(&GrpcStream::OnRead));
    OnWritten(true);
  }

  void WriteNext() {
    if (!can_write_ || finishing_ || (outbox_.empty() && !ends_)) return;
    can_write_ = false;
    if (outbox_.empty()) {
      ends_ = false;
      return call_->WritesDone(Then(&GrpcStream::OnWritten));
    }
    call_->Write(outbox_.front(), Then(&GrpcStream::OnWritten));
    outbox_.pop_front();
  }

  // After a failed write the read fails too, and that ends the stream.
  void OnWritten(bool ok) {
    can_write_ = ok;
    WriteNext();
  }

  void OnRead(bool ok) {
    if (!ok) return Finish();
    handlers_.on_message(ToBytes(incoming_));
    call_->Read(&incoming_, Then(&GrpcStream::OnRead));
  }

  void Finish() {
    finishing_ = true;
    call_->Finish(&status_, Then(&GrpcStream::OnFinished));
  }

  void OnFinished(bool /*ok*/) { handlers_.on_end(ToStatus(status_)); }

  EventLoop& loop_;
  Handlers handlers_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  std::deque<grpc::ByteBuffer> outbox_;
  grpc::ByteBuffer incoming_;
  grpc::Status status_;
  bool can_write_ = false;
  bool ends_ = false;
  bool finishing_ = false;
};

class GrpcConnection final : public Connection {
 public:
  explicit GrpcConnection(const ClientOptions& options)
      : options_(options), stub_(CreateChannel(options)) {}

  ~GrpcConnection() override {
    loop_.Post([this] { levels_.Close(); });
  }

  const ClientOptions& options() const override { return options_; }
  LevelKeeper& levels() override { return levels_; }

  // A queue of the caller's own saves the hop to the loop's thread and back.
  absl::StatusOr<std::string> Call(const std::string& path, std::string_view request,
                                   milliseconds timeout) override {
    const grpc::ByteBuffer buffer = ToBuffer(request);
    for (Recovery recovery;;) {
      grpc::CompletionQueue queue;
      UnaryCall call;
      recovery.sent = std::chrono::steady_clock::now();
      Begin(call, path, buffer, timeout, &queue, &call);
      void* tag = nullptr;
      bool ok = false;
      queue.Next(&tag, &ok);
      absl::StatusOr<std::string> result = call.Result();
      const std::string level = levels_.Missing(result);
      if (level.empty()) return result;

      const auto restored = std::make_shared<std::promise<absl::Status>>();
      std::future<absl::Status> wait = restored->get_future();
      loop_.Post([&, restored] {
        levels_.Restore(level, call.context.peer(), recovery,
                        [restored](const absl::Status& status) { restored->set_value(status); });
      });
      if (absl::Status status = wait.get(); !status.ok()) return status;
    }
  }

  std::function<void()> Start(const std::string& path, std::string_view request,
                              milliseconds timeout, OnResponse on_response) override {
    const auto call = std::make_shared<StartedUnary>();
    call->path = path;
    call->request = ToBuffer(request);
    call->timeout = timeout;
    call->done = std::move(on_response);
    Attempt(call);
    return [weak = std::weak_ptr(call)] {
      if (const auto live = weak.lock()) {
        const std::scoped_lock lock(live->mutex);
        live->cancelled = true;
        live->attempt->context.TryCancel();
      }
    };
  }

  void Post(std::function<void()> task) override { loop_.Post(std::move(task)); }

  std::shared_ptr<ByteStream> OpenStream(const std::string& path, ByteStream::Handlers handlers,
                                         const ByteStream::Route& route) override {
    auto stream = std::make_shared<GrpcStream>(loop_, std::move(handlers));
    Authorize(stream->context());
    if (route.timeout) {
      stream->context().set_deadline(std::chrono::system_clock::now() + *route.timeout);
    }
    if (route.peer.empty()) {
      stream->Start(stub_, path);
    } else {
      // The call keeps the channel open.
      grpc::GenericStub direct(CreateChannel(OptionsFor(route.peer, options_)));
      stream->Start(direct, path);
    }
    return stream;
  }

 private:
  void Authorize(grpc::ClientContext& context) const {
    if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
  }

  void Attempt(const std::shared_ptr<StartedUnary>& call) {
    const std::scoped_lock lock(call->mutex);
    if (call->cancelled) return;
    call->attempt = std::make_shared<UnaryCall>();
    call->recovery.sent = std::chrono::steady_clock::now();
    void* tag = loop_.Tag([this, call, attempt = call->attempt](bool) {
      absl::StatusOr<std::string> result = attempt->Result();
      const std::string level = levels_.Missing(result);
      if (level.empty()) return call->done(std::move(result));
      levels_.Restore(level, attempt->context.peer(), call->recovery,
                      [this, call](const absl::Status& status) {
                        status.ok() ? Attempt(call) : call->done(status);
                      });
    });
    Begin(*call->attempt, call->path, call->request, call->timeout, loop_.queue(), tag);
  }

  void Begin(UnaryCall& call, const std::string& path, const grpc::ByteBuffer& request,
             milliseconds timeout, grpc::CompletionQueue* queue, void* tag) {
    Authorize(call.context);
    call.context.set_deadline(std::chrono::system_clock::now() + timeout);
    call.reader = stub_.PrepareUnaryCall(&call.context, path, request, queue);
    call.reader->StartCall();
    call.reader->Finish(&call.response, &call.status, tag);
  }

  const ClientOptions options_;
  grpc::GenericStub stub_;
  LevelKeeper levels_{*this};
  EventLoop loop_;  // Last, so that its handlers end before the rest is destroyed.
};

}  // namespace

std::shared_ptr<Connection> Connection::Open(const ClientOptions& options) {
  return std::make_shared<GrpcConnection>(options);
}

}  // namespace deadeye::internal
