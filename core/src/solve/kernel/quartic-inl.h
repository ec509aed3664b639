// Flight times in a vacuum, by splitting the quartic into two quadratics.
//
// With B = (acceleration - gravity) / 2, they are the positive roots of
//   |P + V t + B t^2|^2 - s^2 t^2 = g^2 t^4 + 2 beta g t^3 + (2q - m) t^2 + 2 delta p t + p^2,
// where g = |B|, p = |P|, q = g p, beta = V.B / g, delta = V.P / p, m = s^2 - V.V + 2 (q - P.B).
// It is never made monic, so a tiny g or p costs no accuracy. It equals
//   (g t^2 + (beta - w) t + p k) (g t^2 + (beta + w) t + p / k)
// for any z >= 0 that solves the resolvent
//   2q z^3 + (m + 4q) z^2 + 2 (m + beta delta) z - (beta - delta)^2 = 0,
// with w^2 = m + beta^2 + 2q z and k + 1/k = 2 (1 + z).

#if defined(DEADEYE_QUARTIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DEADEYE_QUARTIC_INL_H
#undef DEADEYE_QUARTIC_INL_H
#else
#define DEADEYE_QUARTIC_INL_H
#endif

#include "core/src/math/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {

// Halley's method triples the digits, so after a step this small none is left to gain.
inline constexpr double kLastHalleyStep = 1e-5;

// Squares of lengths and speeds within these neither underflow nor overflow in what follows.
inline constexpr double kLeastLengthSquare = 1e-120;
inline constexpr double kLeastSpeedSquare = 1e-24;
inline constexpr double kGreatestSpeedSquare = 1e30;

// B and what depends on it alone, which a volley of unaccelerated targets works out once.
template <class Real>
struct Bend {
  static HWY_INLINE Bend Of(const Vectors<Real>& b) {
    const Real square = Dot(b, b);
    const Real length = Sqrt(square);
    const auto bends = square > kLeastLengthSquare;
    return {b, length, OrZero(bends, 1 / square) * length,
            bends | Equal(Abs(b.x) + Abs(b.y) + Abs(b.z), 0)};
  }

  Vectors<Real> vector;
  Real length;
  Real inverse_length;  // 0 for no bend.
  typename Real::Mask in_range;
};

template <class Real>
struct Quartic {
  static HWY_INLINE Quartic Of(const Vectors<Real>& position, const Vectors<Real>& velocity,
                               const Bend<Real>& bend, const Real& speed) {
    const Real pp = Dot(position, position);
    const Real vv = Dot(velocity, velocity);
    const Real ss = speed * speed;
    const Real p = Sqrt(pp);
    const Real q = bend.length * p;
    const Real scale = ss + vv + q;
    // A shot far slower than the rest of the scene is lost in the rounding of the coefficients.
    const auto in_range = bend.in_range & (pp > kLeastLengthSquare) &
                          (scale < kGreatestSpeedSquare) & (ss > 1e-5 * scale + kLeastSpeedSquare);
    return {.g = bend.length,
            .p = p,
            .q = q,
            .beta = Dot(velocity, bend.vector) * bend.inverse_length,
            .delta = Dot(velocity, position) * (1 / pp) * p,
            .m = (ss - vv - 2 * Dot(position, bend.vector)) + 2 * q,
            .speed_square = ss,
            .scale = scale,
            .in_range = in_range};
  }

  Real g;
  Real p;
  Real q;
  Real beta;
  Real delta;
  Real m;
  Real speed_square;
  Real scale;  // The size of the terms of m.
  typename Real::Mask in_range;
};

// A factor a t^2 + b t + c, with a >= 0 and c > 0.
template <class Real>
struct Factor {
  // It is unsure within `margin` of a double root.
  static HWY_INLINE Factor Of(const Real& a, const Real& b, const Real& c, double margin) {
    const Real discriminant = b * b - 4 * a * c;
    return {a, c, 0.5 * (Sqrt(Abs(discriminant)) - b), (b < 0) & (discriminant > 0),
            (0 <= b) | (Abs(discriminant) > margin * b * b)};
  }

