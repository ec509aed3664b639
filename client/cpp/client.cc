#include "deadeye/client/cpp/client.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <future>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/connection.h"
#include "client/cpp/level_keeper.h"

namespace deadeye {
namespace {

using std::chrono::milliseconds;

constexpr std::chrono::seconds kShortestKeepalive{10};  // Faster earns `too_many_pings`.
constexpr milliseconds kLongestWait = std::chrono::hours(24);
constexpr int kMostAttempts = 5;  // gRPC's own ceiling.

absl::Status Validate(const ClientOptions& options) {
  if (options.address.empty()) {
    return absl::InvalidArgumentError("address: is empty; give HOST:PORT or unix:PATH");
  }
  for (const auto& [name, time] :
       {std::pair{"timeout", options.timeout}, {"level_timeout", options.level_timeout}}) {
    if (time <= milliseconds(0) || time > kLongestWait) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, ": is ", time.count(), " ms; must be from 1 ms to a day"));
    }
  }
  if (options.max_attempts < 1 || options.max_attempts > kMostAttempts) {
    return absl::InvalidArgumentError(absl::StrCat("max_attempts: is ", options.max_attempts,
                                                   "; must be from 1 to ", kMostAttempts));
  }
  if (options.keepalive_interval < kShortestKeepalive ||
      options.keepalive_interval > std::chrono::floor<std::chrono::seconds>(kLongestWait)) {
    return absl::InvalidArgumentError(absl::StrCat("keepalive_interval: is ",
                                                   options.keepalive_interval.count(),
                                                   " s; must be from 10 s to a day"));
  }
  // gRPC aborts the process on a header that it cannot send.
  if (!std::ranges::all_of(options.token, absl::ascii_isprint)) {
    return absl::InvalidArgumentError("token: must be printable ASCII, with no line break");
  }
  if (options.tls && options.tls->certificate_pem.empty() != options.tls->key_pem.empty()) {
    return absl::InvalidArgumentError("tls: give both certificate_pem and key_pem, or neither");
  }
  return absl::OkStatus();
}

milliseconds Timeout(const internal::Connection& connection, const CallOptions& options) {
  return std::clamp(options.timeout.value_or(connection.options().timeout), milliseconds(0),
                    kLongestWait);
}

// Keeps the connection open for a call, and cancels the call before letting go of it.
class CallGuard {
 public:
  CallGuard(std::shared_ptr<internal::Connection> connection, std::function<void()> cancel)
      : connection_(std::move(connection)), cancel_(std::move(cancel)) {}
  CallGuard(const CallGuard&) = delete;
  CallGuard& operator=(const CallGuard&) = delete;
  ~CallGuard() { cancel_(); }

 private:
  std::shared_ptr<internal::Connection> connection_;
  std::function<void()> cancel_;
};

}  // namespace

absl::StatusOr<Client> Client::Create(const ClientOptions& options) {
  if (absl::Status status = Validate(options); !status.ok()) return status;
  return Client(internal::Connection::Open(options));
}

TickStream Client::OpenStream(const StreamOptions& options) const { return {connection_, options}; }

PendingCall<v1::PutLevelResponse> Client::StartPutLevel(v1::PutLevelRequest request,
                                                        const CallOptions& options) const {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<std::string>>>();
  internal::StartedCall call{promise->get_future(), connection_};
  const milliseconds timeout =
      Timeout(*connection_, {options.timeout.value_or(connection_->options().level_timeout)});
  connection_->Post([&levels = connection_->levels(), promise, timeout,
                     level = internal::SplitLevel(std::move(request))]() mutable {
    levels.Put(std::move(level), timeout, [promise](absl::StatusOr<std::string> response) {
      promise->set_value(std::move(response));
    });
  });
  return PendingCall<v1::PutLevelResponse>(std::move(call));
}

void Client::ForgetLevel(const std::string& level_id) const {
  connection_->levels().Forget(level_id);
}

absl::Status Client::CheckHealth(const CallOptions& options) const {
  // HealthCheckResponse{status: SERVING}. A generated copy of that proto would clash with a game's.
  constexpr std::string_view kServing = "\x08\x01";
  const absl::StatusOr<std::string> response =
      connection_->Call("/grpc.health.v1.Health/Check", "", Timeout(*connection_, options));
  if (!response.ok()) return response.status();
  if (!response->starts_with(kServing)) return absl::UnavailableError("the server is not serving");
  return absl::OkStatus();
}

absl::StatusOr<std::string> Client::CallSerialized(std::string_view rpc, std::string_view request,
                                                   const CallOptions& options) const {
  return connection_->Call(internal::MethodPath(rpc), request, Timeout(*connection_, options));
}

internal::StartedCall Client::StartSerialized(std::string_view rpc, std::string_view request,
                                              const CallOptions& options) const {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<std::string>>>();
  internal::StartedCall call{.response = promise->get_future()};
  std::function<void()> cancel = connection_->Start(
      internal::MethodPath(rpc), request, Timeout(*connection_, options),
      [promise](absl::StatusOr<std::string> response) { promise->set_value(std::move(response)); });
  call.cancel_on_release = std::make_shared<CallGuard>(connection_, std::move(cancel));
  return call;
}

}  // namespace deadeye
