#include "server/grpc/health_service.h"

#include <optional>
#include <string>
#include <string_view>

#include "grpc/health/v1/health.pb.h"
#include "server/grpc/call.h"

namespace deadeye::server {
namespace {

using Response = grpc::health::v1::HealthCheckResponse;

constexpr char kHealthServiceName[] = "grpc.health.v1.Health";
constexpr int kCheck = 0;
constexpr int kWatch = 1;
constexpr size_t kMaxRequestBytes = 1'024;  // Anyone may ask, so copy and parse little.

bool AsksAboutThisServer(std::string_view message) {
  grpc::health::v1::HealthCheckRequest request;
  return message.size() <= kMaxRequestBytes && request.ParseFromString(std::string(message)) &&
         (request.service().empty() || request.service() == kAimServiceName);
}

Response::ServingStatus StatusOf(const Runtime& runtime) {
  return runtime.lifecycle.stopping() ? Response::NOT_SERVING : Response::SERVING;
}

std::string ToResponse(Response::ServingStatus status) {
  Response response;
  response.set_status(status);
  return response.SerializeAsString();
}

class CheckCall final : public Call {
 public:
  CheckCall(Poller& poller, const RawService::Method& method) : Call(poller, method) {}

 private:
  void OnStarted() override {
    new CheckCall(poller(), method());
    const std::optional<std::string_view> message = TakeMessage(kMaxRequestBytes + 1);
    if (!message) return Close(NoMessageError());
    if (!AsksAboutThisServer(*message)) {
      return Close(absl::NotFoundError("service: is not known here"));
    }
    Close(absl::OkStatus(), ToResponse(StatusOf(runtime())));
  }
};

// Reports each change, until the client cancels or the connection closes.
class WatchCall final : public Call {
 public:
  WatchCall(Poller& poller, const RawService::Method& method) : Call(poller, method) {}

 private:
  void OnStarted() override {
    new WatchCall(poller(), method());
    const std::optional<std::string_view> message = TakeMessage(kMaxRequestBytes + 1);
    if (!message) return Close(NoMessageError());
    known_ = AsksAboutThisServer(*message);
    WatchClient();
    SubscribeToShutdown();
    Report();
  }

  void OnWritten(bool ok) override {
    can_write_ = ok;
    Report();
  }

  void OnShutdown() override { Report(); }

  void Report() {
    const auto status = known_ ? StatusOf(runtime()) : Response::SERVICE_UNKNOWN;
    if (!can_write_ || status == reported_) return;
    can_write_ = false;
    reported_ = status;
    Write(ToResponse(status));
  }

  Response::ServingStatus reported_ = Response::UNKNOWN;
  bool known_ = false;
  bool can_write_ = true;
};

}  // namespace

HealthService::HealthService() {
  Add(kHealthServiceName, "Check", Method::NORMAL_RPC);
  Add(kHealthServiceName, "Watch", Method::SERVER_STREAMING);
}

void HealthService::ServeOn(Poller& poller) {
  new CheckCall(poller, method(kCheck));
  new WatchCall(poller, method(kWatch));
}

}  // namespace deadeye::server
