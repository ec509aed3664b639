#include "server/runtime/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <pthread.h>
#endif

namespace deadeye::server {
namespace {

[[maybe_unused]] bool HasLimit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

void TuneProcess() {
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

int64_t ResidentBytes() {
  // Kept open, as there may be no descriptor to spare later.
  static const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 64> text{};
  if (pread(file, text.data(), text.size() - 1, 0) <= 0) return 0;
  // It starts with the pages that are mapped, and then those that are resident.
  const char* const resident = std::find(text.data(), &text.back(), ' ');
  return std::strtoll(resident, nullptr, 10) * sysconf(_SC_PAGESIZE);
}

void ReturnFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void MemoryTrimmer::TrimIfGrown() {
  constexpr int64_t kGrowthBytes = 24 << 20;
  constexpr int kLooksPerTrim = 25;
  const int64_t resident = ResidentBytes();
  least_ = std::min(least_, resident);
  // What is freed after the last growth does not show, so a large process is trimmed now and then.
  const bool is_due = ++looks_ % kLooksPerTrim == 0 && resident > first_ + 4 * kGrowthBytes;
  if (resident < least_ + kGrowthBytes && !is_due) return;
  ReturnFreedMemory();
  least_ = ResidentBytes();
}

}  // namespace deadeye::server
