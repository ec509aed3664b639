#include "server/grpc/grpc_transport.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/grpc/aim_service.h"
#include "server/grpc/connection.h"
#include "server/grpc/health_service.h"
#include "server/grpc/reflection_service.h"
#include "server/net/listener.h"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

constexpr std::chrono::milliseconds kSweepInterval{50};
constexpr std::chrono::milliseconds kGoodbyeTime{100};  // For the last GOAWAY to arrive.

// A local address has no replicas to find.
absl::Duration MaxConnectionAge(const Options& options, const Address& address) {
  if (options.max_connection_age != absl::ZeroDuration()) return options.max_connection_age;
  return address.IsLocal() ? absl::InfiniteDuration() : absl::Minutes(5);
}

// A loop takes three descriptors, so each three connections pay for at most one.
int LoopCount(const Options& options) {
  return std::clamp(options.max_grpc_connections / 3, 1, options.threads);
}

class GrpcTransport final : public Transport {
 public:
  GrpcTransport(Runtime& runtime, const Address& address, int socket)
      : runtime_(runtime),
        address_(address),
        shards_(LoopCount(runtime.options)),
        listener_(shards_.front().loop, address, socket,
                  [this](Listener::Protocol::socket accepted) { Admit(std::move(accepted)); }) {
    for (Shard& shard : shards_) boost::asio::post(shard.loop.io(), [&] { Sweep(shard); });
  }

  ~GrpcTransport() override {
    boost::asio::post(shards_.front().loop.io(), [this] {
      listener_.Close();
      const std::lock_guard lock(mutex_);
      for (const Shard& shard : shards_) {
        for (const auto& connection : shard.connections) connection->SayGoodbye();
      }
    });
    address_.RemoveSocketFile();
    std::this_thread::sleep_for(kGoodbyeTime);
    for (Shard& shard : shards_) shard.loop.Stop();
  }

  const Address& address() const override { return address_; }

 private:
  // A loop, and the connections that it serves.
  struct Shard {
    EventLoop loop;
    boost::asio::steady_timer timer{loop.io()};
    std::vector<std::shared_ptr<GrpcConnection>> connections;
  };

  void Admit(Listener::Protocol::socket socket) try {
    const std::lock_guard lock(mutex_);
    MakeRoom();
    Shard& shard = *std::ranges::min_element(
        shards_, {}, [](const Shard& one) { return one.connections.size(); });
    shard.connections
        .emplace_back(
            std::make_shared<GrpcConnection>(shard.loop, socket.release(), runtime_, router_,
                                             MaxConnectionAge(runtime_.options, address_)))
        ->Start();
  } catch (const std::exception& error) {
    Log(Severity::kError, absl::StrCat("a gRPC connection failed: ", error.what()));
  }

  // At the limit, the connection that has been silent longest goes.
  void MakeRoom() {
    int open = 0;
    GrpcConnection* quietest = nullptr;
    for (const Shard& shard : shards_) {
      for (const auto& connection : shard.connections) {
        if (!connection->is_open()) continue;
        if (++open == 1 || connection->last_heard() < quietest->last_heard()) {
          quietest = connection.get();
        }
      }
    }
    if (open >= runtime_.options.max_grpc_connections) quietest->Expel();
  }

  void Sweep(Shard& shard) {
    shard.timer.expires_after(kSweepInterval);
    shard.timer.async_wait([&](boost::system::error_code /*cancelled*/) { Sweep(shard); });
    // On a copy, so that the other loops do not wait for this one.
    std::unique_lock lock(mutex_);
    const auto connections = shard.connections;
    lock.unlock();
    const Clock::time_point now = Clock::now();
    for (const auto& connection : connections) connection->Sweep(now);
    lock.lock();
    std::erase_if(shard.connections, [](const auto& one) { return one->is_finished(); });
  }

  std::unique_ptr<Call> Route(const Arrival& arrival) {
    const std::string_view path = arrival.headers.path;
    const size_t slash = path.rfind('/');
    if (!path.starts_with('/') || slash == 0) return nullptr;
    const std::string_view service = path.substr(1, slash - 1);
    const std::string_view method = path.substr(slash + 1);
    if (service == kAimServiceName) return aim_.NewCall(method, arrival);
    if (service == kHealthServiceName) return health_.NewCall(method, arrival);
    return NewReflectionCall(service, method, arrival);
  }

  Runtime& runtime_;
  const Address address_;
  AimService aim_{runtime_};
  HealthService health_{runtime_};
  const Session::Router router_ = [this](const Arrival& arrival) { return Route(arrival); };
  std::mutex mutex_;  // Guards each shard's list of connections.
  std::deque<Shard> shards_;
  Listener listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Transport>> StartGrpc(Runtime& runtime, const Address& address) {
  Address bound = address;
  const absl::StatusOr<int> socket = bound.Listen();
  if (!socket.ok()) return socket.status();
  if (runtime.security.tls() != nullptr) ByteStream::OfferHttp2(runtime.security.tls());
  PrepareReflection();
  return std::make_unique<GrpcTransport>(runtime, bound, *socket);
}

}  // namespace deadeye::server
