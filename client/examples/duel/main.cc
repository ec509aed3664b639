// Plays the same rounds with each thrower, and prints how they did.
#include <cstdint>
#include <cstdio>
#include <utility>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/str_format.h"
#include "client/examples/duel/duel.h"

ABSL_FLAG(uint64_t, seed, 1001, "The first round's seed");
ABSL_FLAG(int, rounds, 500, "How many rounds each thrower plays");

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("Throws stones at a runner: with no lead, exact lead and advice.");
  if (absl::ParseCommandLine(argc, argv).size() > 1 || absl::GetFlag(FLAGS_rounds) < 1) {
    absl::FPrintF(stderr, "usage: deadeye-duel [--seed=N] [--rounds=N], with at least 1 round\n");
    return 1;
  }
  absl::PrintF("| Thrower | Shots | Hits | Hits per shot | Hits per minute |\n");
  absl::PrintF("|---|---|---|---|---|\n");
  for (const auto& [name, thrower] : {std::pair{"No lead", duel::Thrower::kNoLead},
                                      {"Exact lead", duel::Thrower::kExactLead},
                                      {"Exact lead with advice", duel::Thrower::kWithAdvice}}) {
    const auto score = duel::Play(thrower, absl::GetFlag(FLAGS_seed), absl::GetFlag(FLAGS_rounds));
    if (!score.ok()) {
      absl::FPrintF(stderr, "%s\n", score.status().ToString());
      return 1;
    }
    absl::PrintF("| %s | %d | %d | %.3f | %.1f |\n", name, score->shots, score->hits,
                 score->hits_per_shot(), score->hits_per_minute());
  }
}
