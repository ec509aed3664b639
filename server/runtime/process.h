#pragma once

#include <cstdint>

namespace deadeye::server {

// Settings of the whole process. Call it before any thread starts.
void TuneProcess();

// 0 on a system that does not say. It allocates nothing.
int64_t ResidentBytes();

// glibc keeps what a thread has freed for that thread, so as the workers take turns at levels and
// worlds, each comes to hold its own peak. This gives it back, which can take milliseconds.
void ReturnFreedMemory();

// Returns freed memory when that is likely to be worth it. Call it a few times a second.
class MemoryTrimmer {
 public:
  void TrimIfGrown();

 private:
  int64_t first_ = ResidentBytes();
  int64_t least_ = first_;  // Since the last trim.
  int64_t looks_ = 0;
};

}  // namespace deadeye::server
