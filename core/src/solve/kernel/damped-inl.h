// Flight times under linear drag k, and under an engine's ticks by way of their SmoothLaw.
//
// A hit at time t takes the launch velocity u(t) = (P + V t + C t^2/2 - B(t) G) / A(t). A rule of
// signs shows that |u| = s has at most two roots. Any root where |u| falls is then the first, any
// where it rises is the last, and a minimum above s means that there is none.

#if defined(DEADEYE_DAMPED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DEADEYE_DAMPED_INL_H
#undef DEADEYE_DAMPED_INL_H
#else
#define DEADEYE_DAMPED_INL_H
#endif

#include <numbers>

#include "core/src/math/pack-inl.h"
#include "core/src/solve/kernel/smooth_law.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {

template <class Real>
struct DragTerms {
  Real reach;  // A, which is also dB/dt.
  Real drop;   // B.
  Real keep;   // dA/dt = exp(-k t).
};

template <class Real>
HWY_INLINE DragTerms<Real> DragTermsAt(const SmoothLaw& law, const Real& time) {
  if (law.drag == 0) return {time, 0.5 * time * time, Real::All(1)};
  // k t = halvings log(2) + x. Past 100, exp(-k t) no longer counts.
  const Real decay = Min(law.drag * time, 100);
  const Real halvings = Floor(decay * std::numbers::log2e + 0.5);
  const Real x = decay - halvings * std::numbers::ln2;
  const Real x2 = x * x;
  const Real x4 = x2 * x2;
  const auto& c = kDropSeries;
  const Real series = ((c[0] + c[1] * x) + (c[2] + c[3] * x) * x2) +
                      ((c[4] + c[5] * x) + (c[6] + c[7] * x) * x2) * x4 +
                      ((c[8] + c[9] * x) + (c[10] + c[11] * x) * x2) * (x4 * x4);
  const Real keep = PowerOfHalf(halvings) * ((1 - x) + x2 * series);
  const auto early = Equal(halvings, 0);
  const Real reach = Select(early, time - time * x * series, (1 - keep) * law.inverse_drag);
  return {reach, Select(early, time * time * series, (time - reach) * law.inverse_drag), keep};
}

// One root, or the proof that there is none.
template <class Real>
struct DampedRoot {
  Real time;
  Vectors<Real> launch;  // u, which is speed_scale times the launch velocity.
  typename Real::Mask found;
  typename Real::Mask absent;  // Where neither holds, nothing is claimed.
};

template <class Real>
class DampedChase {
 public:
  using Mask = typename Real::Mask;

  HWY_INLINE DampedChase(const SmoothLaw& law, const Vectors<Real>& position,
                         const Vectors<Real>& velocity, const Vectors<Real>& acceleration,
                         const Vec3& gravity, const Real& speed)
      : law_(law),
        position_(position),
        velocity_(velocity - Vectors<Real>::All(gravity * law.lead)),
        acceleration_(acceleration),
        gravity_(Vectors<Real>::All(gravity * law.gravity_scale)),
        speed_(speed * law.speed_scale),
        kink_(law.time_step *
              (Norm(gravity) * Abs(Real::All(law.gravity_scale)) + law.drag * speed_)) {
    // Descartes' rule, as Budan and Fourier extend it: take f = A^2 (|u|^2 - s^2) through
    // d/dt + 2k, then three times d/dt + k, then d/dt until it is constant. By Rolle's theorem, f
    // has no more positive roots than those functions have changes of sign at t = 0. Here are
    // their halves at 0, less the terms in s, with R = C - G.
    const double k = law.drag;
    const Vectors<Real>& p = position_;
    const Vectors<Real>& v = velocity_;
    const Vectors<Real>& c = acceleration_;
    const Vectors<Real> r = c - gravity_;
    const Real pp = Dot(p, p), pv = Dot(p, v), pr = Dot(p, r), pc = Dot(p, c), vv = Dot(v, v);
    const Real vr = Dot(v, r), vc = Dot(v, c), rr = Dot(r, r), rc = Dot(r, c), cc = Dot(c, c);
    signs_[0] = pv + k * pp;
    signs_[1] = pr + vv + k * (3 * pv + k * pp);
    signs_[2] = 3 * vr + k * (pc + 3 * pr + 4 * vv + k * (5 * pv + k * pp));
    signs_[3] =
        3 * rr + k * (4 * vc + 11 * vr + k * (4 * pc + 5 * pr + 9 * vv + k * (7 * pv + k * pp)));
    signs_[4] = k * (10 * rc + 5 * rr +
                     k * (15 * vc + 12 * vr + k * (5 * pc + 2 * pr + 7 * vv + 2 * k * pv)));
    signs_[5] = k * (10 * cc + 15 * rc + 2 * rr + k * (17 * vc + 4 * vr + 2 * k * (pc + vv)));
    signs_[6] = k * (5 * cc + 2 * rc + 2 * k * vc);
    signs_[7] = k * cc;

    // Rough times for the two roots: straight there, and when the shot falls back or is outrun.
    const Real ss = speed_ * speed_;
    early_guess_ = Sqrt(pp / ss);
    late_guess_ = Sqrt(4 * ss / (rr + 4 * k * k * vv + k * speed_ * Sqrt(cc)));
    in_range_ = (pp > 1e-100) & (ss > 1e-24) & (ss > 1e-5 * vv);
  }

