#include "deadeye/core/aim/kernel/volley_kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <string_view>

#include "deadeye/core/aim/kernel/bracketing.h"
#include "deadeye/core/aim/kernel/simd_targets.h"
#include "deadeye/core/base/validator.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "deadeye/core/aim/kernel/volley_kernel.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "deadeye/core/aim/kernel/damped-inl.h"
#include "deadeye/core/aim/kernel/quartic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {
namespace {

using Tag = hn::ScalableTag<double>;
using Real = Pack<Tag, 0, 1>;
using Mask = Real::Mask;
using Vector = Vectors<Real>;
constexpr size_t kBlock = Real::kLanes;

// A block of rows. No lane's answer depends on another lane.
struct Rows {
  Vector position;  // From the shooter.
  Vector velocity;
  Vector acceleration;
  Real speed;
  Mask valid;
};

// In lanes that are neither a hit nor out of reach, the row is undecided.
struct Answers {
  Real time;
  Vector launch;
  Mask hit;
  Mask out_of_reach;
};

// Reads an input column a block at a time. A column of one row, or none, serves every row; the last
// block is padded with copies of its last row.
template <size_t kWidth>
class Blocks {
 public:
  Blocks(Column column, size_t rows)
      : bytes_(column.bytes().data()),
        whole_rows_(column.size() > kWidth ? rows - rows % kBlock : 0) {
    const std::string_view rest = column.bytes().substr(whole_rows_ * kRowBytes);
    if (rest.empty()) return;
    for (size_t row = 0; row < kBlock; ++row) {
      std::memcpy(&padded_[row * kWidth], &rest[std::min(row * kRowBytes, rest.size() - kRowBytes)],
                  kRowBytes);
    }
  }

  // Only for loads that need no alignment.
  HWY_INLINE const double* Block(size_t row) const {
    return row < whole_rows_ ? reinterpret_cast<const double*>(bytes_ + row * kRowBytes)
                             : padded_.data();
  }

 private:
  static constexpr size_t kRowBytes = kWidth * sizeof(double);

  const char* bytes_;
  size_t whole_rows_;
  std::array<double, kWidth * kBlock> padded_{};
};

class Reader {
 public:
  Reader(const KernelInput& input, size_t rows, double speed_cap)
      : shooters_(input.shooter_positions, rows),
        targets_(input.target_positions, rows),
        velocities_(input.target_velocities, rows),
        accelerations_(input.target_accelerations, rows),
        speeds_(input.speeds, rows),
        top_speed_(speed_cap > 0 ? std::min(speed_cap, kMaxMagnitude) : kMaxMagnitude),
        accelerates_(!input.target_accelerations.empty()),
        planar_(input.planar) {}

  HWY_INLINE void Read(size_t row, Rows& rows) const {
    Vector shooter;
    Vector target;
    LoadVectors(shooters_.Block(row), shooter);
    LoadVectors(targets_.Block(row), target);
    LoadVectors(velocities_.Block(row), rows.velocity);
    rows.position = target - shooter;
    rows.speed = Real::Load(speeds_.Block(row));
    // A bound on the sum is stricter than one on each number, and NaN fails it too.
    Real squares = Dot(shooter, shooter) + Dot(target, target) + Dot(rows.velocity, rows.velocity);
    if (accelerates_) {
      LoadVectors(accelerations_.Block(row), rows.acceleration);
      squares = squares + Dot(rows.acceleration, rows.acceleration);
    } else {
      rows.acceleration = Vector::All({});
    }
    rows.valid = (squares < 0.99 * kMaxMagnitude * kMaxMagnitude) & (rows.speed > 0) &
                 (rows.speed < top_speed_) & (Dot(rows.position, rows.position) > 0);
    if (planar_) {
      const Real depth =
          Abs(shooter.z) + Abs(target.z) + Abs(rows.velocity.z) + Abs(rows.acceleration.z);
      rows.valid = rows.valid & Equal(depth, 0);
    }
  }

 private:
  Blocks<3> shooters_;
  Blocks<3> targets_;
  Blocks<3> velocities_;
  Blocks<3> accelerations_;
  Blocks<1> speeds_;
  double top_speed_;
  bool accelerates_;
  bool planar_;
};

HWY_INLINE void WriteBlock(const Answers& answers, Outcome* outcomes, double* launch_velocities,
                           double* flight_times) {
  const auto& [time, launch, hit, out_of_reach] = answers;
  OrZero(hit, time).Store(flight_times);
  StoreVectors(Vector{OrZero(hit, launch.x), OrZero(hit, launch.y), OrZero(hit, launch.z)},
               launch_velocities);
  const Real codes = OrZero(hit, Real::All(static_cast<int>(Outcome::kHit))) +
                     OrZero(out_of_reach, Real::All(static_cast<int>(Outcome::kOutOfReach)));
  const hn::Rebind<int32_t, Tag> words;
  const hn::Rebind<uint8_t, Tag> bytes;
  for (size_t i = 0; i < kBlock / Real::kStride; ++i) {
    hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(words, codes.parts[i])), bytes,
               reinterpret_cast<uint8_t*>(outcomes + i * Real::kStride));
  }
}

