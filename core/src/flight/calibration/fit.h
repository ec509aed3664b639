// Least-squares fits of step rules to recorded shots.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/flight/calibration.h"
#include "deadeye/core/flight/engine.h"

namespace deadeye {

// A rule, and how far the recorded positions are from those that it gives.
struct RuleFit {
  StepRule rule;
  std::optional<StepRule> first_rule;
  double max_error = 0;
  double rms_error = 0;  // Of one coordinate.
};

class RuleFitter {
 public:
  // x, y and z of each recorded position after launch, less the rule's, shot after shot.
  using Residuals = std::vector<double>;

  // Once the budget has stopped the call, the fits mean nothing.
  RuleFitter(const CalibrationQuery& query, Budget& budget);

  Residuals ResidualsOf(const StepRule& rule, const std::optional<StepRule>& first_rule) const;
  RuleFit Measure(const StepRule& rule, const std::optional<StepRule>& first_rule) const;

  // The best of all rules that `World.step_rule` accepts.
  RuleFit FitFreely(bool own_first_tick) const;

  // The share of the velocity that a tick keeps, near `start`, that leaves the least residuals.
  double RefineKept(double start, absl::FunctionRef<Residuals(double)> residuals_at) const;

  // The standard error of a free fit's flight after `ticks`, as a share of the distance flown, if
  // each recorded coordinate has a standard error of `noise`.
  double Uncertainty(const RuleFit& fit, double noise, size_t ticks) const;

  size_t longest_ticks() const { return longest_ticks_; }
  bool stopped() const { return !budget_.status().ok(); }

 private:
  // The coefficients of the velocity and of gravity in a move.
  struct Move {
    double reach = 0;
    double drop = 0;
  };
  using Flight = std::vector<Move>;  // After each tick, from the first.

  static Flight Fly(const StepRule& rule, const std::optional<StepRule>& first_rule, size_t ticks);
  static std::vector<Flight> Basis(double kept, bool own_first_tick, size_t ticks);

  // Each recorded move as `flight` gives it, in the order of the residuals.
  std::vector<double> Moves(const Flight& flight) const;
  std::vector<double> FitWeights(double kept, bool own_first_tick, Residuals& residuals) const;

  const CalibrationQuery& query_;
  Budget& budget_;
  std::vector<double> recorded_;
  size_t longest_ticks_ = 0;
};

}  // namespace deadeye
