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

// The threads of one lane, shared among clients. One client's jobs run on at most `cores` of them.
// A few more let other clients start at once, and the system then shares the cores among them all.
// Past those, the client that has had least goes first.
class WorkerPool {
 public:
  // Past `max_waiting` unary calls, Submit sheds one.
  WorkerPool(Lane lane, int cores, size_t max_waiting, std::function<void(Job&)> work);
  ~WorkerPool() { Stop(); }

  // Returns the job that must be refused, if any: the newest of the client with most in the queue,
  // or `job` itself if the pool has stopped.
  Job* Submit(Job& job);

  // Takes out the waiting jobs that are `wanted`, which runs under the pool's lock.
  std::vector<Job*> TakeIf(const std::function<bool(const Job&)>& wanted);

  // Returns once each job that was submitted has been worked on.
  void Stop();

 private:
  Client::Standing& StandingOf(Client& client) const {
    return client.standings[static_cast<int>(lane_)];
  }

  void Serve();
  void Promote();  // From `waiting_` to `ready_`, while there are threads for them.
  Job* Shed();

  const Lane lane_;
  const int cores_;
  const size_t max_waiting_;
  const std::function<void(Job&)> work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job*> waiting_;
  std::deque<Job*> ready_;
  int free_threads_;
  // The service of the last client to start. One that was idle resumes from here, with no savings.
  Clock::duration served_{};
  bool stopped_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace deadeye::server
