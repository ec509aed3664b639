#include "server/runtime/memory_ceiling.h"

#include <cstdlib>

#include "gtest/gtest.h"

namespace deadeye::server {
namespace {

// std::stable_sort catches the refusal of its buffer, and the call goes on.
TEST(MemoryCeiling, StillHoldsAfterARefusalThatTheWorkSurvives) {
  MemoryCeiling ceiling(int64_t{1} << 30, absl::UnavailableError("full"));
  const MemoryCeiling::Work work(ceiling, nullptr);
  EXPECT_THROW(MemoryCeiling::Allocate(size_t{1} << 30), MemoryCeiling::Reached);
  EXPECT_THROW(MemoryCeiling::Allocate(size_t{1} << 30), MemoryCeiling::Reached);
  void* const block = MemoryCeiling::Allocate(2 << 20);
  EXPECT_NE(block, nullptr);
  std::free(block);
}

}  // namespace
}  // namespace deadeye::server
