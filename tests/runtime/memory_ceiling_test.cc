#include "server/runtime/memory_ceiling.h"

#include <chrono>
#include <cstdlib>
#include <future>

#include "gtest/gtest.h"
#include "server/runtime/process.h"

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

TEST(MemoryCeiling, OneThreadsLargeBlocksCostOthersNoMoreThanTheyTake) {
  constexpr int64_t kBlockBytes = 128 << 20;
  MemoryCeiling ceiling(ResidentBytes() + kBlockBytes * 5 / 4, absl::UnavailableError("full"));
  auto hog = std::async(std::launch::async, [&] {
    const MemoryCeiling::Work work(ceiling, nullptr);
    EXPECT_THROW(MemoryCeiling::Allocate(2 * kBlockBytes), MemoryCeiling::Reached);
    std::free(MemoryCeiling::Allocate(kBlockBytes));
  });
  int refusals = 0;
  do {
    refusals += ceiling.Check(/*more=*/0, /*little=*/true).ok() ? 0 : 1;
  } while (hog.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  hog.get();
  EXPECT_EQ(refusals, 0);
}

}  // namespace
}  // namespace deadeye::server
