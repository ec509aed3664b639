#include "core/src/solve/kernel/flight_times.h"

#include <optional>

#include "core/src/math/simd_targets.h"
#include "core/src/solve/kernel/bracketing.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/src/solve/kernel/flight_times.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/src/solve/kernel/damped-inl.h"
#include "core/src/solve/kernel/quartic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {
namespace {

// A whole vector with the same number in each lane costs no more than a single lane.
using One = Pack<hn::CappedTag<double, 2>, 0>;
using Two = PackOf<2>;

HWY_INLINE Quartic<One> QuarticOf(const Chase& chase) {
  using Vector = Vectors<One>;
  const Vector bend = (Vector::All(chase.acceleration) - Vector::All(chase.gravity)) * 0.5;
  return Quartic<One>::Of(Vector::All(chase.position), Vector::All(chase.velocity),
                          Bend<One>::Of(bend), One::All(chase.speed));
}

// `times` must be in order.
template <class... Times>
HWY_INLINE FlightTimes Listed(const Times&... times) {
  return {{First(OrZero(times < kNever, times))...}, (int{First(times) < kNever} + ...)};
}

HWY_NOINLINE FlightTimes SolveAnyTarget(const Chase& chase) {
  const Quartic<One> quartic = QuarticOf(chase);
  const auto [early, late, sure] =
      FactorsOfAnyTarget(quartic, IsolatedResolventRoot(quartic, quartic.in_range));
  if (!Any(sure)) return BracketedFlightTimes(chase);
  const One inner_a = Max(early.FirstRoot(), late.FirstRoot());
  const One inner_b = Min(early.SecondRoot(), late.SecondRoot());
  return Listed(Min(early.FirstRoot(), late.FirstRoot()), Min(inner_a, inner_b),
                Max(inner_a, inner_b), Max(early.SecondRoot(), late.SecondRoot()));
}

FlightTimes SolveVacuum(const Chase& chase) {
  const Quartic<One> quartic = QuarticOf(chase);
  if (Any(quartic.m > 0)) {
    const auto factor = FirstFactor(quartic, Split<One>::Of(quartic, Resolvent<One>::Of(quartic)));
    if (Any(factor.sure)) return Listed(factor.FirstRoot(), factor.SecondRoot());
  }
  return SolveAnyTarget(chase);
}

// One lane looks for the first root while the other looks for the last.
std::optional<FlightTimes> SolveDamped(const SmoothLaw& law, const Chase& chase) {
  using Vector = Vectors<Two>;
  const DampedChase<Two> damped(law, Vector::All(chase.position), Vector::All(chase.velocity),
                                Vector::All(chase.acceleration), chase.gravity,
                                Two::All(chase.speed));
  constexpr double kLane[] = {0, 1};
  const Two::Mask last = Two::Load(kLane) > 0;
  const Two::Mask wanted = ~last | damped.MayHaveTwoRoots();
  const DampedRoot<Two> root = damped.Solve(wanted, last);
  if (Any(root.absent)) return FlightTimes{};
  if (Any(wanted & ~root.found)) return std::nullopt;
  FlightTimes times{.count = Any(wanted & last) ? 2 : 1};
  OrZero(wanted, root.time).Store(times.times.data());
  return times;
}

}  // namespace
}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace deadeye {

HWY_EXPORT(SolveVacuum);
HWY_EXPORT(SolveDamped);

FlightTimes VacuumFlightTimes(const Chase& chase) {
  return HWY_DYNAMIC_DISPATCH(SolveVacuum)(chase);
}

std::optional<FlightTimes> DampedFlightTimes(const FlightLaw& law, const Chase& chase) {
  if (law.vacuum()) return VacuumFlightTimes(chase);
  const std::optional<SmoothLaw> smooth = SmoothLaw::Of(law);
  if (!smooth) return std::nullopt;
  return HWY_DYNAMIC_DISPATCH(SolveDamped)(*smooth, chase);
}

}  // namespace deadeye
#endif