  // Its positive roots, or kNever.
  HWY_INLINE Real FirstRoot() const { return Select(has_roots, c / half_sum, kNever); }
  HWY_INLINE Real SecondRoot() const { return Select(has_roots, half_sum / a, kNever); }

  Real a;
  Real c;
  Real half_sum;  // Of -b and the root of the discriminant.
  typename Real::Mask has_roots;
  typename Real::Mask sure;  // Elsewhere, the roots mean nothing.
};

// What Halley's method takes from x, toward a root of a x^3 + b x^2 + c x - d.
template <class Real>
HWY_INLINE Real HalleyStep(const Real& a, const Real& b, const Real& c, const Real& d,
                           const Real& x) {
  const Real square = x * x;
  const Real value = (a * x + b) * square + (c * x - d);
  const Real slope = 3 * a * square + (2 * b * x + c);
  const Real half_curve = 3 * a * x + b;
  return value * slope / (slope * slope - value * half_curve);
}

// The usual case is m > 0, which holds whenever the target is slower than the shot. Then z is
// unique, and only the first factor can have positive roots. It takes the three steps below.
template <class Real>
struct Resolvent {
  static HWY_INLINE Resolvent Of(const Quartic<Real>& quartic) {
    const auto& [g, p, q, beta, delta, m, speed_square, scale, in_range] = quartic;
    const Real quadratic = m + 4 * q;
    const Real half_linear = m + beta * delta;
    const Real constant = (beta - delta) * (beta - delta);
    return {quadratic, half_linear, constant, 1 / quadratic,
            Sqrt(half_linear * half_linear + quadratic * constant)};
  }

  Real quadratic;
  Real half_linear;
  Real constant;  // Negated.
  Real inverse_quadratic;
  Real radical;  // Of the quadratic formula, without the cubic term.
};

template <class Real>
struct Split {
  // Starts without the cubic term, and steps by the series of the resolvent's inverse.
  static HWY_INLINE Split Of(const Quartic<Real>& quartic, const Resolvent<Real>& resolvent) {
    const auto& [g, p, q, beta, delta, m, speed_square, scale, in_range] = quartic;
    const auto& [quadratic, half_linear, constant, inverse_quadratic, radical] = resolvent;
    const Real cubic = 2 * q;
    const Real linear = 2 * half_linear;
    Real z = (radical - half_linear) * inverse_quadratic;
    const Real cubic_z = cubic * z;
    const Real inverse_slope = 1 / (3 * z * cubic_z + 2 * radical);
    const Real newton = ((cubic_z + quadratic) * (z * z) + (linear * z - constant)) * inverse_slope;
    const Real share = newton * inverse_slope;
    const Real curve = (3 * cubic_z + quadratic) * share;
    z = (z - newton) - newton * ((curve - cubic * newton * share) + 2 * curve * curve);

    // The next term is within the fourth power of this sum. Few targets are fast enough for more.
    auto sure = in_range & (m > 1e-3 * scale);
    const auto rough = sure & ~(Abs(newton + curve) < 3e-4);
    if (HWY_UNLIKELY(Any(rough))) {
      const Real nearer = z - HalleyStep(cubic, quadratic, linear, constant, z);
      const Real step = HalleyStep(cubic, quadratic, linear, constant, nearer);
      z = Select(rough, nearer - step, z);
      sure = sure & (~rough | (Abs(step) <= kLastHalleyStep * z));
    }
    return {z, Sqrt(m + beta * beta + cubic * z), sure};
  }

  Real z;
  Real w;
  typename Real::Mask sure;
};

template <class Real>
HWY_INLINE Factor<Real> FirstFactor(const Quartic<Real>& quartic, const Split<Real>& split) {
  const auto& [z, w, sure] = split;
  // k = 1 + z - tilt / w, kept as a fraction in whichever form does not cancel.
  const Real tilt = quartic.beta * z + (quartic.beta - quartic.delta);
  const Real wide = (1 + z) * w + Abs(tilt);
  const Real above = Select(tilt > 0, w, wide);
  const Real below = Select(tilt > 0, wide, w);
  auto factor =
      Factor<Real>::Of(quartic.g * below, (quartic.beta - w) * below, quartic.p * above, 1e-10);
  factor.sure = factor.sure & sure;
  return factor;
}

