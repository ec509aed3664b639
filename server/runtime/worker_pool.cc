#include "server/runtime/worker_pool.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "server/runtime/time_slices.h"

namespace deadeye::server {
namespace {

// Each busy thread holds a call's working memory, so they are few.
constexpr int kSpareThreads = 3;
// By lane. As equals, many busy workers would leave a transport's thread little of a core.
constexpr std::array<int, kLaneCount> kNiceness = {0, 5, 10};

}  // namespace

WorkerPool::WorkerPool(Lane lane, int cores, size_t max_waiting, std::function<void(Job&)> work)
    : lane_(lane),
      cores_(cores),
      max_waiting_(max_waiting),
      work_(std::move(work)),
      free_threads_(cores + kSpareThreads) {
  for (int i = 0; i < cores + kSpareThreads; ++i) threads_.emplace_back(&WorkerPool::Serve, this);
}

Job* WorkerPool::Submit(Job& job) {
  std::unique_lock lock(mutex_);
  if (stopped_) return &job;
  waiting_.push_back(&job);
  Promote();
  Job* const shed = Shed();
  const bool startable = !ready_.empty();
  lock.unlock();
  if (startable) changed_.notify_one();
  return shed;
}

std::vector<Job*> WorkerPool::TakeIf(const std::function<bool(const Job&)>& wanted) {
  const std::lock_guard lock(mutex_);
  std::vector<Job*> taken;
  std::erase_if(waiting_, [&](Job* job) { return wanted(*job) && (taken.push_back(job), true); });
  return taken;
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

void WorkerPool::Serve() {
  Courtesy courtesy(kNiceness[static_cast<int>(lane_)]);
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopped_ || !ready_.empty(); });
    if (ready_.empty()) return;  // Whoever still works promotes what waits for it.
    Job& job = *ready_.front();
    ready_.pop_front();
    const std::shared_ptr<Client> client = job.client();  // The job ends with its work.
    lock.unlock();
    const Clock::time_point start = Clock::now();
    courtesy.During([&] { work_(job); });
    lock.lock();
    StandingOf(*client).served += Clock::now() - start;
    --StandingOf(*client).running;
    ++free_threads_;
    Promote();
  }
}

// Each call frees one thread or brings one job, so at most one job can start.
void WorkerPool::Promote() {
  if (free_threads_ == 0 || waiting_.empty()) return;
  const auto next = std::ranges::min_element(waiting_, {}, [this](const Job* job) {
    const Client::Standing& standing = StandingOf(*job->client());
    return std::pair(standing.running, std::max(standing.served, served_));
  });
  Client::Standing& standing = StandingOf(*(*next)->client());
  if (standing.running >= cores_) return;
  served_ = standing.served = std::max(standing.served, served_);
  ++standing.running;
  --free_threads_;
  ready_.push_back(*next);
  waiting_.erase(next);
}

// A stream has one message here at a time, so it is held back rather than shed.
Job* WorkerPool::Shed() {
  if (waiting_.size() <= max_waiting_) return nullptr;
  std::unordered_map<const Client*, size_t> counts;
  size_t total = 0;
  size_t most = 0;
  auto newest = waiting_.end();
  for (auto place = waiting_.begin(); place != waiting_.end(); ++place) {
    if ((*place)->request_.stream != nullptr) continue;
    ++total;
    const size_t count = ++counts[(*place)->client().get()];
    if (count < most) continue;
    most = count;
    newest = place;
  }
  if (total <= max_waiting_) return nullptr;
  Job* const job = *newest;
  waiting_.erase(newest);
  return job;
}

}  // namespace deadeye::server
