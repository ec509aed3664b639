#include "client/examples/duel/duel.h"

#include <gtest/gtest.h>

namespace duel {
namespace {

// The advice's defaults were chosen before the duel was written, and the duel itself was tried
// out on seeds 1 to 200.
TEST(Duel, LeadRaisesHitsPerShotAndAdviceRaisesItFurther) {
  constexpr int kRounds = 30;
  const auto no_lead = Play(Thrower::kNoLead, 5001, kRounds);
  const auto exact = Play(Thrower::kExactLead, 5001, kRounds);
  const auto advised = Play(Thrower::kWithAdvice, 5001, kRounds);
  ASSERT_TRUE(no_lead.ok() && exact.ok() && advised.ok());
  // About three standard errors, at 300 shots each.
  EXPECT_GT(exact->hits_per_shot(), no_lead->hits_per_shot() + 0.11);
  EXPECT_GT(advised->hits_per_shot(), exact->hits_per_shot() + 0.11);
  EXPECT_GT(advised->shots, 0.9 * exact->shots) << "Advice must not win by never throwing";
}

TEST(Duel, OneSeedPlaysOneRound) {
  const auto first = Play(Thrower::kExactLead, 7, 2);
  const auto again = Play(Thrower::kExactLead, 7, 2);
  const auto other = Play(Thrower::kExactLead, 9, 2);
  ASSERT_TRUE(first.ok() && again.ok() && other.ok());
  EXPECT_EQ(first->hits, again->hits);
  EXPECT_EQ(first->seconds, again->seconds);
  EXPECT_NE(first->seconds, other->seconds);
}

}  // namespace
}  // namespace duel
