// The forces on a bundle of bodies. Highway includes it once per instruction set.

#if defined(DEADEYE_FORCES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DEADEYE_FORCES_INL_H
#undef DEADEYE_FORCES_INL_H
#else
#define DEADEYE_FORCES_INL_H
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "core/src/flight/integrator.h"
#include "core/src/math/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {

using Four = PackOf<4>;
using Bodies = Vectors<Four>;

HWY_INLINE Bodies Loaded(const FourVectors& from) {
  return {Four::Load(from.x.data()), Four::Load(from.y.data()), Four::Load(from.z.data())};
}

HWY_INLINE void Store(const Bodies& from, FourVectors& to) {
  from.x.Store(to.x.data());
  from.y.Store(to.y.data());
  from.z.Store(to.z.data());
}

HWY_INLINE std::array<double, 4> Stored(const Four& from) {
  std::array<double, 4> to;
  from.Store(to.data());
  return to;
}

HWY_INLINE Vec3 FirstBody(const Bodies& a) { return {First(a.x), First(a.y), First(a.z)}; }
HWY_INLINE Four Length(const Bodies& a) { return Sqrt(Dot(a, a)); }

// Every acceleration but linear damping, which is the step rule's.
class Forces {
 public:
  HWY_INLINE Forces(const FlightModel& model, const Bundle& bundle)
      : model_(model),
        bundle_(bundle),
        up_(Bodies::All(model.up)),
        wind_(Bodies::All(model.air.wind)),
        lift_(Bodies::All(model.air.spin * model.air.magnus)),
        drag_(Four::All(model.air.quadratic_drag)),
        strata_{Four::All(0), Four::All(0), Four::All(1), Four::All(0)},
        lifts_(model.air.lifts()),
        layered_(!model.layers.empty()) {
    EnterPhase(bundle.time);
  }

  HWY_INLINE void EnterPhase(double time) {
    const Phase phase = model_.PhaseAt(time + model_.law.time_step() / 2);
    phase_end_ = phase.duration.value_or(kNever);
    steered_thrust_ = phase.along_velocity ? phase.thrust : 0;
    steady_ = Bodies::All(model_.SteadyIn(phase)) +
              Loaded(bundle_.extra_gravity) * phase.gravity_scale.value_or(1) +
              Loaded(bundle_.aims) * (phase.thrust - steered_thrust_);
  }

  HWY_INLINE Bodies At(const Bodies& position, const Bodies& velocity) const {
    const Bodies airspeed = velocity - wind_;
    Bodies force = steady_;
    Four drag = drag_;
    if (HWY_UNLIKELY(layered_)) {
      const Four density = Density(position);
      drag = drag * density;
      if (lifts_) force = force + Cross(lift_, airspeed) * density;
    } else if (lifts_) {
      force = force + Cross(lift_, airspeed);
    }
    force = force - airspeed * drag * Length(airspeed);
    if (HWY_UNLIKELY(steered_thrust_ != 0)) AddSteeredThrust(velocity, force);
    return force;
  }

  HWY_INLINE Four Height(const Bodies& a) const { return Dot(a, up_); }
  HWY_INLINE Four::Mask HasThrust() const {
    const Bodies aims = Loaded(bundle_.aims);
    return Dot(aims, aims) > 0;
  }

  double phase_end() const { return phase_end_; }
  double steered_thrust() const { return steered_thrust_; }  // Along the velocity.
  bool layered() const { return layered_; }
  HWY_INLINE double steady_pull() const { return First(Length(steady_)); }

 private:
  HWY_INLINE Four Density(const Bodies& position) const {
    const Four height = Height(position) + bundle_.origin_height;
    if (HWY_UNLIKELY(Any((height < strata_.bottom) | (strata_.top <= height)))) FindStrata(height);
    return strata_.density + strata_.slope * (height - strata_.bottom);
  }

  HWY_NOINLINE void FindStrata(const Four& height) const {
    using Stratum = FlightModel::Stratum;
    std::array<Stratum, 4> each;
    std::ranges::transform(Stored(height), each.begin(),
                           [&](double one) { return model_.StratumAt(one); });
    const auto lanes = [&](double Stratum::* part) {
      const std::array values{each[0].*part, each[1].*part, each[2].*part, each[3].*part};
      return Four::Load(values.data());
    };
    strata_ = {lanes(&Stratum::bottom), lanes(&Stratum::top), lanes(&Stratum::density),
               lanes(&Stratum::slope)};
  }

  // From rest, thrust is along the aim and a brake holds against the other forces. Within a tick,
  // a brake does no more than stop the body.
  HWY_NOINLINE void AddSteeredThrust(const Bodies& velocity, Bodies& force) const {
    const Four speed = Length(velocity);
    Four per_speed = steered_thrust_ / speed;
    Bodies from_rest = Loaded(bundle_.aims) * steered_thrust_;
    if (steered_thrust_ < 0) {
      if (model_.law.ticks()) {
        const StepRule& rule = model_.law.rule();
        per_speed = Max(per_speed, -rule.velocity_from_velocity / rule.velocity_from_gravity);
      }
      const Four pull = Length(force);
      from_rest = force * Select(pull > -steered_thrust_, steered_thrust_ / pull, -1);
    }
    force = Select(HasThrust(), force + Select(speed > 0, velocity * per_speed, from_rest), force);
  }

  const FlightModel& model_;
  const Bundle& bundle_;
  Bodies up_;
  Bodies wind_;
  Bodies lift_;
  Bodies steady_;
  Four drag_;
  // Those that the bodies were last in. No height is in the first.
  struct Strata {
    Four bottom;
    Four top;
    Four density;
    Four slope;
  };
  mutable Strata strata_;
  bool lifts_;
  bool layered_;
  double steered_thrust_ = 0;
  double phase_end_ = kNever;
};

}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
