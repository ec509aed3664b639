#include "server/runtime/worker_pool.h"

#include <algorithm>
#include <utility>

namespace deadeye::server {

WorkerPool::WorkerPool(int threads, std::function<void(Job&)> work)
    : work_(std::move(work)), idle_threads_(threads) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this] {
      while (Job* const job = Next()) {
        work_(*job);
        const std::lock_guard lock(mutex_);
        ++idle_threads_;
      }
    });
  }
}

bool WorkerPool::Submit(Job& job, size_t max_waiting) {
  {
    const std::lock_guard lock(mutex_);
    if (stopped_ || waiting_.size() >= idle_threads_ + max_waiting) return false;
    waiting_.push_back(&job);
  }
  changed_.notify_one();
  return true;
}

std::vector<Job*> WorkerPool::TakeAbandoned() {
  const std::lock_guard lock(mutex_);
  const auto gone = std::stable_partition(waiting_.begin(), waiting_.end(),
                                          [](const Job* job) { return job->Abandoned().ok(); });
  std::vector<Job*> abandoned(gone, waiting_.end());
  waiting_.erase(gone, waiting_.end());
  return abandoned;
}

void WorkerPool::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

Job* WorkerPool::Next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopped_ || !waiting_.empty(); });
  if (waiting_.empty()) return nullptr;
  Job* const job = waiting_.front();
  waiting_.pop_front();
  --idle_threads_;
  return job;
}

}  // namespace deadeye::server
