#include "server/grpc/poller.h"

#include <utility>

#include "server/runtime/cores.h"

namespace deadeye::server {
namespace {

constexpr int kSweepMilliseconds = 50;
// gRPC reads its sockets only when the queue is empty. A pause after this many new calls lets it,
// so that one client's flood holds another's tick for about a millisecond.
constexpr int kMostArrivalsInARow = 48;

}  // namespace

Poller::Poller(const Runtime& runtime, grpc_server* server,
               std::unique_ptr<grpc::ServerCompletionQueue> queue, Router router)
    : runtime_(runtime), server_(server), queue_(std::move(queue)), router_(std::move(router)) {
  Listen();
  thread_ = std::thread(&Poller::Run, this);
}

void Poller::Run() {
  AskForPromptTurns();
  Clock::time_point next_sweep;
  while (server_is_up_ || !calls_.empty()) {
    const bool pausing = server_is_up_ && next_ == nullptr;
    const grpc_event event = grpc_completion_queue_next(
        queue_->cq(), gpr_time_from_millis(pausing ? 0 : kSweepMilliseconds, GPR_TIMESPAN),
        nullptr);
    if (event.type == GRPC_QUEUE_TIMEOUT) {
      if (pausing) Listen();
    } else if (event.tag == this) {
      OnArrival(event.success != 0);
    } else {
      const auto [call, step] = *static_cast<Call::Event*>(event.tag);
      call->Handle(step, event.success != 0);
      if (call->expected_ == 0) calls_.erase(call->place_);
    }
    if (const Clock::time_point now = Clock::now(); now >= next_sweep) {
      next_sweep = now + std::chrono::milliseconds(kSweepMilliseconds);
      Sweep(now);
    }
  }
  queue_->Shutdown();
  while (
      grpc_completion_queue_next(queue_->cq(), gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr).type !=
      GRPC_QUEUE_SHUTDOWN) {
  }
}

void Poller::Listen() {
  next_ = std::make_unique<Arrival>();
  CheckInTurn(grpc_server_request_call(server_, &next_->call, &next_->details, &next_->headers,
                                       queue_->cq(), queue_->cq(), this));
}

void Poller::OnArrival(bool ok) {
  server_is_up_ = ok;
  if (!ok) return;
  Call& call = *calls_.emplace_back(router_(std::move(next_)));
  call.place_ = std::prev(calls_.end());
  call.OnStarted();
  if (++arrivals_in_a_row_ < kMostArrivalsInARow) return Listen();
  arrivals_in_a_row_ = 0;
}

void Poller::Sweep(Clock::time_point now) {
  const auto patience = absl::ToChronoNanoseconds(runtime_.options.grpc_timeout);
  for (const std::unique_ptr<Call>& call : calls_) {
    call->CheckClient(now, patience);
    if (runtime_.lifecycle.stopping()) call->OnShutdown();
  }
}

}  // namespace deadeye::server
