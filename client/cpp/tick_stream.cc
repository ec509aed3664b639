#include "deadeye/client/cpp/tick_stream.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cpp/connection.h"
#include "client/cpp/level_keeper.h"
#include "deadeye/client/cpp/rpc.h"

namespace deadeye {
namespace {

using Clock = std::chrono::steady_clock;
using Reply = absl::StatusOr<v1::StreamBatchesResponse>;

// A message that holds a world and nothing else. Null until a world is set.
using WorldMessage = std::shared_ptr<const std::string>;

// However short the timeout, a stream gets this long to take in a large world before it counts as
// stalled. Else the world would be sent over and over, and never arrive.
constexpr std::chrono::milliseconds kLeastPatience{2'000};

struct Tick {
  WorldMessage world;
  std::string message;
  Clock::time_point deadline;
  int attempts = 0;
  internal::Recovery recovery;
  std::promise<Reply> reply;
};

Reply ParseReply(std::string bytes) {
  Reply reply = internal::ParseResponse<v1::StreamBatchesResponse>(std::move(bytes));
  if (!reply.ok() || reply->error().code() == 0) return reply;
  return absl::Status(static_cast<absl::StatusCode>(reply->error().code()),
                      reply->error().message());
}

absl::Status TimedOut() { return absl::DeadlineExceededError("the tick got no answer in time"); }

// The network's half of a TickStream, which lives on the connection's thread. It opens a stream
// only for a tick and each failure costs a tick an attempt, so it never spins and needs no timer.
class Courier : public std::enable_shared_from_this<Courier> {
 public:
  explicit Courier(internal::Connection& connection) : connection_(connection) {}

  void Deliver(const std::shared_ptr<Tick>& tick) {
    tick->recovery.sent = Clock::now();
    if (closed_ || tick->recovery.sent >= tick->deadline) return tick->reply.set_value(TimedOut());
    if (!stream_) Open();
    if (Stalled()) stream_->Cancel();
    if (tick->world != sent_world_) {
      sent_world_ = tick->world;
      // A tick from before the first world may be sent again after it.
      v1::StreamBatchesRequest no_world;
      no_world.mutable_world();
      Write(sent_world_ ? *sent_world_ : no_world.SerializeAsString(), nullptr);
    }
    Write(tick->message, tick);
  }

  void Close() {
    closed_ = true;
    unanswered_.clear();
    if (stream_) stream_->Cancel();
  }

 private:
  struct Sent {
    std::shared_ptr<Tick> tick;  // Null for a world.
    Clock::time_point time;
  };

  void Open() {
    const auto self = shared_from_this();
    stream_ = connection_.OpenStream(
        internal::MethodPath("StreamBatches"),
        {.on_message = [self](std::string bytes) { self->OnReply(std::move(bytes)); },
         .on_end = [self](const absl::Status& status) { self->OnEnd(status); }},
        {});
    sent_world_ = nullptr;
    world_status_ = absl::OkStatus();
  }

  bool Stalled() const {
    const auto patience = std::max(connection_.options().timeout, kLeastPatience);
    return !unanswered_.empty() && Clock::now() - unanswered_.front().time > patience;
  }

  void Write(const std::string& message, std::shared_ptr<Tick> tick) {
    unanswered_.push_back({std::move(tick), Clock::now()});
    stream_->Write(message);
  }

  void OnReply(std::string bytes) {
    if (unanswered_.empty()) return;
    const std::shared_ptr<Tick> tick = std::move(unanswered_.front().tick);
    unanswered_.pop_front();
    const internal::LevelKeeper& levels = connection_.levels();
    const std::string missing = world_status_.ok() ? levels.Missing(std::string_view(bytes))
                                                   : levels.Missing(world_status_);
    if (tick && !missing.empty()) return Restore(missing, tick);
    Reply reply = ParseReply(std::move(bytes));
    if (tick) {
      // After a refused world the server answers in the one before, where a hit means nothing.
      tick->reply.set_value(world_status_.ok() ? std::move(reply) : Reply(world_status_));
      return;
    }
    world_status_ = reply.status();
    // A busy server may take the same world next time, as may one that is given its level.
    if (absl::IsUnavailable(world_status_) || absl::IsNotFound(world_status_))
      sent_world_ = nullptr;
  }

  void Restore(const std::string& level, const std::shared_ptr<Tick>& tick) {
    connection_.levels().Restore(level, stream_->peer(), tick->recovery,
                                 [self = shared_from_this(), tick](const absl::Status& status) {
                                   status.ok() ? self->Deliver(tick)
                                               : tick->reply.set_value(status);
                                 });
  }

  void OnEnd(absl::Status status) {
    stream_ = nullptr;
    if (status.ok() || absl::IsCancelled(status)) {
      status = absl::UnavailableError("the stream was closed before the answer came");
    }
    // A lost server is every tick's misfortune. Any other error is the oldest tick's own.
    const bool lost = absl::IsUnavailable(status);
    bool oldest = true;
    for (const Sent& sent : std::exchange(unanswered_, {})) {
      if (!sent.tick) continue;
      const bool failed = lost ? ++sent.tick->attempts >= connection_.options().max_attempts
                               : std::exchange(oldest, false);
      if (failed) {
        sent.tick->reply.set_value(status);
      } else {
        Deliver(sent.tick);
      }
    }
  }

  internal::Connection& connection_;
  std::shared_ptr<internal::ByteStream> stream_;
  std::deque<Sent> unanswered_;  // The server replies in this order.
  WorldMessage sent_world_;      // The last one on this stream.
  absl::Status world_status_;    // Of the last one that was answered.
  bool closed_ = false;
};

}  // namespace

// The game's half. It shares nothing with the courier but futures, so neither waits for the other.
struct TickStream::State {
  struct Pending {
    uint64_t tick_id = 0;
    Clock::time_point deadline;
    std::future<Reply> reply;
  };