// The resolvent's root as y = 2q z, which stays finite without gravity:
//   y^3 + b y^2 + c y - d = 0.
// Of three positive roots it takes the one farthest from the others, which is well conditioned.
template <class Real>
HWY_INLINE Real IsolatedResolventRoot(const Quartic<Real>& quartic, typename Real::Mask active) {
  const auto& [g, p, q, beta, delta, m, speed_square, scale, in_range] = quartic;
  const Real b = m + 4 * q;
  const Real c = 4 * q * (m + beta * delta);
  const Real root_d = 2 * q * (beta - delta);
  const Real d = root_d * root_d;

  // Seen from the inflection, or from 0 if that is later, it is x^3 + slope x = |value|.
  const Real base = Max(b * (-1.0 / 3), 0);
  const Real value = ((base + b) * base + c) * base - d;
  const Real slope = c + b * base;
  const Real cube_root = RoughCubeRoot(Abs(value));
  const Real square = cube_root * cube_root;
  const Real sum = square + Abs(slope);
  const Real x = Select(slope < 0, Sqrt(sum), Abs(value) * sum / (slope * sum + square * square));
  Real y = Select(value > 0, base - x, base + x);
  // For b > 0, dropping the cubic term overshoots too, and may be nearer.
  const Real wide = Sqrt(c * c + 4 * Abs(b) * d) + Abs(c);
  const Real without_cube = Select(c > 0, 2 * d, wide) / Select(c > 0, wide, 2 * b);
  y = Select((b > 0) & (without_cube < y), without_cube, y);

  for (int i = 0; i < 6 && Any(active); ++i) {
    const Real step = OrZero(active, HalleyStep(Real::All(1), b, c, d, y));
    y = y - step;
    active = active & (Abs(step) > kLastHalleyStep * y);
  }
  return Max(y, 0);
}

template <class Real>
struct Factors {
  Factor<Real> early;
  Factor<Real> late;
  typename Real::Mask sure;
};

// Any target, given that root. With r = min(k, 1/k) and Q = q / r, the factors are
//   (Q t^2 / p + early t + p)  and  (g t^2 + late t + Q / g),
// and multiplying them back proves them right.
template <class Real>
HWY_INLINE Factors<Real> FactorsOfAnyTarget(const Quartic<Real>& quartic, const Real& y) {
  const auto& [g, p, q, beta, delta, m, speed_square, scale, in_range] = quartic;
  const Real big_q = 0.5 * (y + Sqrt(y * (y + 4 * q))) + q;
  const Real r = q / big_q;

  // The odd coefficients give late + r early = 2 beta and r late + early = 2 delta. As r nears 1
  // those become one equation, and w takes over.
  const Real w = Sqrt(Abs(m + beta * beta + y));
  const Real signed_w = Select(beta * y + 2 * q * (beta - delta) > 0, w, -w);
  const auto apart = r < 0.5;
  const Real inverse = 1 / Select(apart, 0.5 * (1 - r * r), r);
  const Real late = Select(apart, (beta - r * delta) * inverse, beta + signed_w);
  const Real early = Select(apart, delta - r * beta, beta - signed_w) * inverse;

  const Real cubic_error = late + r * early - 2 * beta;
  const Real linear_error = r * late + early - 2 * delta;
  const Real quadratic_error = big_q * (1 + r * r) + r * late * early + (m - 2 * q);
  const Real error = (cubic_error * cubic_error + linear_error * linear_error) * scale +
                     quadratic_error * quadratic_error;
  constexpr double kTolerance = 1e-13;  // On the launch speed, beside the greatest speed in play.
  // A tiny Q is equal speeds with next to no gravity, where m has too few good digits.
  const auto exact =
      (error <= kTolerance * kTolerance * speed_square * scale) & (big_q > 1e-5 * scale) & in_range;

  const auto early_factor = Factor<Real>::Of(big_q, early * p, p * p, 1e-7);
  const auto late_factor = Factor<Real>::Of(g * g, late * g, big_q, 1e-7);
  return {early_factor, late_factor, exact & early_factor.sure & late_factor.sure};
}

}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
