#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/runtime/job.h"

namespace deadeye::server {

// Threads that take jobs from one queue, oldest first.
class WorkerPool {
 public:
  WorkerPool(int threads, std::function<void(Job&)> work);
  ~WorkerPool() { Stop(); }

  // False if the pool has stopped, or if `max_waiting` jobs already wait for a thread.
  bool Submit(Job& job, size_t max_waiting);

  // Takes out the waiting jobs whose callers have gone.
  std::vector<Job*> TakeAbandoned();

  // Returns once each job that was submitted has been worked on.
  void Stop();

 private:
  Job* Next();

  const std::function<void(Job&)> work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job*> waiting_;
  size_t idle_threads_;
  bool stopped_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace deadeye::server
