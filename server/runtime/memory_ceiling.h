#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <new>
#include <utility>

#include "absl/status/status.h"

namespace deadeye::server {

// The most that the whole process may have resident. The budgets bound what clients leave in the
// server, but only doing a call's work tells what that takes: a mesh's index can be a hundred times
// the size of its message. Any thread may use it.
class MemoryCeiling {
 public:
  struct Reached : std::bad_alloc {};
  // Frees that many bytes, or returns false. It may run inside operator new.
  using MakeRoom = std::function<bool(int64_t bytes)>;

  // While it lives, its thread's operator new throws Reached rather than pass the ceiling.
  class Work {
   public:
    // Work that can make room is never counted as little, since what it takes may outlast it.
    Work(MemoryCeiling& ceiling, MakeRoom make_room);
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;
    ~Work();

   private:
    friend class MemoryCeiling;

    void* Allocate(int64_t bytes);

    MemoryCeiling& ceiling_;
    const MakeRoom make_room_;
    int64_t taken_ = 0;  // With what has been freed since.
    int64_t next_look_;
  };

  MemoryCeiling(int64_t limit, absl::Status refusal)
      : limit_(limit), refusal_(std::move(refusal)) {}

  // For operator new. Null if the system has no more.
  static void* Allocate(size_t bytes);

  // Counts memory that is soon to be resident, or with a negative number stops counting it.
  void Promise(int64_t bytes) { promised_ += bytes; }

  // Whether `more` bytes would fit. It asks the system, which takes some microseconds. Those that
  // hold `little` have a reserve above the limit.
  absl::Status Check(int64_t more, bool little, const MakeRoom& make_room = nullptr) const;
  const absl::Status& refusal() const { return refusal_; }

 private:
  bool PromiseIfItFits(int64_t bytes, bool little);
  int64_t Excess(int64_t more, bool little) const;

  const int64_t limit_;
  const absl::Status refusal_;
  std::atomic<int64_t> promised_ = 0;
  std::mutex promise_mutex_;
};

}  // namespace deadeye::server
