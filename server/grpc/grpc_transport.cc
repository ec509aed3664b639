#include "server/grpc/grpc_transport.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "grpc/grpc.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "server/grpc/aim_service.h"
#include "server/grpc/health_service.h"

namespace deadeye::server {
namespace {

// Well under the SDK's shortest keepalive of 10 s. gRPC's own floor of five minutes would answer
// that with `too_many_pings`.
constexpr absl::Duration kShortestClientPing = absl::Seconds(1);
// The server's own pings free the streams of a client that has vanished.
constexpr absl::Duration kPingInterval = absl::Minutes(1);
constexpr absl::Duration kPingTimeout = absl::Seconds(20);
constexpr absl::Duration kHandshakeTimeout = absl::Seconds(20);
// Reflection is synchronous: each of its streams holds a thread.
constexpr int kMaxReflectionThreads = 64;

// gRPC takes the largest int as for ever.
int Milliseconds(absl::Duration duration) {
  return static_cast<int>(
      std::min<int64_t>(absl::ToInt64Milliseconds(duration), std::numeric_limits<int>::max()));
}

std::shared_ptr<grpc::ServerCredentials> Credentials(const std::optional<Tls>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls->client_ca_pem.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                 : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls->client_ca_pem;
  options.pem_key_cert_pairs.push_back({tls->key_pem, tls->certificate_pem});
  return grpc::SslServerCredentials(options);
}

// A local address has no replicas to find, and ageing connections costs each call a few percent.
absl::Duration MaxConnectionAge(const Options& options, const Address& address) {
  if (options.max_connection_age != absl::ZeroDuration()) return options.max_connection_age;
  return address.IsLocal() ? absl::InfiniteDuration() : absl::Minutes(5);
}

void Configure(grpc::ServerBuilder& builder, const Options& options, const Address& address) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.limits.max_request_bytes));
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .Resize(options.max_buffered_bytes)
                               .SetMaxThreads(kMaxReflectionThreads));
  const std::pair<const char*, int> arguments[] = {
      {GRPC_ARG_ALLOW_REUSEPORT, 0},  // Or two servers share a port without a word.
      // Each of these costs every call something. Long calls watch their own deadlines, and
      // responses are never compressed.
      {GRPC_ARG_ENABLE_CHANNELZ, 0},
      {"grpc.enable_deadline_checking", 0},
      {GRPC_ARG_ENABLE_PER_MESSAGE_COMPRESSION, 0},
      {GRPC_ARG_MAX_CONCURRENT_STREAMS, options.max_calls_per_connection},
      // With no end to the grace, an old connection's streams run on; only new calls move.
      {GRPC_ARG_MAX_CONNECTION_AGE_MS, Milliseconds(MaxConnectionAge(options, address))},
      {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, Milliseconds(kHandshakeTimeout)},
      {GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, Milliseconds(kShortestClientPing)},
      {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
      {GRPC_ARG_KEEPALIVE_TIME_MS, Milliseconds(kPingInterval)},
      {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, Milliseconds(kPingTimeout)},
      {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
  };
  for (const auto& [name, value] : arguments) builder.AddChannelArgument(name, value);
}

class GrpcTransport final : public Transport {
 public:
  explicit GrpcTransport(const Address& address) : address_(address) {}

  ~GrpcTransport() override {
    if (server_ == nullptr) return;
    // Shutdown alone answers the calls that are on their way with CANCELLED, which clients do not
    // retry. Closing the connections first makes it UNAVAILABLE.
    grpc_server_cancel_all_calls(server_->c_server());
    server_->Shutdown(std::chrono::system_clock::now());
    for (Poller& poller : pollers_) poller.Join();
    server_.reset();
    address_.RemoveSocketFile();
  }

  absl::Status Start(Runtime& runtime) {
    // gRPC would not say why it cannot bind, and would take over another server's socket file.
    if (absl::Status free = address_.CheckFree(); !free.ok()) return free;

    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    Configure(builder, runtime.options, address_);
    int port = 0;
    builder.AddListeningPort(address_.ToString(), Credentials(runtime.security.tls()), &port);
    builder.RegisterService(&aim_).RegisterService(&health_);
    std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues(runtime.options.threads);
    for (auto& queue : queues) queue = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) {
      return absl::UnavailableError("gRPC cannot listen there; --log_level=debug shows why");
    }
    address_.SetPort(port);
    for (auto& queue : queues) {
      Poller& poller = pollers_.emplace_back(runtime, *server_, std::move(queue));
      aim_.ServeOn(poller);
      health_.ServeOn(poller);
      poller.Start();
    }
    return absl::OkStatus();
  }

  const Address& address() const override { return address_; }

  void AnnounceShutdown() override {
    for (Poller& poller : pollers_) poller.AnnounceShutdown();
  }

 private:
  Address address_;
  AimService aim_;
  HealthService health_;
  std::deque<Poller> pollers_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Transport>> StartGrpc(Runtime& runtime, const Address& address) {
  auto transport = std::make_unique<GrpcTransport>(address);
  if (absl::Status started = transport->Start(runtime); !started.ok()) return started;
  return transport;
}

}  // namespace deadeye::server
