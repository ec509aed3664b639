#include "server/runtime/dispatcher.h"

#include <exception>
#include <limits>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

struct Allowance {
  size_t request_bytes;
  int64_t steps;
};

// About a millisecond. Steps do not count reading and printing, which are far slower as JSON.
constexpr Allowance kInlineBinary = {.request_bytes = 128 << 10, .steps = 16'384};
constexpr Allowance kInlineJson = {.request_bytes = 16 << 10, .steps = 4'096};
// Some tens of milliseconds: more than a game can spend on a tick.
constexpr int64_t kMediumSteps = 1 << 20;

const Allowance& InlineAllowance(const Request& request) {
  return request.encoding == api::Encoding::kJson ? kInlineJson : kInlineBinary;
}

}  // namespace

Dispatcher::Dispatcher(const Options& options, Metrics& metrics)
    : service_(options.limits),
      options_(options),
      metrics_(metrics),
      medium_workers_(options.threads, [this](Job& job) { Work(job, Lane::kMedium); }),
      long_workers_(options.threads, [this](Job& job) { Work(job, Lane::kLong); }) {}

void Dispatcher::Run(Job& job, const Request& request) {
  job.request_ = request;
  job.start_ = std::chrono::steady_clock::now();
  // A stream's ticks are much alike, so one long tick saves the next its false start.
  const bool known_long = request.stream != nullptr && job.expect_long_;
  if (!known_long && request.bytes.size() <= InlineAllowance(request).request_bytes) {
    if (auto reply = Attempt(job, Lane::kInline)) return Finish(job, *std::move(reply));
  }
  if (request.after_shutdown) return Finish(job, ShuttingDownError());
  metrics_.Add(Metrics::Gauge::kWorkerCalls, 1);
  job.WillWait();
  Enqueue(job, Lane::kMedium);
}

void Dispatcher::Stop() {
  stopped_ = true;
  medium_workers_.Stop();
  long_workers_.Stop();
}

void Dispatcher::Enqueue(Job& job, Lane lane) {
  WorkerPool& workers = lane == Lane::kMedium ? medium_workers_ : long_workers_;
  // A stream has one message here at a time, so it is held back rather than shed.
  const size_t max_waiting =
      options_.max_queued_calls +
      (job.request_.stream != nullptr ? static_cast<size_t>(options_.max_open_streams) : 0);
  if (workers.Submit(job, max_waiting)) return;
  for (Job* const abandoned : workers.TakeAbandoned()) Release(*abandoned, abandoned->Abandoned());
  if (workers.Submit(job, max_waiting)) return;
  if (stopped_) return Release(job, ShuttingDownError());
  Release(job, absl::UnavailableError(absl::StrCat("the server is overloaded (max_queued_calls is ",
                                                   options_.max_queued_calls,
                                                   "): try again, or try another replica")));
}

void Dispatcher::Work(Job& job, Lane lane) {
  if (const absl::Status reason = ReasonToStop(job); !reason.ok()) return Release(job, reason);
  if (auto reply = Attempt(job, lane)) return Release(job, *std::move(reply));
  Enqueue(job, Lane::kLong);
}

void Dispatcher::Release(Job& job, absl::StatusOr<api::Reply> reply) {
  metrics_.Add(Metrics::Gauge::kWorkerCalls, -1);
  Finish(job, std::move(reply));
}

std::optional<absl::StatusOr<api::Reply>> Dispatcher::Attempt(Job& job, Lane lane) {
  const Request& request = job.request_;
  struct {
    Job& job;
    int64_t allowed;
    int64_t spent = 0;
  } run{job, lane == Lane::kInline   ? InlineAllowance(request).steps
             : lane == Lane::kMedium ? kMediumSteps
                                     : std::numeric_limits<int64_t>::max()};
  // With two captures, std::function does not allocate.
  const Budget::Interrupt interrupt = [this, &run](int64_t steps) {
    run.spent = steps;
    return steps >= run.allowed ? absl::AbortedError("") : ReasonToStop(run.job);
  };

  try {
    absl::StatusOr<api::Reply> reply =
        request.stream != nullptr
            ? service_.Continue(*request.stream, request.bytes, interrupt)
            : service_.Call(request.rpc, request.encoding, request.bytes, interrupt);
    job.expect_long_ = run.spent >= InlineAllowance(request).steps;
    if (run.spent >= run.allowed) return std::nullopt;
    return reply;
  } catch (const std::exception& error) {  // Out of memory, most likely. Others may yet fit.
    Log(Severity::kError, absl::StrCat("a call failed: ", error.what()));
    return absl::InternalError("the server failed to answer; its log says why");
  }
}

absl::Status Dispatcher::ReasonToStop(const Job& job) const {
  return stopped_ ? ShuttingDownError() : job.Abandoned();
}

void Dispatcher::Finish(Job& job, absl::StatusOr<api::Reply> reply) {
  metrics_.CountLatency(job.request_.rpc, std::chrono::steady_clock::now() - job.start_);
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