HWY_INLINE void Write(const Answers& answers, size_t row, const KernelOutput& output) {
  std::array<Outcome, kBlock> outcomes;
  std::array<double, 3 * kBlock> velocities;
  std::array<double, kBlock> times;
  const size_t left = output.outcomes.size() - row;
  const bool whole = left >= kBlock;
  WriteBlock(answers, whole ? &output.outcomes[row] : outcomes.data(),
             whole ? &output.launch_velocities[3 * row] : velocities.data(),
             whole ? &output.flight_times[row] : times.data());
  if (whole) return;
  std::copy_n(outcomes.data(), left, &output.outcomes[row]);
  std::copy_n(velocities.data(), 3 * left, &output.launch_velocities[3 * row]);
  std::copy_n(times.data(), left, &output.flight_times[row]);
}

// Leaves undecided each hit that arrives as fast as the cap.
HWY_INLINE void ApplyCap(const Vector& arrival, double cap, Answers& answers) {
  answers.hit = answers.hit & (Dot(arrival, arrival) < (1 - 1e-4) * cap * cap);
}

// Takes a batch of blocks through one short loop after another. Each loop ends on its divisions and
// square roots, which then overlap with the next block's arithmetic instead of holding it up.
class VacuumSolver {
 public:
  VacuumSolver(const FlightModel& model, const KernelInput& input)
      : gravity_(model.steady()), speed_cap_(model.speed_cap), input_(input) {}

  HWY_NOINLINE void Run(const Reader& reader, const KernelOutput& output) const {
    const size_t count = output.outcomes.size();
    const auto steady_bend = Bend<Real>::Of(Vector::All(gravity_ * -0.5));
    const bool accelerates = !input_.target_accelerations.empty();
    std::array<Work, kBatch> batch;
    for (size_t first = 0; first < count; first += kBatch * kBlock) {
      const std::span works(batch.data(), std::min(kBatch, (count - first + kBlock - 1) / kBlock));
      size_t row = first;
      for (Work& work : works) {
        Rows& rows = work.rows;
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
        const Rows& rows = work.rows;
        const Real& time = work.time;
        const Vector bend = (rows.acceleration - Vector::All(gravity_)) * 0.5;
        const Vector launch = rows.position * (1 / time) + rows.velocity + bend * time;
        const Mask in_time = time <= input_.max_flight_time;
        Answers answers{time, launch, rows.valid & in_time, rows.valid & ~in_time};
        if (speed_cap_ > 0) ApplyCap(launch + Vector::All(gravity_) * time, speed_cap_, answers);
        Write(answers, row, output);
        row += kBlock;
      }
    }
  }

 private:
  static constexpr size_t kBatch = 4;

  struct Work {
    // Where the path for slower targets leaves the time to be found.
    HWY_INLINE Mask Open() const { return rows.valid & ~factor.sure; }

    Rows rows;
    Quartic<Real> quartic;
    Resolvent<Real> resolvent;
    Split<Real> split;
    Factor<Real> factor;
    Real isolated_root;
    Real time;
  };

  HWY_INLINE void FindTimes(std::span<Work> works) const {
    for (Work& work : works) work.resolvent = Resolvent<Real>::Of(work.quartic);
    for (Work& work : works) work.split = Split<Real>::Of(work.quartic, work.resolvent);
    for (Work& work : works) work.factor = FirstFactor(work.quartic, work.split);
    bool unsure = false;
    for (Work& work : works) {
      work.time = Choose(work.factor);
      unsure |= Any(work.Open());
    }
    if (HWY_UNLIKELY(unsure)) FindTimesOfAnyTarget(works);
  }

  HWY_NOINLINE void FindTimesOfAnyTarget(std::span<Work> works) const {
    for (Work& work : works) {
      if (Any(work.Open())) work.isolated_root = IsolatedResolventRoot(work.quartic, work.Open());
    }
    for (Work& work : works) {
      const Mask open = work.Open();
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
  HWY_NOINLINE Real Bracket(const Rows& rows, const Mask& open, const Real& time) const {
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

class DampedSolver {
 public:
  DampedSolver(const FlightModel& model, const SmoothLaw& law, const KernelInput& input)
      : model_(model), law_(law), input_(input) {}

  HWY_NOINLINE void Run(const Reader& reader, const KernelOutput& output) const {
    Rows rows;
    for (size_t row = 0; row < output.outcomes.size(); row += kBlock) {
      reader.Read(row, rows);
      Write(Solve(rows), row, output);
    }
  }

 private:
  HWY_INLINE Answers Solve(const Rows& rows) const {
    const DampedChase<Real> chase(law_, rows.position, rows.velocity, rows.acceleration,
                                  model_.steady(), rows.speed);
    Answers answers = SolveFor(chase, rows.valid, input_.latest);
    const Mask too_late = answers.hit & (answers.time > input_.max_flight_time);
    if (input_.latest && Any(too_late)) {
      const Answers first = SolveFor(chase, too_late, false);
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

  HWY_NOINLINE Answers SolveFor(const DampedChase<Real>& chase, const Mask& wanted,
                                bool last) const {
    const DampedRoot<Real> root = chase.Solve(wanted, last ? wanted : ~wanted);
    return {root.time, root.launch * (1 / law_.speed_scale), root.found, root.absent};
  }

  // After the first tick the velocity moves along a line, so it is greatest at one end.
  HWY_NOINLINE void KeepBelowCap(Answers& answers) const {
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
  const Reader reader(input, output.outcomes.size(), model.speed_cap);
  if (model.law.vacuum()) {
    VacuumSolver(model, input).Run(reader, output);
  } else if (const std::optional<SmoothLaw> law = SmoothLaw::Of(model.law)) {
    DampedSolver(model, *law, input).Run(reader, output);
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
