#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "server/grpc/call.h"
#include "server/runtime/runtime.h"

namespace deadeye::server {

inline constexpr std::string_view kHealthServiceName = "grpc.health.v1.Health";

// grpc.health.v1.Health, for the whole server ("") and for the aim service.
class HealthService {
 public:
  explicit HealthService(const Runtime& runtime) : runtime_(runtime) {}

  // Null if the service has no such method.
  std::unique_ptr<Call> NewCall(std::string_view method, const Arrival& arrival);

 private:
  class HealthCall;
  class CheckCall;
  class ListCall;
  class WatchCall;

  const Runtime& runtime_;
  std::atomic<int> further_watches_ = 0;  // Past each connection's first.
};

}  // namespace deadeye::server
