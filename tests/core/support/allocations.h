#pragma once

#include <cstddef>
#include <functional>

namespace deadeye {

// The bytes that `run` asks of operator new. Link allocations.cc, which replaces that.
size_t BytesAllocatedBy(const std::function<void()>& run);

// Fails the allocation of `run` that comes after `skipped` others. False if it makes no such one.
bool FailAllocation(size_t skipped, const std::function<void()>& run);

}  // namespace deadeye
