// The server fails a call's allocations at its memory ceiling, so any of them may throw. Under
// AddressSanitizer this also finds what that leaks or leaves dangling.
#include <string>

#include "tests/core/support/allocations.h"
#include "tests/server/harness.h"

namespace deadeye::api {
namespace {

TEST(OutOfMemory, ACallMayFailAtAnyAllocationAndTheNextIsAnsweredAlike) {
  const Service service;
  for (const Example& example : ReadExamples("examples.jsonl")) {
    if (example.rpc == Rpc::kStreamBatches) continue;  // It has no JSON.
    SCOPED_TRACE(example.name);
    absl::StatusOr<Reply> reply;
    const auto call = [&] { reply = service.Call(example.rpc, Encoding::kJson, example.json); };
    call();
    const std::string body = reply.value().body;

    size_t skipped = 0;
    // Each of the first hundreds, and then ever fewer.
    while (FailAllocation(skipped, call)) skipped += 1 + skipped / 200;
    EXPECT_GT(skipped, 0);
    EXPECT_EQ(reply.value().body, body);
  }
}

}  // namespace
}  // namespace deadeye::api