  // Where the rule of signs leaves room for a second root.
  HWY_INLINE Mask MayHaveTwoRoots() const { return CountSigns(speed_).rises; }

  // The first root, or in the lanes marked `last` the second. Only `wanted` lanes are solved.
  HWY_INLINE DampedRoot<Real> Solve(const Mask& wanted, const Mask& last) const {
    const SignChanges signs = CountSigns(speed_);
    const Mask none = wanted & in_range_ & ~signs.falls;
    const Mask second = last & signs.rises;
    const Search search = Find(wanted & in_range_ & signs.falls, second);
    DampedRoot<Real> root = search.root;
    root.found = root.found & ~signs.falls_again;
    // A minimum is the only one if the speed that would just reach it has no other root.
    if (Any(root.absent)) root.absent = root.absent & ~CountSigns(search.least_speed).falls_again;
    root.absent = root.absent | none;
    if (law_.ticks()) MoveToChord(root, second);
    return root;
  }

 private:
  // Of the signs, which start positive: no fall means no root, a fall alone one, a fall and a rise
  // none or two.
  struct SignChanges {
    Mask falls;
    Mask rises;
    Mask falls_again;
  };

  struct Search {
    DampedRoot<Real> root;
    Real least_speed;  // |u| at the minimum, where the root is absent.
  };

  // The worst case over every speed that a tick's chord can add to `speed` or take from it.
  HWY_INLINE SignChanges CountSigns(const Real& speed) const {
    const double k = law_.drag;
    const Real most = (speed + kink_) * (speed + kink_);
    const Real least = Max(speed - kink_, 0) * Max(speed - kink_, 0);
    const Real second = signs_[1] - most;
    const Real third = signs_[2] - k * most;
    const Real fourth = signs_[3] - k * k * most;
    const Mask never = speed < 0;
    SignChanges changes{signs_[0] < 0, never, never};
    Note(signs_[1] > least, second < 0, changes);
    Note(signs_[2] > k * least, third < 0, changes);
    Note(signs_[3] > k * k * least, fourth < 0, changes);
    Mask falls_late = never;
    for (int i = 4; i < 8; ++i) {
      Note(signs_[i] > 0, signs_[i] < 0, changes);
      falls_late = falls_late | (signs_[i] < 0);
    }
    // A fast target often makes the third sign negative, but too slightly to give the second
    // function a root: that is at least exp(-k t) (second + third t + fourth t^2 / 2).
    const Mask convex = (second > 0) & (third * third < 2 * second * fourth) & ~falls_late;
    changes.falls_again = changes.falls_again & ~convex;
    return changes;
  }

  static HWY_INLINE void Note(const Mask& positive, const Mask& negative, SignChanges& changes) {
    changes.falls_again = changes.falls_again | (changes.rises & negative);
    changes.rises = changes.rises | (changes.falls & positive);
    changes.falls = changes.falls | negative;
  }

  HWY_INLINE Vectors<Real> Offset(const Real& time, const Real& drop) const {
    return position_ + velocity_ * time + acceleration_ * (0.5 * time * time) - gravity_ * drop;
  }

