#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#ifdef __GLIBC__
#include <malloc.h>
#include <pthread.h>
#endif

namespace deadeye::server {

inline bool HasLimit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

// Settings of the whole process. Call it before any thread starts.
inline void TuneProcess() {
#ifdef __GLIBC__
  // Or each volley's buffers go back to the system, and the next one faults them in again.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  // A thread that shares a heap waits whenever another has lost its core inside malloc, so each has
  // its own. But heaps stay mapped at their peaks, so under a limit on what is mapped there are
  // few.
  mallopt(M_ARENA_MAX, HasLimit(RLIMIT_DATA) || HasLimit(RLIMIT_AS) ? 2 : 1024);
  // Such a limit also counts each thread's whole stack, which is usually 8 MiB.
  pthread_attr_t threads;
  pthread_attr_init(&threads);
  pthread_attr_setstacksize(&threads, 2 << 20);
  pthread_setattr_default_np(&threads);
  pthread_attr_destroy(&threads);
#endif
}

// glibc keeps what a thread has freed for that thread, so as the workers take turns at levels and
// worlds, each comes to hold its own peak. Call it a few times a second.
class MemoryTrimmer {
 public:
  void TrimIfGrown() {
#ifdef __GLIBC__
    constexpr int64_t kGrowthBytes = 24 << 20;
    constexpr int kLooksPerTrim = 25;
    const int64_t resident = ResidentBytes();
    least_ = std::min(least_, resident);
    // What is freed after the last growth does not show, so a large process is trimmed now and
    // then.
    const bool is_due = ++looks_ % kLooksPerTrim == 0 && resident > first_ + 4 * kGrowthBytes;
    if (resident < least_ + kGrowthBytes && !is_due) return;
    malloc_trim(0);
    least_ = ResidentBytes();
#endif
  }

 private:
  static int64_t ResidentBytes() {
    int64_t mapped_pages = 0;
    int64_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
    return resident_pages * sysconf(_SC_PAGESIZE);
  }

  int64_t first_ = ResidentBytes();
  int64_t least_ = first_;  // Since the last trim.
  int64_t looks_ = 0;
};

}  // namespace deadeye::server
