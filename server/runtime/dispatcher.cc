#include "server/runtime/dispatcher.h"

#include <algorithm>
#include <exception>
#include <limits>
#include <new>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/api/guard.h"
#include "server/api/level_upload.h"
#include "server/runtime/inflate.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/log.h"
#include "server/runtime/time_slices.h"

namespace deadeye::server {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

// By lane: about half a millisecond, and then more than a game can spend on a tick.
constexpr std::array<int64_t, kLaneCount> kAllowedSteps = {8'192, 1 << 20,
                                                           std::numeric_limits<int64_t>::max()};
constexpr size_t kLightBinaryBytes = 128 << 10;
constexpr size_t kLightJsonBytes = 64 << 10;

// A client may have half of a transport's thread, in bursts of this, and far less for false starts.
constexpr Clock::duration kInlineBurst = microseconds(250);
constexpr int kInlineCostFactor = 2;
constexpr int kFalseStartCostFactor = 50;
// An attempt that took longer had lost its core, which is not the client's doing.
constexpr Clock::duration kLongestInlineCost = milliseconds(1);

// A call whose time budget ends within this stays in the medium lane: a new start would lose much.
constexpr Clock::duration kShortTimeBudget = milliseconds(250);
constexpr Clock::duration kTendingInterval = milliseconds(100);

int64_t BytesOf(const api::Progress& progress) {
  int64_t bytes = 0;
  for (const std::string& answer : progress.answers) {
    bytes += static_cast<int64_t>(sizeof(std::string) + answer.size());
  }
  return bytes;
}

int64_t HeldBytes(const Request& request) {
  return kCallBytes + (request.on_level_read ? 0 : std::ssize(request.bytes));
}

// Taking in a level counts no steps, so its size decides.
Lane LaneOfLevel(const Request& request) {
  constexpr int64_t kMediumLevelBytes = 256 << 10;
  const int64_t bytes = request.upload == nullptr ? std::ssize(request.bytes)
                        : request.ends_upload     ? request.upload->bytes()
                                                  : 0;
  return bytes <= kMediumLevelBytes ? Lane::kMedium : Lane::kLong;
}

// In the order of Memory.
Quotas NewQuotas(const Options& options, const std::shared_ptr<MemoryCeiling>& ceiling) {
  constexpr int64_t kLeastArrivingBytes = 64 << 20;
  const int64_t buffered = options.max_buffered_bytes;
  const int64_t arriving =
      std::max({buffered / 2, kLeastArrivingBytes, 2 * options.limits.max_request_bytes});
  const int64_t worlds = options.max_stream_world_bytes;
  const absl::Status full = OverloadedError("max_buffered_bytes", buffered);
  return {
      std::make_shared<Quota>(buffered, full, ceiling),
      std::make_shared<Quota>(arriving, full, ceiling, /*ahead=*/true),
      std::make_shared<Quota>(buffered / 24, full, ceiling),
      std::make_shared<Quota>(worlds, OverloadedError("max_stream_world_bytes", worlds), ceiling)};
}

// A stream outlives the refusal of a message that is in hand.
absl::StatusOr<api::Reply> Refusal(const Request& request, const absl::Status& status) {
  if (request.stream == nullptr || request.compressed) return status;
  return api::RefuseTick(request.bytes, status);
}

}  // namespace

Dispatcher::Dispatcher(const Options& options, Metrics& metrics)
    : service_(options.limits),
      options_(options),
      metrics_(metrics),
      ceiling_(std::make_shared<MemoryCeiling>(
          options.max_memory_bytes, OverloadedError("max_memory_bytes", options.max_memory_bytes))),
      drop_levels_([this](int64_t bytes) { return service_.levels().Drop(bytes); }),
      quotas_(NewQuotas(options, ceiling_)),
      // The light queue is bounded by the memory that its calls hold.
      pools_{NewPool(Lane::kLight, std::numeric_limits<size_t>::max()),
             NewPool(Lane::kMedium, options.max_queued_calls),
             NewPool(Lane::kLong, options.max_queued_calls)},
      tender_(&Dispatcher::KeepTendingQueues, this) {}

WorkerPool Dispatcher::NewPool(Lane lane, size_t max_waiting) {
  return {lane, options_.threads, max_waiting, [this, lane](Job& job) { Work(job, lane); }};
}

void Dispatcher::Run(Job& job, const Request& request) {
  job.request_ = request;
  job.progress_ = {.on_level_read = request.on_level_read};
  if (const absl::Status room = job.hold_.Resize(HeldBytes(request)); !room.ok()) {
    return Finish(job, Refusal(request, room));
  }
  const bool binary = request.encoding == api::Encoding::kBinary;
  // A stream's ticks are much alike, so one long tick saves the next its false start.
  const bool known_long = request.stream != nullptr && job.expect_long_;
  bool light =
      !known_long && request.bytes.size() <= (binary ? kLightBinaryBytes : kLightJsonBytes);
  const bool level = request.rpc == api::Rpc::kPutLevel;
  if (level) {
    light = false;
  } else if (light && binary && job.client_->inline_after.load() <= job.progress_.start) {
    if (auto reply = AttemptInline(job)) return Finish(job, *std::move(reply));
    light = false;
  }
  metrics_.Add(Metrics::Gauge::kWorkerCalls, 1);
  job.WillWait();
  Enqueue(job, light ? Lane::kLight : level ? LaneOfLevel(request) : Lane::kMedium);
}

