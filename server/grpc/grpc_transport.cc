#include "server/grpc/grpc_transport.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <limits>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "grpc/grpc.h"
#include "grpcpp/generic/async_generic_service.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "server/grpc/aim_service.h"
#include "server/grpc/clients.h"
#include "server/grpc/health_service.h"
#include "server/grpc/listener.h"
#include "server/grpc/poller.h"
#include "server/grpc/reflection.h"

namespace deadeye::server {
namespace {

// Well under the SDK's shortest keepalive of 10 s. gRPC's own floor of five minutes would answer
// that with `too_many_pings`.
constexpr absl::Duration kShortestClientPing = absl::Seconds(1);
// The server's own pings free the streams of a client that has vanished.
constexpr absl::Duration kPingInterval = absl::Minutes(1);
constexpr absl::Duration kPingTimeout = absl::Seconds(20);
constexpr absl::Duration kHandshakeTimeout = absl::Seconds(20);
// Reflection is synchronous: each of its streams holds a thread, and copies of its last request.
constexpr int kMaxReflectionThreads = 8;
// What is read from one connection before the others have their turn.
constexpr int kLargestReadBytes = 1 << 20;
// At the end: for the pollers to take the calls that gRPC has read, and for GOAWAY to arrive.
constexpr std::chrono::milliseconds kSettlingTime{2};
constexpr std::chrono::milliseconds kGoodbyeTime{100};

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

int64_t MaxUnfinishedBytes(const Options& options) {
  constexpr int64_t kLeastBytes = 64 << 20;
  return std::max(
      {options.max_buffered_bytes / 3, kLeastBytes, 2 * options.limits.max_request_bytes});
}

void Configure(grpc::ServerBuilder& builder, const Options& options, const Address& address) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.limits.max_request_bytes));
  // gRPC's own quota is the last resort, for what the listener does not see in time.
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .Resize(MaxUnfinishedBytes(options) * 3 / 2)
                               .SetMaxThreads(kMaxReflectionThreads));
  const std::pair<const char*, int> arguments[] = {
      // Each of these three costs every call something. The pollers watch deadlines, and responses
      // are never compressed.
      {GRPC_ARG_ENABLE_CHANNELZ, 0},
      {"grpc.enable_deadline_checking", 0},
      {GRPC_ARG_ENABLE_PER_MESSAGE_COMPRESSION, 0},
      {GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0},  // gRPC would inflate without a limit.
      {GRPC_ARG_TCP_MAX_READ_CHUNK_SIZE, kLargestReadBytes},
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

class UnknownCall final : public Call {
 public:
  using Call::Call;

 private:
  void OnStarted() override { Close(absl::UnimplementedError("the server has no such method")); }
};

class GrpcTransport final : public Transport {
 public:
  GrpcTransport(Runtime& runtime, const Address& address, int socket)
      : runtime_(runtime), address_(address), socket_(socket) {}

  // Shutdown sends a GOAWAY that blames nobody, but answers the calls that cross it with CANCELLED,
  // which clients do not retry. Left unread, they fail with the connection, as UNAVAILABLE.
  ~GrpcTransport() override {
    listener_.StopHearing();
    address_.RemoveSocketFile();
    if (server_ == nullptr) return;
    std::this_thread::sleep_for(kSettlingTime);
    const std::jthread closer([this] {
      std::this_thread::sleep_for(kGoodbyeTime);
      listener_.CloseConnections();
    });
    server_->Shutdown();
    for (Poller& poller : pollers_) poller.Join();
  }

  absl::Status Start() {
    grpc::ServerBuilder builder;
    Configure(builder, runtime_.options, address_);
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        Credentials(runtime_.security.tls()));
    builder.RegisterAsyncGenericService(&unclaimed_);
    AddReflection(builder, {std::string(kAimServiceName), std::string(kHealthServiceName)});
    std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues(runtime_.options.threads);
    for (auto& queue : queues) queue = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) {
      return absl::UnavailableError("gRPC cannot start; --log_level=debug shows why");
    }
    for (auto& queue : queues) {
      pollers_.emplace_back(runtime_, server_->c_server(), std::move(queue),
                            [this](auto arrival) { return Route(std::move(arrival)); });
    }
    listener_.Start([this](int socket) {
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection{socket_,
                                                                                         socket};
      acceptor_->HandleNewConnection(&connection);
    });
    return absl::OkStatus();
  }

  const Address& address() const override { return address_; }

 private:
  std::unique_ptr<Call> Route(std::unique_ptr<Arrival> arrival) {
    const std::string_view path = arrival->path();  // /SERVICE/METHOD
    const size_t method = path.rfind('/') + 1;
    const std::string_view service = method > 1 ? path.substr(1, method - 2) : "";
    std::shared_ptr<Client> client = clients_.Admit(*arrival);
    std::unique_ptr<Call> call;
    if (service == kAimServiceName) {
      call = aim_.NewCall(path.substr(method), arrival, std::move(client));
    } else if (service == kHealthServiceName) {
      call = health_.NewCall(path.substr(method), arrival, std::move(client));
    }
    return call ? std::move(call) : std::make_unique<UnknownCall>(std::move(arrival));
  }

  Runtime& runtime_;
  const Address address_;
  const int socket_;
  Listener listener_{socket_, runtime_.options, MaxUnfinishedBytes(runtime_.options)};
  Clients clients_{runtime_.dispatcher, listener_};
  AimService aim_{runtime_};
  HealthService health_{runtime_};
  grpc::AsyncGenericService unclaimed_;  // With it, gRPC leaves every other call to the pollers.
  std::deque<Poller> pollers_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Transport>> StartGrpc(Runtime& runtime, const Address& address) {
  Address bound = address;
  const absl::StatusOr<int> socket = bound.Listen();
  if (!socket.ok()) return socket.status();
  auto transport = std::make_unique<GrpcTransport>(runtime, bound, *socket);
  if (absl::Status started = transport->Start(); !started.ok()) return started;
  return transport;
}

}  // namespace deadeye::server
