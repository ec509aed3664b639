#include "server/grpc/poller.h"

#include <utility>

namespace deadeye::server {

Poller::Client::~Client() {
  if (subscribed_) poller_.subscribers_.erase(this);
  // Each call starts its successor, so none is left only when the server has shut down. Closing
  // the queue any sooner would abort a call that still has an operation to start.
  if (--poller_.clients_ == 0) poller_.queue_->Shutdown();
}

void Poller::Client::SubscribeToShutdown() {
  subscribed_ = true;
  poller_.subscribers_.insert(this);
}

Poller::Poller(Runtime& runtime, grpc::Server& server,
               std::unique_ptr<grpc::ServerCompletionQueue> queue)
    : runtime_(runtime), server_(server.c_server()), queue_(std::move(queue)) {}

void Poller::AnnounceShutdown() {
  shutdown_alarm_.Set(queue_.get(), gpr_now(GPR_CLOCK_MONOTONIC), &shutdown_alarm_);
}

void Poller::Run() {
  void* tag = nullptr;
  bool ok = false;
  while (queue_->Next(&tag, &ok)) {
    if (tag == &shutdown_alarm_) {
      for (Client* const client : subscribers_) client->OnShutdown();
    } else {
      static_cast<Event*>(tag)->Handle(ok);
    }
  }
}

}  // namespace deadeye::server
