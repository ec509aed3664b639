// How a throw fares under the thrower's aim error.
#pragma once

#include "core/src/query/throws/thrower.h"

namespace deadeye {

// Counts the throws that still arrive, of an even spread about one aim.
class Tally {
 public:
  // The thrower must outlive it.
  Tally(const Thrower& thrower, const Shot& shot) : thrower_(&thrower), shot_(shot) {}

  // The share that arrives. It takes more samples, up to `most` in all, the nearer that is to a
  // half.
  double Share(int most);

 private:
  const Thrower* thrower_;
  Shot shot_;
  int samples_ = 0;
  int arrivals_ = 0;
};

// A cheap and smooth guide to that share: how far four throws round the shot stray, at one and a
// half times the aim error. It is the mean of log(1 + d^2), with d in units of the reach.
double StrayAround(const Thrower& thrower, const Shot& shot);

}  // namespace deadeye