std::optional<Dispatcher::Result> Dispatcher::AttemptInline(Job& job) {
  std::optional<Result> reply = Attempt(job, Lane::kLight);
  const Clock::time_point start = job.progress_.start;
  const Clock::duration cost = std::min(Clock::now() - start, kLongestInlineCost);
  std::atomic<Clock::time_point>& after = job.client_->inline_after;
  after = std::max(after.load(), start - kInlineCostFactor * kInlineBurst) +
          cost * (reply ? kInlineCostFactor : kFalseStartCostFactor);
  return reply;
}

absl::Status Dispatcher::Reserve(api::UploadRoom& room, int64_t bytes) const {
  const absl::Status budget = service_.Reserve(room, bytes);
  return budget.ok() ? ceiling_->Check(/*more=*/0, /*little=*/false, drop_levels_) : budget;
}

void Dispatcher::MeasureMemory() {
  const auto held = [this](Memory kind) { return quotas_[static_cast<int>(kind)]->held(); };
  metrics_.Set(Metrics::Gauge::kBufferedBytes,
               held(Memory::kCalls) + held(Memory::kArriving) + held(Memory::kPublic));
  metrics_.Set(Metrics::Gauge::kStreamWorldBytes, held(Memory::kWorlds));
}

void Dispatcher::Stop() {
  {
    const std::lock_guard lock(tender_mutex_);
    if (stopped_.exchange(true)) return;
  }
  tender_wanted_.notify_one();
  tender_.join();
  for (WorkerPool& pool : pools_) pool.Stop();
}

void Dispatcher::Enqueue(Job& job, Lane lane) {
  const Request& request = job.request_;
  if (request.after_shutdown && lane != Lane::kLight) return Release(job, ShuttingDownError());
  const int64_t bytes = HeldBytes(request) + BytesOf(job.progress_);
  if (const absl::Status room = job.hold_.Resize(bytes); !room.ok()) {
    return Release(job, Refusal(request, room));
  }
  const bool has_deadline = job.progress_.deadline.has_value();
  Job* shed = PoolOf(lane).Submit(job);
  if (shed != nullptr && !stopped_) {  // A caller that has gone may have left a place.
    for (Job* gone : PoolOf(lane).TakeIf([](const Job& one) { return !one.Abandoned().ok(); })) {
      Release(*gone, gone->Abandoned());
    }
    shed = PoolOf(lane).Submit(*shed);
  }
  if (shed != nullptr) {
    Release(*shed, stopped_ ? ShuttingDownError()
                            : OverloadedError("max_queued_calls", options_.max_queued_calls));
  }
  if (!has_deadline || lane == Lane::kLight) return;
  const std::lock_guard lock(tender_mutex_);
  deadlines_changed_ = true;
  tender_wanted_.notify_one();
}

void Dispatcher::Work(Job& job, Lane lane) {
  if (const absl::Status reason = ReasonToStop(job); !reason.ok()) return Release(job, reason);
  if (auto reply = Attempt(job, lane)) return Release(job, *std::move(reply));
  Enqueue(job, lane == Lane::kLight ? Lane::kMedium : Lane::kLong);
}

void Dispatcher::Release(Job& job, Result reply) {
  metrics_.Add(Metrics::Gauge::kWorkerCalls, -1);
  Finish(job, std::move(reply));
}

// What is left to do for an abandoned job, or for one whose time budget has ended, is light.
Clock::time_point Dispatcher::TendQueues() {
  const Clock::time_point now = Clock::now();
  Clock::time_point next = now + kTendingInterval;
  for (const Lane lane : {Lane::kMedium, Lane::kLong}) {
    for (Job* const job : PoolOf(lane).TakeIf([&](const Job& waiting) {
           const auto due = waiting.progress_.deadline.value_or(Clock::time_point::max());
           if (due > now) next = std::min(next, due);
           return due <= now || !waiting.Abandoned().ok();
         })) {
      Enqueue(*job, Lane::kLight);
    }
  }
  return next;
}

void Dispatcher::KeepTendingQueues() {
  AskForShortSlices();
  for (Clock::time_point next; !stopped_;) {
    if (Clock::now() >= next) next = TendQueues();
    std::unique_lock lock(tender_mutex_);
    if (!deadlines_changed_ && !stopped_) tender_wanted_.wait_until(lock, next);
    if (std::exchange(deadlines_changed_, false)) next = {};
  }
}

