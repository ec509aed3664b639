#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "absl/synchronization/mutex.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace deadeye::server {

// Settings of the whole process. Call it before any thread starts.
inline void TuneProcess() {
  // Debian's Abseil checks the order of every lock that gRPC takes: a tenth of a call's cost.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
#ifdef __GLIBC__
  // Or each volley's buffers go back to the system, and the next one faults them in again.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

// glibc keeps what a thread has freed for that thread, so as the workers take turns at levels and
// worlds, each comes to hold its own peak. Call it a few times a second.
class MemoryTrimmer {
 public:
  void TrimIfGrown() {
#ifdef __GLIBC__
    constexpr int64_t kGrowthBytes = 24 << 20;
    const int64_t resident = ResidentBytes();
    least_ = std::min(least_, resident);
    if (resident < least_ + kGrowthBytes) return;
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

  int64_t least_ = ResidentBytes();  // Since the last trim.
};

}  // namespace deadeye::server
