#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "server/grpc/call.h"
#include "server/runtime/runtime.h"

namespace deadeye::server {

inline constexpr std::string_view kAimServiceName = "deadeye.v1.AimService";

// deadeye.v1.AimService, whose messages stay bytes, so that each is measured before it is parsed.
class AimService {
 public:
  explicit AimService(Runtime& runtime) : runtime_(runtime) {}

  // Null if the service has no such method.
  std::unique_ptr<Call> NewCall(std::string_view method, const Arrival& arrival);

 private:
  class AimCall;
  class UnaryCall;
  class StreamCall;
  class UploadCall;

  Runtime& runtime_;
  std::atomic<int> open_streams_ = 0;
};

}  // namespace deadeye::server
