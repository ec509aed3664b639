// Steps flights that have no closed form: by the engine's ticks, or else by Runge-Kutta.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "core/src/flight/dormand_prince.h"
#include "core/src/flight/flight_model.h"
#include "core/src/math/validator.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// N bodies launched from the origin. They take the same steps, chosen for the first, so that the
// differences between them are smooth enough to serve as derivatives.
template <size_t N>
class Integrator {
 public:
  using Vectors = std::array<Vec3, N>;

  Integrator(const FlightModel& model, const Vectors& velocities)
      : model_(&model), velocities_(velocities), accelerations_(Accelerations(velocities)) {
    const Air& air = model.air;
    const double rate = air.quadratic_drag * Distance(velocities[0], air.wind) +
                        std::sqrt(air.quadratic_drag * Norm(model.steady())) +
                        air.magnus * Norm(air.spin) + model.law.decay();
    step_ = std::min(0.1 / rate, kMaxMagnitude);
    // However slight the drag, a step that spanned the whole arc would misjudge it.
    const double turn_time = Distance(velocities[0], air.wind) / Norm(model.steady());
    if (turn_time > 0) step_ = std::min(step_, turn_time / 2);
  }

  // One whole tick, or one step that ends no later than `limit`. False if the budget is exhausted
  // or the flight has blown up, as an engine's does under too much drag for its step.
  bool Advance(double limit, Budget& budget) {
    if (model_->law.ticks()) {
      Tick();
    } else {
      while (budget.Spend(2 + N) && !TryStep(limit)) {
      }
    }
    return budget.Spend() && Dot(velocities_[0], velocities_[0]) < kBlownUp * kBlownUp;
  }

  double time() const { return time_; }
  const Vectors& positions() const { return positions_; }
  const Vectors& velocities() const { return velocities_; }
  const Vectors& accelerations() const { return accelerations_; }  // Not kept up by ticks.

 private:
  static constexpr double kTolerance = 1e-8;  // On each step's velocity, relative.
  static constexpr double kBlownUp = 1e50;

  Vectors Accelerations(const Vectors& velocities) const {
    const Vec3 steady = model_->steady();
    const double drag = model_->law.ticks() ? 0 : model_->law.decay();
    Vectors result;
    for (size_t i = 0; i < N; ++i) {
      result[i] = steady - velocities[i] * drag + model_->air.Acceleration(velocities[i]);
    }
    return result;
  }

  // The air acts as a force that the game works out before each tick.
  void Tick() {
    const auto [a, b, c, d] = ticks_ == 0 ? model_->law.first_rule() : model_->law.rule();
    const Vectors forces = Accelerations(velocities_);
    for (size_t i = 0; i < N; ++i) {
      positions_[i] += velocities_[i] * c + forces[i] * d;
      velocities_[i] = velocities_[i] * a + forces[i] * b;
    }
    time_ = ++ticks_ * model_->law.time_step();
  }

  // The sum of stages[j] * weights[j] * scale, added to `base`.
  template <size_t Count>
  static Vectors Mix(Vectors base, const std::array<Vectors, 7>& stages, double scale,
                     const double (&weights)[Count]) {
    for (size_t j = 0; j < Count; ++j) {
      for (size_t i = 0; i < N; ++i) base[i] += stages[j][i] * (weights[j] * scale);
    }
    return base;
  }

  // Dormand and Prince's 5(4) pair. Forces depend on velocity alone, so position is a quadrature.
  bool TryStep(double limit) {
    const double h = std::min(step_, limit - time_);
    std::array<Vectors, 7> v;
    std::array<Vectors, 7> a;
    v[0] = velocities_;
    a[0] = accelerations_;
    const auto stage = [&]<size_t Count>(const double (&weights)[Count]) {
      v[Count] = Mix(velocities_, a, h, weights);
      a[Count] = Accelerations(v[Count]);
    };
    stage(dormand_prince::kStage1);
    stage(dormand_prince::kStage2);
    stage(dormand_prince::kStage3);
    stage(dormand_prince::kStage4);
    stage(dormand_prince::kStage5);
    stage(dormand_prince::kStep);

    const Vec3 error = Mix({}, a, h, dormand_prince::kError)[0];
    const double allowed = kTolerance * (Norm(v[0][0]) + Distance(v[6][0], model_->air.wind));
    const double excess = IsZero(error) ? 0 : Norm(error) / allowed;
    // The error grows as h^5; a fourth root is near enough, and far cheaper.
    const double growth = 0.85 / std::sqrt(std::sqrt(excess));
    step_ = h * (growth > 0.2 ? std::min(growth, 5.0) : 0.2);
    if (!(excess <= 1)) return false;

    positions_ = Mix(positions_, v, h, dormand_prince::kStep);
    velocities_ = v[6];
    accelerations_ = a[6];
    time_ = h == limit - time_ ? limit : time_ + h;
    return true;
  }

  const FlightModel* model_;
  Vectors positions_{};
  Vectors velocities_;
  Vectors accelerations_;
  double time_ = 0;
  double ticks_ = 0;
  double step_ = 0;
};

}  // namespace deadeye