  ~State() {
    connection->Post([courier = courier] { courier->Close(); });
  }

  // The oldest tick's result, if it comes or the tick expires by `limit`.
  std::optional<TickResult> Take(Clock::time_point limit) {
    if (pending.empty()) return std::nullopt;
    Pending& oldest = pending.front();
    const bool answered = oldest.reply.wait_for(std::min(limit, oldest.deadline) - Clock::now()) ==
                          std::future_status::ready;
    if (!answered && limit < oldest.deadline) return std::nullopt;
    TickResult result{oldest.tick_id, answered ? oldest.reply.get() : Reply(TimedOut())};
    pending.pop_front();
    return result;
  }

  std::shared_ptr<internal::Connection> connection;
  std::shared_ptr<Courier> courier;
  int max_pending_ticks = 1;
  WorldMessage world;
  std::deque<Pending> pending;
};

TickStream::TickStream(std::shared_ptr<internal::Connection> connection,
                       const StreamOptions& options)
    : state_(std::make_unique<State>()) {
  state_->courier = std::make_shared<Courier>(*connection);
  state_->connection = std::move(connection);
  state_->max_pending_ticks = std::max(options.max_pending_ticks, 1);
}

TickStream::TickStream(TickStream&&) noexcept = default;
TickStream& TickStream::operator=(TickStream&&) noexcept = default;
TickStream::~TickStream() = default;

void TickStream::SetWorld(v1::World world) {
  v1::StreamBatchesRequest request;
  *request.mutable_world() = std::move(world);
  state_->world = std::make_shared<const std::string>(request.SerializeAsString());
}

absl::Status TickStream::Send(v1::StreamBatchesRequest request) {
  if (request.has_world()) {
    SetWorld(std::move(*request.mutable_world()));
    request.clear_world();
  }
  if (pending_ticks() >= state_->max_pending_ticks) {
    return absl::ResourceExhaustedError(absl::StrCat("max_pending_ticks: ", pending_ticks(),
                                                     " ticks are pending; take results with Poll"));
  }
  auto tick = std::make_shared<Tick>();
  tick->world = state_->world;
  tick->message = request.SerializeAsString();
  tick->deadline = Clock::now() + state_->connection->options().timeout;
  state_->pending.push_back({request.tick_id(), tick->deadline, tick->reply.get_future()});
  state_->connection->Post([courier = state_->courier, tick] { courier->Deliver(tick); });
  return absl::OkStatus();
}

std::optional<TickResult> TickStream::Poll() { return state_->Take(Clock::now()); }

std::optional<TickResult> TickStream::Wait() { return state_->Take(Clock::time_point::max()); }

int TickStream::pending_ticks() const { return static_cast<int>(state_->pending.size()); }

}  // namespace deadeye
