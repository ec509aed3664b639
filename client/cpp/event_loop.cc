#include "client/cpp/event_loop.h"

#include <memory>
#include <utility>

#include "grpcpp/alarm.h"

namespace deadeye::internal {
namespace {

using Handler = std::function<void(bool)>;

}  // namespace

EventLoop::EventLoop() : thread_([this] { Run(); }) {}

EventLoop::~EventLoop() {
  Post([this] { stopping_ = true; });
  thread_.join();

  queue_.Shutdown();
  void* tag = nullptr;
  bool ok = false;
  while (queue_.Next(&tag, &ok)) {
  }
}

void* EventLoop::Tag(Handler handler) {
  ++open_tags_;
  return new Handler(std::move(handler));
}

void EventLoop::Post(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(task));
    if (posted_.size() > 1) return;  // The first task's alarm is still on its way.
  }
  const auto alarm = std::make_shared<grpc::Alarm>();
  alarm->Set(&queue_, gpr_time_0(GPR_CLOCK_MONOTONIC), Tag([this, alarm](bool) { RunPosted(); }));
}

void EventLoop::Run() {
  void* tag = nullptr;
  bool ok = false;
  // A handler may start another operation, which a queue that is shut down does not allow.
  while ((!stopping_ || open_tags_ > 0) && queue_.Next(&tag, &ok)) {
    const std::unique_ptr<Handler> handler(static_cast<Handler*>(tag));
    (*handler)(ok);
    --open_tags_;
  }
}

void EventLoop::RunPosted() {
  std::vector<std::function<void()>> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(posted_);
  }
  for (const auto& task : tasks) task();
}

}  // namespace deadeye::internal
