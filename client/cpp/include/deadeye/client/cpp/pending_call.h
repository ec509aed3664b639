#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/client/cpp/rpc.h"

namespace deadeye {
namespace internal {

struct StartedCall {
  std::future<absl::StatusOr<std::string>> response;
  std::shared_ptr<void> cancel_on_release;
};

}  // namespace internal

// A call on its way, from Client::Start. It gives its result once, and destroying it cancels the
// call. Use it from one thread at a time.
template <typename Response>
class [[nodiscard]] PendingCall {
 public:
  PendingCall() = default;

  // Whether a result is still to be taken.
  bool pending() const { return call_.response.valid(); }

  // Takes the result if it has come. Never blocks.
  std::optional<absl::StatusOr<Response>> Poll() {
    if (!pending()) return std::nullopt;
    if (call_.response.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      return std::nullopt;
    }
    return Wait();
  }

  // Takes the result, blocking until the call's deadline at most.
  absl::StatusOr<Response> Wait() {
    if (!pending()) return absl::FailedPreconditionError("no call is pending");
    return internal::ParseResponse<Response>(call_.response.get());
  }

 private:
  friend class Client;
  explicit PendingCall(internal::StartedCall call) : call_(std::move(call)) {}

  internal::StartedCall call_;
};

}  // namespace deadeye
