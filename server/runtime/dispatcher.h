#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "server/api/service.h"
#include "server/runtime/job.h"
#include "server/runtime/metrics.h"
#include "server/runtime/options.h"
#include "server/runtime/worker_pool.h"

namespace deadeye::server {

// Decides where each call runs, so that none waits behind a much longer one.
//
// A call's cost is known only by running it. So it starts on the transport's own thread, which
// saves a small call the cost of changing threads; when it outgrows a lane's allowance of steps, it
// starts again in the next lane. Calls are pure functions, so only the allowance is lost.
class Dispatcher {
 public:
  Dispatcher(const Options& options, Metrics& metrics);
  ~Dispatcher() { Stop(); }

  // Finishes `job`, before returning if the call is small.
  void Run(Job& job, const Request& request);

  // Counts and logs a call that a transport refuses itself.
  void Refuse(api::Rpc rpc, const absl::Status& status) { Record(rpc, status); }

  // Fails the calls that workers still have, and all that need one from now on.
  void Stop();

 private:
  enum class Lane { kInline, kMedium, kLong };

  void Enqueue(Job& job, Lane lane);
  void Work(Job& job, Lane lane);
  void Release(Job& job, absl::StatusOr<api::Reply> reply);  // Finish, after Enqueue.

  // Empty if the call needs more steps than the lane allows.
  std::optional<absl::StatusOr<api::Reply>> Attempt(Job& job, Lane lane);

  absl::Status ReasonToStop(const Job& job) const;
  void Finish(Job& job, absl::StatusOr<api::Reply> reply);
  void Record(api::Rpc rpc, const absl::Status& status);

  const api::Service service_;
  const Options& options_;
  Metrics& metrics_;
  std::atomic<bool> stopped_ = false;
  WorkerPool medium_workers_;
  WorkerPool long_workers_;
};

}  // namespace deadeye::server
