// Under a rule (a, b, c, d), with S(n) = 1 + a + ... + a^(n-1) and Q(n) = S(0) + ... + S(n-1), a
// body has moved after n ticks by
//
//   c S(n) v + d S(n) g + (c b + (1 - a) d) Q(n) g.
//
// A first tick (a1, b1, c1, d1) of its own makes that, with S and Q taken at n - 1,
//
//   c a1 S v + (c b1 + d) S g + (c b + (1 - a) d) Q g + c1 v + d1 g.
//
// Both are linear in their weights once a is fixed, so only a is searched for.
#include "core/src/flight/calibration/fit.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "core/src/math/constants.h"
#include "core/src/math/least_squares.h"

namespace deadeye {
namespace {

constexpr int kMaxRefinements = 12;
constexpr int kCoordinatesPerStep = 3;  // What costs as much as a step of the budget.

double SumOfSquares(const std::vector<double>& values) {
  const double sum = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  return std::isnan(sum) ? kInfinity : sum;
}

// A change of a that is small over a whole flight, and leaves a within 0 to 1.
double Nudge(double kept, size_t ticks) {
  return (kept > 0.5 ? -1e-5 : 1e-5) / static_cast<double>(ticks);
}

void Append(Vec3 vector, std::vector<double>& values) {
  for (const double value : {vector.x, vector.y, vector.z}) values.push_back(value);
}

}  // namespace

RuleFitter::RuleFitter(const CalibrationQuery& query, Budget& budget)
    : query_(query), budget_(budget) {
  for (const TestShot& shot : query.shots) {
    for (size_t tick = 1; tick < shot.positions.size(); ++tick) {
      Append(shot.positions[tick] - shot.positions[0], recorded_);
      longest_ticks_ = std::max(longest_ticks_, tick);
    }
  }
}

RuleFitter::Flight RuleFitter::Fly(const StepRule& rule, const std::optional<StepRule>& first_rule,
                                   size_t ticks) {
  Flight flight(ticks);
  StepRule so_far = first_rule.value_or(rule);
  for (Move& move : flight) {
    move = {so_far.position_from_velocity, so_far.position_from_gravity};
    so_far = so_far.Then(rule);
  }
  return flight;
}

// The terms of the sums above, in their order.
std::vector<RuleFitter::Flight> RuleFitter::Basis(double kept, bool own_first_tick, size_t ticks) {
  std::vector<Flight> terms(3, Flight(ticks));
  double s = own_first_tick ? 0 : 1;
  double q = 0;
  for (size_t i = 0; i < ticks; ++i) {
    terms[0][i].reach = terms[1][i].drop = s;
    terms[2][i].drop = q;
    q += s;
    s = 1 + kept * s;
  }
  if (own_first_tick) {
    terms.emplace_back(ticks, Move{.reach = 1});
    terms.emplace_back(ticks, Move{.drop = 1});
  }
  return terms;
}

std::vector<double> RuleFitter::Moves(const Flight& flight) const {
  budget_.Spend(static_cast<int64_t>(recorded_.size() / kCoordinatesPerStep + query_.shots.size()));
  std::vector<double> moves;
  moves.reserve(recorded_.size());
  for (const TestShot& shot : query_.shots) {
    for (size_t i = 0; i + 1 < shot.positions.size(); ++i) {
      Append(shot.launch_velocity * flight[i].reach + query_.gravity * flight[i].drop, moves);
    }
  }
  return moves;
}

RuleFitter::Residuals RuleFitter::ResidualsOf(const StepRule& rule,
                                              const std::optional<StepRule>& first_rule) const {
  Residuals residuals = Moves(Fly(rule, first_rule, longest_ticks_));
  for (size_t i = 0; i < residuals.size(); ++i) residuals[i] = recorded_[i] - residuals[i];
  return residuals;
}

RuleFit RuleFitter::Measure(const StepRule& rule, const std::optional<StepRule>& first_rule) const {
  const Residuals residuals = ResidualsOf(rule, first_rule);
  const double rms = std::sqrt(SumOfSquares(residuals) / static_cast<double>(residuals.size()));
  double most = rms;
  for (size_t i = 0; i < residuals.size(); i += 3) {
    most = std::max(most, Norm({residuals[i], residuals[i + 1], residuals[i + 2]}));
  }
  return {rule, first_rule, most, rms};
}

// No rule has a negative weight, so each term that asks for one is left out in turn.
std::vector<double> RuleFitter::FitWeights(double kept, bool own_first_tick,
                                           Residuals& residuals) const {
  std::vector<Flight> terms = Basis(kept, own_first_tick, longest_ticks_);
  while (true) {
    std::vector<LeastSquares::Column> columns;
    columns.reserve(terms.size());
    for (const Flight& term : terms) columns.push_back(Moves(term));
    residuals = recorded_;
    std::vector<double> weights = LeastSquares(std::move(columns)).Solve(residuals);
    const auto least = std::ranges::min_element(weights);
    if (!(*least < 0) || stopped()) return weights;
    std::ranges::fill(terms[least - weights.begin()], Move{});
  }
}

// Gauss-Newton.
double RuleFitter::RefineKept(double start,
                              absl::FunctionRef<Residuals(double)> residuals_at) const {
  double kept = start;
  Residuals residuals = residuals_at(kept);
  for (int round = 0; round < kMaxRefinements && !stopped(); ++round) {
    const double nudge = Nudge(kept, longest_ticks_);
    Residuals slope = residuals_at(kept + nudge);
    for (size_t i = 0; i < slope.size(); ++i) slope[i] = (slope[i] - residuals[i]) / nudge;
    const double step = -std::inner_product(slope.begin(), slope.end(), residuals.begin(), 0.0) /
                        SumOfSquares(slope);
    if (!std::isfinite(step)) break;
    const double next = std::clamp(kept + step, 0.0, 1.0);
    const double before = SumOfSquares(residuals);
    residuals = residuals_at(next);
    const double after = SumOfSquares(residuals);
    if (after < before) kept = next;
    if (after >= 0.999 * before) break;
  }
  return kept;
}

RuleFit RuleFitter::FitFreely(bool own_first_tick) const {
  const auto residuals_at = [&](double kept) {
    Residuals residuals;
    FitWeights(kept, own_first_tick, residuals);
    return residuals;
  };
  // Start from the best of: no loss, and losses that double from one that is slight over the log.
  double start = 1;
  double least = SumOfSquares(residuals_at(start));
  for (int halvings = std::ilogb(longest_ticks_) + 3; halvings >= 0 && !stopped(); --halvings) {
    const double kept = 1 - std::ldexp(1.0, -halvings);
    const double squares = SumOfSquares(residuals_at(kept));
    if (squares < least) start = kept;
    least = std::min(least, squares);
  }
  const double a = RefineKept(start, residuals_at);
  Residuals residuals;
  std::vector<double> weights = FitWeights(a, own_first_tick, residuals);

  const double h = query_.time_step;
  // Positions fix only the weights. Whatever those leave open is taken from semi-implicit Euler.
  const double c = own_first_tick ? std::max(h, weights[0]) : weights[0];
  if (IsZero(query_.gravity)) weights[1] = weights[2] = h * h;
  double d = own_first_tick ? std::min(weights[1], c * h) : weights[1];
  if (a < 1) d = std::min(d, weights[2] / (1 - a));
  const double b = c > 0 ? std::max(0.0, (weights[2] - (1 - a) * d) / c) : 0;
  if (!own_first_tick) return Measure({a, b, c, d}, std::nullopt);
  return Measure({a, b, c, d},
                 StepRule{weights[0] / c, (weights[1] - d) / c, weights[3], weights[4]});
}

double RuleFitter::Uncertainty(const RuleFit& fit, double noise, size_t ticks) const {
  ticks = std::max(ticks, longest_ticks_);
  const double kept = fit.rule.velocity_from_velocity;
  StepRule nudged = fit.rule;
  nudged.velocity_from_velocity += Nudge(kept, ticks);
  const Flight flight = Fly(fit.rule, fit.first_rule, ticks);

  // The ways in which the flight can change: with each weight, and with a.
  std::vector<Flight> changes = Basis(kept, fit.first_rule.has_value(), ticks);
  Flight& with_kept = changes.emplace_back(Fly(nudged, fit.first_rule, ticks));
  for (size_t i = 0; i < ticks; ++i) {
    with_kept[i] = {with_kept[i].reach - flight[i].reach, with_kept[i].drop - flight[i].drop};
  }
  std::vector<LeastSquares::Column> columns;
  std::vector<double> reach;
  std::vector<double> drop;
  for (const Flight& change : changes) {
    columns.push_back(Moves(change));
    reach.push_back(change.back().reach);
    drop.push_back(change.back().drop);
  }
  const LeastSquares system(std::move(columns));
  const auto share = [&](const std::vector<double>& row, double whole) {
    return whole > 0 ? noise * system.StandardError(row) / whole : kInfinity;
  };
  return std::max(share(reach, flight.back().reach),
                  IsZero(query_.gravity) ? 0 : share(drop, flight.back().drop));
}

}  // namespace deadeye