std::optional<Dispatcher::Result> Dispatcher::Attempt(Job& job, Lane lane) {
  struct {
    Job& job;
    Lane lane;
    int64_t spent = 0;
    bool outgrown = false;
  } run{job, lane};
  // With two captures, std::function does not allocate.
  const Budget::Interrupt interrupt = [this, &run](int64_t steps) {
    run.spent = std::max(run.spent, steps);
    if (steps >= kAllowedSteps[static_cast<int>(run.lane)]) {
      const auto due = run.job.progress_.deadline.value_or(Clock::time_point::max());
      run.outgrown |=
          due > Clock::now() + (run.lane == Lane::kLight ? Clock::duration(0) : kShortTimeBudget);
    }
    return run.outgrown ? absl::AbortedError("") : ReasonToStop(run.job);
  };

  std::optional<std::string> inflated;  // It outlives a refusal, which needs its tick's id.
  const auto refuse = [&](const absl::Status& status) {
    if (!inflated) return Refusal(job.request_, status);
    return Refusal({.bytes = *inflated, .stream = job.request_.stream}, status);
  };
  try {
    const bool level = job.request_.rpc == api::Rpc::kPutLevel;
    const MemoryCeiling::Work work(*ceiling_, level ? drop_levels_ : nullptr);
    std::string_view bytes = job.request_.bytes;
    if (job.request_.compressed) {
      const auto limit = static_cast<size_t>(options_.limits.max_request_bytes);
      // Only a job that has been read has a deadline.
      const bool light = lane == Lane::kLight && !job.progress_.deadline;
      const size_t most = light ? std::min(limit, kLightBinaryBytes) : limit;
      absl::StatusOr<std::string> plain = Inflate(bytes, most);
      if (!plain.ok()) return plain.status();
      bytes = inflated.emplace(*std::move(plain));
      if (bytes.size() > limit) return api::CheckRequestSize(bytes.size(), options_.limits);
      if (bytes.size() > most) return std::nullopt;
    }
    Result reply = Answer(job, bytes, interrupt);
    if (run.outgrown) return std::nullopt;
    // A tick with a time budget starts light, so that its cheap queries wait in no long queue.
    job.expect_long_ = run.spent >= kAllowedSteps[0] && !job.progress_.deadline;
    return reply;
  } catch (const MemoryCeiling::Reached&) {
    return refuse(ceiling_->refusal());
  } catch (const std::bad_alloc&) {
    return refuse(OutOfMemoryError());
  } catch (const std::exception& error) {
    Log(Severity::kError, absl::StrCat("a call failed: ", error.what()));
    return absl::InternalError("the server failed to answer; its log says why");
  }
}

// The size of a reply or of a world is known only once it is made, so that is when it is counted.
Dispatcher::Result Dispatcher::Answer(Job& job, std::string_view bytes,
                                      const Budget::Interrupt& interrupt) {
  const Request& request = job.request_;
  const auto hold = [&](const api::Reply& reply) {
    return job.hold_.Resize(kCallBytes + std::ssize(reply.body));
  };
  if (request.ends_upload) return service_.FinishLevel(*request.upload);
  if (request.upload != nullptr) {
    const absl::Status added = service_.AddToLevel(*request.upload, bytes);
    return added.ok() ? Result(api::Reply()) : added;
  }
  if (request.stream == nullptr) {
    Result reply = service_.Call(request.rpc, request.encoding, bytes, interrupt, &job.progress_);
    const absl::Status room = reply.ok() ? hold(*reply) : absl::OkStatus();
    return room.ok() ? std::move(reply) : room;
  }
  api::StreamState next = request.stream->state;
  Result reply = service_.Continue(next, bytes, interrupt, &job.progress_);
  if (!reply.ok()) return reply;
  absl::Status room = hold(*reply);
  if (room.ok()) room = request.stream->hold.Resize(next.bytes);
  if (!room.ok()) return api::RefuseTick(bytes, room);
  request.stream->state = std::move(next);
  return reply;
}

absl::Status Dispatcher::ReasonToStop(const Job& job) const {
  return stopped_ ? ShuttingDownError() : job.Abandoned();
}

void Dispatcher::Finish(Job& job, Result reply) {
  const Request& request = job.request_;
  // A level counts as one call, however many messages it came in.
  if (request.upload != nullptr && !request.ends_upload && reply.ok()) {
    return job.Finish(std::move(reply));
  }
  metrics_.CountLatency(job.request_.rpc, Clock::now() - job.progress_.start);
  job.progress_.answers = std::vector<std::string>();
  const int64_t bytes = kCallBytes + (reply.ok() ? std::ssize(reply->body) : 0);
  job.hold_.Resize(std::min(bytes, job.hold_.bytes())).IgnoreError();  // Shrinking never fails.
  if (reply.ok()) metrics_.CountShots(*reply);
  Record(job.request_.rpc, reply.ok() ? reply->refusal : reply.status());
  job.Finish(std::move(reply));
}

void Dispatcher::Record(api::Rpc rpc, const absl::Status& status) {
  metrics_.CountCall(rpc, status.code());
  if (LogEnabled(Severity::kDebug)) {
    Log(Severity::kDebug, std::string(api::RpcName(rpc)) + ": " + status.ToString());
  }
}

}  // namespace deadeye::server
