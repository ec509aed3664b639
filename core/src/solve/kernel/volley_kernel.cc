#include "core/src/solve/kernel/volley_kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/src/math/simd_targets.h"
#include "core/src/solve/kernel/bracketing.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/src/solve/kernel/volley_kernel.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/src/solve/kernel/blocks-inl.h"
#include "core/src/solve/kernel/damped-inl.h"
#include "core/src/solve/kernel/quartic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {
namespace {

using Tag = hn::ScalableTag<double>;

// Leaves undecided each hit that arrives as fast as the cap.
template <class Real>
HWY_INLINE void ApplyCap(const Vectors<Real>& arrival, double cap, Answers<Real>& answers) {
  answers.hit = answers.hit & (Dot(arrival, arrival) < (1 - 1e-4) * cap * cap);
}

// Takes a batch of blocks through one short loop after another. Each loop ends on its divisions and
// square roots, which then overlap with the next block's arithmetic instead of holding it up.
class VacuumSolver {
  using Real = Pack<Tag, 0>;
  using Mask = Real::Mask;
  using Vector = Vectors<Real>;
  static constexpr size_t kBlock = Real::kLanes;
  static constexpr size_t kBatch = 8;

 public:
  VacuumSolver(const FlightModel& model, const KernelInput& input)
      : gravity_(model.steady()), speed_cap_(model.speed_cap), input_(input) {}

  HWY_NOINLINE void Run(const KernelOutput& output) const {
    const Reader<Real> reader(input_, output.outcomes.size(), speed_cap_);
    const size_t count = output.outcomes.size();
    const auto steady_bend = Bend<Real>::Of(Vector::All(gravity_ * -0.5));
    const bool accelerates = !input_.target_accelerations.empty();
    std::array<Work, kBatch> batch;
    for (Work& work : batch) work.rows.acceleration = Vector::All({});
    for (size_t first = 0; first < count; first += kBatch * kBlock) {
      const std::span works(batch.data(), std::min(kBatch, (count - first + kBlock - 1) / kBlock));
      size_t row = first;
      for (Work& work : works) {
        Rows<Real>& rows = work.rows;
        reader.Read(row, rows);
        row += kBlock;
        if (accelerates) {
          const auto bend = Bend<Real>::Of((rows.acceleration - Vector::All(gravity_)) * 0.5);
          work.quartic = Quartic<Real>::Of(rows.position, rows.velocity, bend, rows.speed);
        } else {
          work.quartic = Quartic<Real>::Of(rows.position, rows.velocity, steady_bend, rows.speed);
        }
      }
      FindTimes(works);
      row = first;
      for (const Work& work : works) {
        const Rows<Real>& rows = work.rows;
        const Real& time = work.time;
        Vector bend = steady_bend.vector;
        if (accelerates) bend = bend + rows.acceleration * 0.5;
        const Vector launch = rows.position * (1 / time) + rows.velocity + bend * time;
        const Mask in_time = time <= input_.max_flight_time;
        Answers<Real> answers{time, launch, rows.valid & in_time, rows.valid & ~in_time};
        if (speed_cap_ > 0) ApplyCap(launch + Vector::All(gravity_) * time, speed_cap_, answers);
        Write(answers, row, output);
        row += kBlock;
      }
    }
  }

 private:
  struct Work {
    Rows<Real> rows;
    Quartic<Real> quartic;
    Resolvent<Real> resolvent;
    Split<Real> split;
    Mask open;  // Where the path for slower targets leaves the time to be found.
    Real isolated_root;
    Real time;
  };

  HWY_INLINE void FindTimes(std::span<Work> works) const {
    for (Work& work : works) work.resolvent = Resolvent<Real>::Of(work.quartic);
    for (Work& work : works) work.split = Split<Real>::Of(work.quartic, work.resolvent);
    bool unsure = false;
    for (Work& work : works) {
      const Factor<Real> factor = FirstFactor(work.quartic, work.split);
      work.time = Choose(factor);
      work.open = work.rows.valid & ~factor.sure;
      unsure |= Any(work.open);
    }
    if (HWY_UNLIKELY(unsure)) FindTimesOfAnyTarget(works);
  }

  HWY_NOINLINE void FindTimesOfAnyTarget(std::span<Work> works) const {
    for (Work& work : works) {
      if (Any(work.open)) work.isolated_root = IsolatedResolventRoot(work.quartic, work.open);
    }
    for (Work& work : works) {
      const Mask open = work.open;
      if (!Any(open)) continue;
      const auto [early, late, sure] = FactorsOfAnyTarget(work.quartic, work.isolated_root);
      work.time = Select(open, Choose(Choose(early), Choose(late)), work.time);
      if (Any(open & ~sure)) work.time = Bracket(work.rows, open & ~sure, work.time);
    }
  }

  // The wanted one of two times. It is past max_flight_time only if both are.
  HWY_INLINE Real Choose(const Real& a, const Real& b) const {
    if (!input_.latest) return Min(a, b);
    return Select(Max(a, b) <= input_.max_flight_time, Max(a, b), Min(a, b));
  }

  HWY_INLINE Real Choose(const Factor<Real>& factor) const {
    return input_.latest ? Choose(factor.FirstRoot(), factor.SecondRoot()) : factor.FirstRoot();
  }

