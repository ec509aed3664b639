#include "tests/core/support/allocations.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

namespace deadeye {
namespace {

thread_local size_t bytes_allocated = 0;
thread_local size_t allocations_to_failure = 0;  // 0 for none.

}  // namespace

size_t BytesAllocatedBy(const std::function<void()>& run) {
  const size_t before = bytes_allocated;
  run();
  return bytes_allocated - before;
}

bool FailAllocation(size_t skipped, const std::function<void()>& run) {
  allocations_to_failure = skipped + 1;
  try {
    run();
  } catch (const std::bad_alloc&) {
    return true;
  }
  return std::exchange(allocations_to_failure, 0) == 0;
}

}  // namespace deadeye

// Not inlined, so that GCC sees no free() of what new returned.
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  size_t& left = deadeye::allocations_to_failure;
  const bool fails = left == 1;
  if (left > 0) --left;
  if (fails) return nullptr;
  size = std::max<size_t>(size, 1);
  deadeye::bytes_allocated += size;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(size_t size) {
  void* memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}
