#include "server/grpc/health_service.h"

#include <string>
#include <utility>

#include "grpc/health/v1/health.pb.h"
#include "server/grpc/aim_service.h"
#include "server/grpc/public_call.h"

namespace deadeye::server {
namespace {

using Response = grpc::health::v1::HealthCheckResponse;

bool AsksAboutThisServer(const std::string& message) {
  grpc::health::v1::HealthCheckRequest request;
  return request.ParseFromString(message) &&
         (request.service().empty() || request.service() == kAimServiceName);
}

std::string ToResponse(Response::ServingStatus status) {
  Response response;
  response.set_status(status);
  return response.SerializeAsString();
}

}  // namespace

class HealthService::HealthCall : public PublicCall {
 public:
  HealthCall(HealthService& service, const Arrival& arrival)
      : PublicCall(arrival), service_(service) {}

 protected:
  Response::ServingStatus Status() const {
    return service_.runtime_.lifecycle.stopping() ? Response::NOT_SERVING : Response::SERVING;
  }

  HealthService& service_;
};

class HealthService::CheckCall final : public HealthCall {
 public:
  using HealthCall::HealthCall;

 private:
  void OnRequest(const std::string& request) override {
    if (!AsksAboutThisServer(request)) {
      return Close(absl::NotFoundError("service: is not known here"));
    }
    CloseWith(ToResponse(Status()), std::move(hold_));
  }
};

class HealthService::ListCall final : public HealthCall {
 public:
  using HealthCall::HealthCall;

 private:
  void OnRequest(const std::string& /*request*/) override {
    grpc::health::v1::HealthListResponse list;
    for (const std::string_view name : {std::string_view(), kAimServiceName}) {
      (*list.mutable_statuses())[std::string(name)].set_status(Status());
    }
    CloseWith(list.SerializeAsString(), std::move(hold_));
  }
};

// Reports each change, until the client cancels or the connection closes.
class HealthService::WatchCall final : public HealthCall {
 public:
  using HealthCall::HealthCall;

  ~WatchCall() override {
    if (counted_ && --caller()->health_watches > 0) --service_.further_watches_;
  }

 private:
  void OnRequest(const std::string& request) override {
    // A client that balances by health cannot call at all without its one watch.
    counted_ = true;
    const int limit = service_.runtime_.options.max_open_streams;
    if (++caller()->health_watches > 1 && ++service_.further_watches_ > limit) {
      return Close(OverloadedError("max_open_streams", limit));
    }
    known_ = AsksAboutThisServer(request);
    StopReading();
    OnWritten();
  }

  void OnWritten() override {
    can_write_ = true;
    Report();
  }

  void OnShutdown() override { Report(); }

  void Report() {
    const auto status = known_ ? Status() : Response::SERVICE_UNKNOWN;
    if (!can_write_ || status == reported_) return;
    can_write_ = false;
    reported_ = status;
    Write(ToResponse(status), NewHold(caller(), Memory::kPublic));
    hold_.Clear();  // From here on the count of watches bounds it.
  }

  Response::ServingStatus reported_ = Response::UNKNOWN;
  bool counted_ = false;
  bool known_ = false;
  bool can_write_ = false;
};

std::unique_ptr<Call> HealthService::NewCall(std::string_view method, const Arrival& arrival) {
  if (method == "Check") return std::make_unique<CheckCall>(*this, arrival);
  if (method == "List") return std::make_unique<ListCall>(*this, arrival);
  if (method == "Watch") return std::make_unique<WatchCall>(*this, arrival);
  return nullptr;
}

}  // namespace deadeye::server