  // Each step fits |u| at the time y t by  base + rise y + fall / y,  which has its value, slope
  // and curve at y = 1 and its shape at both ends, and goes to the fit's root or else its minimum.
  HWY_INLINE Search Find(Mask active, const Mask& last) const {
    constexpr int kMaxSteps = 12;
    // The fit is off by the cube of the step. With ticks, it need only tell which tick it is.
    const double last_step = law_.ticks() ? 5e-3 : 2e-5;
    const Mask never = active & ~active;
    Search search{{.found = never, .absent = never}, speed_};
    DampedRoot<Real>& root = search.root;
    root.time = Select(last, late_guess_, Min(early_guess_, 0.5 * late_guess_));
    for (int i = 0; i < kMaxSteps && Any(active); ++i) {
      const Real t = root.time;
      const auto [reach, drop, keep] = DragTermsAt(law_, t);
      const Real inverse_reach = 1 / reach;
      const Real rate = t * inverse_reach;
      // u, t u' and t^2 u''.
      const Vectors<Real> u = Offset(t, drop) * inverse_reach;
      const Vectors<Real> u1 = (velocity_ + acceleration_ * t - gravity_ * reach - u * keep) * rate;
      const Vectors<Real> u2 =
          ((acceleration_ + (u * law_.drag - gravity_) * keep) * t - u1 * (2 * keep)) * rate;
      const Real needed = Sqrt(Dot(u, u));
      const Real inverse = 1 / needed;
      const Real slope = Dot(u, u1) * inverse;
      const Real fall = 0.5 * (Dot(u1, u1) + Dot(u, u2) - slope * slope) * inverse;
      const Real rise = slope + fall;
      const Real excess = needed - speed_;

      const Real middle = rise + fall - excess;
      const Real discriminant = slope * slope - excess * (2 * (rise + fall) - excess);
      const Mask has_minimum = (rise > 0) & (fall > 0);
      const Mask crosses = (discriminant > 0) & ((middle > 0) | ~has_minimum);
      const Real steepness = Sqrt(Abs(Select(crosses, discriminant, 4 * rise * fall)));
      const Real wide = steepness + OrZero(crosses, Abs(middle));
      // Of the two forms of the wanted root, the one that does not cancel.
      const Mask flipped = crosses & (middle < 0);
      const Mask by_rise = (last & ~flipped) | (flipped & ~last);
      const Real signed_wide = Select(flipped, -wide, wide);
      const Real y =
          Select(by_rise, signed_wide, 2 * fall) / Select(by_rise, 2 * rise, signed_wide);

      const Real step = y - 1;
      // Where u swings past zero, the fit holds only while u itself changes little.
      const Real stride = step * step * Max(0.5 * Dot(u1, u1) * inverse * inverse, 1);
      const Mask converged = active & crosses & (stride < last_step * last_step);
      const Mask bottomed = active & ~crosses & has_minimum & (stride < 0.05 * 0.05);
      if (Any(converged | bottomed)) {
        // Near a tangent, rounding or the corners between ticks could add roots or remove them.
        const Real curve = Abs(rise + fall);
        const Real least_steepness = 1e-5 * (curve + speed_) + 3 * kink_ * keep * rate;
        root.found = root.found | (converged & (steepness > least_steepness));
        const Real sag = Min(kink_, kink_ * law_.time_step * inverse_reach);
        const Real clearance =
            0.5 * Select(curve > 2 * kink_, sag, kink_) + 1e-9 * (curve + speed_);
        const Mask clear = bottomed & (excess > 4 * (curve - steepness) + clearance);
        root.absent = root.absent | clear;
        search.least_speed = Select(clear, needed, search.least_speed);
        if (!law_.ticks()) {
          root.launch = Select(converged, u + (u1 + u2 * (0.5 * step)) * step, root.launch);
        }
        active = active & ~clear;
      }
      // Where the fit leads nowhere, go downhill, or outward from within the reach.
      const Mask later = ((excess > 0) & (slope < 0)) | ((excess <= 0) & last);
      const Real fallback = Select(later, Real::All(2.5), 1.0 / 3);
      const Mask leads = (y > 0) & (crosses | has_minimum);
      root.time = Select(active, t * Select(leads, Min(Max(y, 0.1), 10), fallback), t);
      active = active & ~converged;
    }
    return search;
  }

  // The smooth flight meets the engine's at every tick, so both roots lie in the same tick. There
  // A and B are linear in time.
  HWY_INLINE void MoveToChord(DampedRoot<Real>& root, const Mask& last) const {
    if (!Any(root.found)) return;
    const Real start = Floor(root.time * law_.tick_rate) * law_.time_step;
    const auto [reach, drop, keep] = DragTermsAt(law_, start);
    const Real reach_rate = keep * (law_.tick_reach * law_.tick_rate);
    const Real drop_rate = (law_.tick_drop + reach * law_.tick_reach) * law_.tick_rate;

    // |offset + drift x + C x^2/2|^2 = (radius + growth x)^2 at a time x past the smooth root.
    const Real into = root.time - start;
    const Vectors<Real> offset = Offset(root.time, drop + drop_rate * into);
    const Vectors<Real> drift = velocity_ + acceleration_ * root.time - gravity_ * drop_rate;
    const Real radius = speed_ * (reach + reach_rate * into);
    const Real growth = speed_ * reach_rate;
    const Real c0 = Dot(offset, offset) - radius * radius;
    const Real c1 = Dot(offset, drift) - radius * growth;  // Half of it.
    const Real c2 = Dot(drift, drift) + Dot(offset, acceleration_) - growth * growth;
    const Real c3 = Dot(drift, acceleration_);
    const Real steepness = Sqrt(c1 * c1 - c0 * c2);
    const Real slope = Select(last, steepness, -steepness);
    Real x = -c0 / (c1 + slope);
    x = x - 0.5 * (c3 + 0.25 * Dot(acceleration_, acceleration_) * x) * x * x * x / slope;

    const Real time = root.time + x;
    const Real inverse_reach = 1 / (reach + reach_rate * (into + x));
    root.launch = (offset + (drift + acceleration_ * (0.5 * x)) * x) * inverse_reach;
    const Real ss = speed_ * speed_;
    const Real overshoot = Abs(into + x - 0.5 * law_.time_step) - 0.5 * law_.time_step;
    root.found = root.found & (Abs(Dot(root.launch, root.launch) - ss) < 1e-12 * ss) &
                 (overshoot < 1e-12 * time);
    root.time = time;
  }

  const SmoothLaw& law_;
  Vectors<Real> position_;
  Vectors<Real> velocity_;
  Vectors<Real> acceleration_;
  Vectors<Real> gravity_;
  Real speed_;
  Real kink_;  // The most that the shot's velocity changes in one tick; 0 without ticks.
  Real signs_[8];
  Real early_guess_;
  Real late_guess_;
  Mask in_range_;
};

}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