  // Replaces the time in the `open` lanes, one by one.
  HWY_NOINLINE Real Bracket(const Rows<Real>& rows, const Mask& open, const Real& time) const {
    std::array<double, kBlock> speeds;
    std::array<double, kBlock> times;
    std::array<double, 3 * kBlock> p;
    std::array<double, 3 * kBlock> v;
    std::array<double, 3 * kBlock> a;
    OrZero(open, rows.speed).Store(speeds.data());
    time.Store(times.data());
    StoreVectors(rows.position, p.data());
    StoreVectors(rows.velocity, v.data());
    StoreVectors(rows.acceleration, a.data());
    for (size_t lane = 0, i = 0; lane < kBlock; ++lane, i += 3) {
      if (speeds[lane] == 0) continue;
      times[lane] = kNever;
      for (const double root : BracketedFlightTimes({{p[i], p[i + 1], p[i + 2]},
                                                     {v[i], v[i + 1], v[i + 2]},
                                                     {a[i], a[i + 1], a[i + 2]},
                                                     gravity_,
                                                     speeds[lane]})) {
        if (root <= input_.max_flight_time) times[lane] = root;
        if (!input_.latest) break;
      }
    }
    return Real::Load(times.data());
  }

  Vec3 gravity_;
  double speed_cap_;
  const KernelInput& input_;
};

// Its search is one long chain of steps, so a block is two vectors, whose chains overlap.
class DampedSolver {
  using Real = Pack<Tag, 0, 1>;
  using Mask = Real::Mask;
  using Vector = Vectors<Real>;

 public:
  DampedSolver(const FlightModel& model, const SmoothLaw& law, const KernelInput& input)
      : model_(model), law_(law), input_(input) {}

  HWY_NOINLINE void Run(const KernelOutput& output) const {
    const Reader<Real> reader(input_, output.outcomes.size(), model_.speed_cap);
    Rows<Real> rows;
    rows.acceleration = Vector::All({});
    for (size_t row = 0; row < output.outcomes.size(); row += Real::kLanes) {
      reader.Read(row, rows);
      Write(Solve(rows), row, output);
    }
  }

 private:
  HWY_INLINE Answers<Real> Solve(const Rows<Real>& rows) const {
    const DampedChase<Real> chase(law_, rows.position, rows.velocity, rows.acceleration,
                                  model_.steady(), rows.speed);
    Answers<Real> answers = SolveFor(chase, rows.valid, input_.latest);
    const Mask too_late = answers.hit & (answers.time > input_.max_flight_time);
    if (input_.latest && Any(too_late)) {
      const Answers<Real> first = SolveFor(chase, too_late, false);
      answers.time = Select(too_late, first.time, answers.time);
      answers.launch = Select(too_late, first.launch, answers.launch);
      answers.hit = (answers.hit & ~too_late) | first.hit;
    }
    const Mask in_time = answers.time <= input_.max_flight_time;
    answers.out_of_reach = answers.out_of_reach | (answers.hit & ~in_time);
    answers.hit = answers.hit & in_time;
    if (model_.speed_cap > 0) KeepBelowCap(answers);
    return answers;
  }

  HWY_NOINLINE Answers<Real> SolveFor(const DampedChase<Real>& chase, const Mask& wanted,
                                      bool last) const {
    const DampedRoot<Real> root = chase.Solve(wanted, last ? wanted : ~wanted);
    return {root.time, root.launch * (1 / law_.speed_scale), root.found, root.absent};
  }

  // After the first tick the velocity moves along a line, so it is greatest at one end.
  HWY_NOINLINE void KeepBelowCap(Answers<Real>& answers) const {
    const Vector gravity = Vector::All(model_.steady());
    Vector velocity = answers.launch;
    Real time = answers.time;
    double gain = 1;
    if (law_.ticks()) {
      const StepRule& first = model_.law.first_rule();
      velocity = velocity * first.velocity_from_velocity + gravity * first.velocity_from_gravity;
      ApplyCap(velocity, model_.speed_cap, answers);
      time = Floor(time * law_.tick_rate) * law_.time_step;
      gain = model_.law.rule().velocity_from_gravity / law_.tick_reach;
    }
    const DragTerms<Real> terms = DragTermsAt(law_, time);
    ApplyCap(velocity * terms.keep + gravity * (gain * terms.reach), model_.speed_cap, answers);
  }

  const FlightModel& model_;
  const SmoothLaw& law_;
  const KernelInput& input_;
};

void SolveVolley(const FlightModel& model, const KernelInput& input, const KernelOutput& output) {
  if (model.law.vacuum()) {
    VacuumSolver(model, input).Run(output);
  } else if (const std::optional<SmoothLaw> law = SmoothLaw::Of(model.law)) {
    DampedSolver(model, *law, input).Run(output);
  } else {
    std::ranges::fill(output.outcomes, kUndecided);
    std::ranges::fill(output.launch_velocities, 0);
    std::ranges::fill(output.flight_times, 0);
  }
}

const char* TargetName() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace deadeye {

HWY_EXPORT(SolveVolley);
HWY_EXPORT(TargetName);

void RunVolleyKernel(const FlightModel& model, const KernelInput& input,
                     const KernelOutput& output) {
  HWY_DYNAMIC_DISPATCH(SolveVolley)(model, input, output);
}

const char* SimdTarget() { return HWY_DYNAMIC_DISPATCH(TargetName)(); }

}  // namespace deadeye
#endif
