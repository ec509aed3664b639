#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "server/api/service.h"
#include "server/runtime/job.h"
#include "server/runtime/memory_ceiling.h"
#include "server/runtime/metrics.h"
#include "server/runtime/options.h"
#include "server/runtime/worker_pool.h"

namespace deadeye::server {

// Decides where each call runs, so that none waits behind a much longer one.
//
// A call's cost is known only by running it. So it starts in the light lane, and when it outgrows a
// lane's allowance of steps, it starts again in the next. Calls are pure functions, so only the
// allowance is lost. A light binary call is spared the change of threads, unless its client has had
// its share of the transport's.
class Dispatcher {
 public:
  Dispatcher(const Options& options, Metrics& metrics);
  ~Dispatcher() { Stop(); }

  // For a new connection.
  std::shared_ptr<Client> NewClient() const { return std::make_shared<Client>(quotas_); }

  // Finishes `job`, before returning if the call is small.
  void Run(Job& job, const Request& request);

  // Counts and logs a call that a transport refuses itself.
  void Refuse(api::Rpc rpc, const absl::Status& status) { Record(rpc, status); }

  // Takes `bytes` more for a level whose message a transport holds. It may drop stored levels.
  absl::Status Reserve(api::UploadRoom& room, int64_t bytes) const;

  // Sets the gauges of memory.
  void MeasureMemory();

  // Fails the calls that workers still have, and all that need one from now on.
  void Stop();

  const api::Service& service() const { return service_; }

 private:
  using Result = absl::StatusOr<api::Reply>;

  WorkerPool NewPool(Lane lane, size_t max_waiting);
  WorkerPool& PoolOf(Lane lane) { return pools_[static_cast<int>(lane)]; }

  std::optional<Result> AttemptInline(Job& job);
  void Enqueue(Job& job, Lane lane);
  void Work(Job& job, Lane lane);
  void Release(Job& job, Result reply);  // Finish, after Enqueue.

  // Takes out of the queues the jobs that must not wait on. Returns when the next one falls due.
  Clock::time_point TendQueues();
  void KeepTendingQueues();

  // Empty if the call needs more than the lane allows.
  std::optional<Result> Attempt(Job& job, Lane lane);
  Result Answer(Job& job, std::string_view bytes, const Budget::Interrupt& interrupt);

  absl::Status ReasonToStop(const Job& job) const;
  void Finish(Job& job, Result reply);
  void Record(api::Rpc rpc, const absl::Status& status);

  const api::Service service_;
  const Options& options_;
  Metrics& metrics_;
  const std::shared_ptr<MemoryCeiling> ceiling_;
  const MemoryCeiling::MakeRoom drop_levels_;
  const Quotas quotas_;
  std::atomic<bool> stopped_ = false;
  std::mutex tender_mutex_;
  std::condition_variable tender_wanted_;
  bool deadlines_changed_ = false;
  std::array<WorkerPool, kLaneCount> pools_;
  std::thread tender_;
};

}  // namespace deadeye::server
