// The server's operator new, through which a call's work meets the memory ceiling.
#include <cstddef>
#include <cstdlib>
#include <new>

#include "server/runtime/memory_ceiling.h"

void* operator new(size_t bytes) {
  void* const block = deadeye::server::MemoryCeiling::Allocate(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

// The standard library's does the same, but a sanitizer's would not match the delete below.
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  try {
    return operator new(bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }
