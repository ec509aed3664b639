#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>

namespace deadeye::api {

// RapidJSON's own allocator calls malloc, and its reader and writer go on with the null of one that
// has failed. This one throws, as the rest of a call does.
struct JsonAllocator {
  static constexpr bool kNeedFree = true;

  static void* Malloc(size_t bytes) { return operator new(bytes); }
  static void Free(void* block) { operator delete(block); }
  static void* Realloc(void* block, size_t bytes, size_t new_bytes) {
    void* const larger = Malloc(new_bytes);
    if (block != nullptr) std::memcpy(larger, block, std::min(bytes, new_bytes));
    Free(block);
    return larger;
  }
};

}  // namespace deadeye::api
