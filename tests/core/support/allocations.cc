#include "tests/core/support/allocations.h"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace deadeye {
namespace {

thread_local size_t bytes_allocated = 0;

}  // namespace

size_t BytesAllocatedBy(const std::function<void()>& run) {
  const size_t before = bytes_allocated;
  run();
  return bytes_allocated - before;
}

}  // namespace deadeye

// Not inlined, so that GCC sees no free() of what new returned.
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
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
