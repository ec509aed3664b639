#include "server/runtime/memory_ceiling.h"

#include <algorithm>
#include <cstdlib>
#include <exception>

#include "server/runtime/process.h"

namespace deadeye::server {
namespace {

constexpr int64_t kBytesPerLook = 1 << 20;
constexpr int64_t kLittleWorkBytes = 8 << 20;
constexpr int64_t kReserveBytes = 32 << 20;  // Above the limit, for those that hold little.
constexpr int64_t kSpareBytes = 4 << 20;
constexpr int64_t kLargeBlockBytes = 8 << 20;
constexpr int64_t kPageBytes = 4 << 10;  // The smallest that there is.

constinit thread_local MemoryCeiling::Work* work_in_hand = nullptr;

}  // namespace

MemoryCeiling::Work::Work(MemoryCeiling& ceiling, MakeRoom make_room)
    : ceiling_(ceiling),
      make_room_(std::move(make_room)),
      next_look_(make_room_ ? 0 : kBytesPerLook) {
  work_in_hand = this;
}

MemoryCeiling::Work::~Work() { work_in_hand = nullptr; }

void* MemoryCeiling::Work::Allocate(int64_t bytes) {
  taken_ += bytes;
  // To throw while the stack unwinds would end the process.
  if (taken_ < next_look_ || std::uncaught_exceptions() > 0) return std::malloc(bytes);
  next_look_ = taken_ + kBytesPerLook;

  const bool little = !make_room_ && taken_ <= kLittleWorkBytes;
  do {
    if (!ceiling_.Check(bytes, little, make_room_).ok()) throw Reached();
    if (bytes < kLargeBlockBytes) return std::malloc(bytes);
  } while (!ceiling_.PromiseIfItFits(bytes, little));

  // A page is resident only once it is written, and until then the promise stands for it.
  void* const block = std::malloc(bytes);
  for (int64_t at = 0; at < bytes; at += kPageBytes) {
    if (block != nullptr) static_cast<volatile char*>(block)[at] = 0;
    ceiling_.Promise(-std::min(kPageBytes, bytes - at));
  }
  return block;
}

// A promise that did not fit would have others refused for memory that nobody takes.
bool MemoryCeiling::PromiseIfItFits(int64_t bytes, bool little) {
  const std::scoped_lock lock(promise_mutex_);  // Two must not both take the last of the room.
  if (Excess(bytes, little) > 0) return false;
  Promise(bytes);
  return true;
}

absl::Status MemoryCeiling::Check(int64_t more, bool little, const MakeRoom& make_room) const {
  if (Excess(more, little) <= 0) return absl::OkStatus();
  while (make_room) {
    ReturnFreedMemory();
    const int64_t excess = Excess(more, little);
    if (excess <= 0) return absl::OkStatus();
    // With some to spare, since returning memory is slow.
    if (!make_room(excess + kSpareBytes) && !make_room(excess)) break;
  }
  return refusal_;
}

void* MemoryCeiling::Allocate(size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  // No system has so much, and a few such sizes still have a sum.
  if (bytes > INT64_MAX >> 12) return nullptr;
  return work_in_hand != nullptr ? work_in_hand->Allocate(static_cast<int64_t>(bytes))
                                 : std::malloc(bytes);
}

int64_t MemoryCeiling::Excess(int64_t more, bool little) const {
  // A page that is written between two readings counts twice in one order, and not at all in the
  // other. Those that hold little get the benefit of the doubt.
  const int64_t promised = promised_;
  const int64_t resident = ResidentBytes();
  return more + resident - limit_ +
         (little ? std::min(promised, promised_.load()) - kReserveBytes : promised);
}

}  // namespace deadeye::server
