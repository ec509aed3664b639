#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/client/cpp/options.h"
#include "deadeye/v1/batch.pb.h"

namespace deadeye {
namespace internal {
class Connection;
}  // namespace internal

struct TickResult {
  uint64_t tick_id = 0;
  // An error here is the whole tick's. A bad query fails alone, in its own answer.
  absl::StatusOr<v1::StreamBatchesResponse> response;
};

// A batch for each tick, from Client::OpenStream. Only Wait blocks.
//
// Each tick that Send accepts gets exactly one result, in order, within the client's timeout. It is
// answered in the last world that was set before it, or fails: never in an older one. When the
// connection breaks, the stream opens another and sends its world and unanswered ticks again. So it
// does once it has put a level that the server lacked.
//
// Use it from one thread at a time. Destroying it drops the pending ticks.
class TickStream {
 public:
  TickStream(TickStream&&) noexcept;
  TickStream& operator=(TickStream&&) noexcept;
  ~TickStream();

  // For every later tick. If the server refuses it, those ticks fail with its error.
  void SetWorld(v1::World world);

  // Queues a tick. With `max_pending_ticks` pending it is RESOURCE_EXHAUSTED: skip this tick. A
  // `world` in the request goes to SetWorld either way.
  absl::Status Send(v1::StreamBatchesRequest request);

  // Takes the oldest pending tick's result, if it has come.
  std::optional<TickResult> Poll();

  // As Poll, but blocks for the result. Unset only if no tick is pending.
  std::optional<TickResult> Wait();

  int pending_ticks() const;

 private:
  friend class Client;
  TickStream(std::shared_ptr<internal::Connection> connection, const StreamOptions& options);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace deadeye
