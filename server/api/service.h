// Every RPC as bytes in and bytes out. Transports and the command line all come through here.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/base/budget.h"
#include "server/api/limits.h"

namespace deadeye::api {

class LevelStore;
class LevelUpload;
class UploadRoom;

// In the order of the service's definition.
enum class Rpc {
  kComputeRange,
  kComputeFiringSolution,
  kComputeIntercept,
  kComputeVolley,
  kComputeTrajectory,
  kComputeThrow,
  kComputeBestShot,
  kComputeBatch,
  kStreamBatches,
  kCalibrateEngine,
  kGetServerInfo,
  kPutLevel,
};
inline constexpr int kRpcCount = 12;

std::string_view RpcName(Rpc rpc);
std::optional<Rpc> FindRpc(std::string_view name);

enum class Encoding { kBinary, kJson };

struct Reply {
  std::string body;
  std::array<int32_t, 10> shots{};  // How many came out each way, by the number of the Outcome.
  absl::Status refusal;             // The error that a stream's `body` holds in place of answers.
};

// What a stream remembers between messages.
struct StreamState {
  // Without its level, which each tick looks up: an idle stream must not keep one in memory.
  Scene scene;
  std::string level_id;
  int64_t bytes = 0;  // The memory that the scene holds.
};

// What an interrupted call leaves for the next attempt at the same message.
struct Progress {
  // When the message was in hand: its time budget runs from then.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::optional<std::chrono::steady_clock::time_point> deadline;  // The end of that budget.
  std::vector<std::string> answers;  // By query, under a time budget. Empty: not yet answered.
  decltype(Reply::shots) shots{};    // In those answers.
  // Called once a level's JSON has been read, for its owner to free it.
  std::function<void()> on_level_read;
};

// Safe to share between threads.
class Service {
 public:
  explicit Service(Limits limits = {});

  // One unary call. A long one asks `interrupt` as it goes, and fails with any error it gives.
  absl::StatusOr<Reply> Call(Rpc rpc, Encoding encoding, std::string_view request,
                             const Budget::Interrupt& interrupt = nullptr,
                             Progress* progress = nullptr) const;

  // One binary message of StreamBatches. Bad input goes into the reply, so only an interrupt
  // fails it. Unless the message succeeds, `stream` is left as it was.
  absl::StatusOr<Reply> Continue(StreamState& stream, std::string_view request,
                                 const Budget::Interrupt& interrupt = nullptr,
                                 Progress* progress = nullptr) const;

  // The binary messages of PutLevel, one by one, and then its end, which may take seconds. An error
  // ends the call. A call of one message may also go through `Call`.
  absl::Status AddToLevel(LevelUpload& upload, std::string_view request) const;
  absl::StatusOr<Reply> FinishLevel(LevelUpload& upload) const;
  // Takes `bytes` more of the uploads' budget, for a transport that holds a level's raw message.
  absl::Status Reserve(UploadRoom& room, int64_t bytes) const;

  const Limits& limits() const { return limits_; }
  LevelStore& levels() const { return *levels_; }

 private:
  Limits limits_;
  std::shared_ptr<LevelStore> levels_;
};

// The reply to a stream's message that fails as a whole.
Reply RefuseTick(std::string_view request, const absl::Status& status);

// {"code": 3, "message": "..."}
std::string ErrorJson(const absl::Status& status);

}  // namespace deadeye::api
