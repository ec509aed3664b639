// Every RPC as bytes in and bytes out. Transports and the command line all come through here.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/base/budget.h"
#include "server/api/limits.h"

namespace deadeye::api {

// In the order of the service's definition.
enum class Rpc {
  kComputeRange,
  kComputeFiringSolution,
  kComputeIntercept,
  kComputeVolley,
  kComputeTrajectory,
  kComputeBatch,
  kStreamBatches,
  kCalibrateEngine,
  kGetServerInfo,
};
inline constexpr int kRpcCount = 9;

std::string_view RpcName(Rpc rpc);
std::optional<Rpc> FindRpc(std::string_view name);

enum class Encoding { kBinary, kJson };

struct Reply {
  std::string body;
  std::array<int32_t, 9> shots{};  // How many came out each way, by the number of the Outcome.
  absl::Status refusal;            // The error that a stream's `body` holds in place of answers.
};

// What a stream remembers between messages.
struct StreamState {
  Scene scene;
};

// Safe to share between threads.
class Service {
 public:
  explicit Service(Limits limits = {});

  // One unary call. A long one asks `interrupt` as it goes, and fails with any error it gives.
  absl::StatusOr<Reply> Call(Rpc rpc, Encoding encoding, std::string_view request,
                             const Budget::Interrupt& interrupt = nullptr) const;

  // One binary message of StreamBatches. Bad input goes into the reply, so only an interrupt
  // fails it. Unless the message succeeds, `stream` is left as it was.
  absl::StatusOr<Reply> Continue(StreamState& stream, std::string_view request,
                                 const Budget::Interrupt& interrupt = nullptr) const;

  const Limits& limits() const { return limits_; }

 private:
  Limits limits_;
};

// {"code": 3, "message": "..."}
std::string ErrorJson(const absl::Status& status);

}  // namespace deadeye::api
