// Flies a shot against every body's futures, and adds up what it does.
#pragma once

#include <span>
#include <vector>

#include "core/src/query/best_shot/figure.h"

namespace deadeye {

// Each number is a mean over the trials.
struct Score {
  struct OfBody {
    double hit_chance = 0;
    double damage = 0;
    std::vector<double> part_hits;  // Empty if it is never hit.
  };

  double hit_chance = 0;
  double damage = 0;
  double ally_damage = 0;
  double blocked = 0;  // The share of flights that an obstacle or an ally stops short.
  std::vector<OfBody> bodies;

  double worth() const { return damage - ally_damage; }
};

// A trial pairs one future of each body with one error of the aim. Every shot meets the same
// trials, so that luck does not decide between them.
class Scorer {
 public:
  // The figures have their futures. All three must outlive the scorer. Trials share `flights`
  // errors of aim, since each costs a sweep.
  Scorer(const Problem& problem, const BestShotQuery& query, std::span<const Figure> figures,
         int trials, int flights, RandomStream random);

  // A shot that the exact solver calls clear is not stopped before it arrives, as it might be by
  // the floor under its target's feet.
  Score Rate(const Shot& shot, bool is_clear) const;

 private:
  class Trials;

  const Problem& problem_;
  const BestShotQuery& query_;
  std::span<const Figure> figures_;
  int flights_;
  std::vector<std::vector<int>> draws_;  // For each figure, its future in each trial.
  std::vector<double> weights_;          // Of each trial.
};

}  // namespace deadeye
