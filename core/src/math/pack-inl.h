// Several SIMD vectors that act as one number, so that each formula is written once for a single
// shot and for a volley. Like every -inl.h file, Highway includes it once per instruction set.

#if defined(DEADEYE_PACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DEADEYE_PACK_INL_H
#undef DEADEYE_PACK_INL_H
#else
#define DEADEYE_PACK_INL_H
#endif

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/src/math/constants.h"
#include "deadeye/core/math/vec3.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, size_t... I>
struct PackMask {
  hn::Mask<D> parts[sizeof...(I)];
};

// One vector of tag D for each of I = 0, 1, ... Their chains of divisions and square roots are
// independent, so the processor overlaps them.
template <class D, size_t... I>
struct Pack {
  using Mask = PackMask<D, I...>;
  static constexpr size_t kStride = hn::MaxLanes(D());
  static constexpr size_t kLanes = kStride * sizeof...(I);

  static HWY_INLINE Pack All(double value) { return {{(void(I), hn::Set(D(), value))...}}; }
  static HWY_INLINE Pack Load(const double* from) {
    return {{hn::LoadU(D(), from + I * kStride)...}};
  }
  HWY_INLINE void Store(double* to) const { (hn::StoreU(parts[I], D(), to + I * kStride), ...); }

  hn::Vec<D> parts[sizeof...(I)];
};

template <class D, size_t... I>
Pack<D, I...> PackFor(D, std::index_sequence<I...>);

// A pack of so many lanes, in as few vectors as the instruction set allows.
template <size_t kLanes, class D = hn::CappedTag<double, kLanes>>
using PackOf = decltype(PackFor(D(), std::make_index_sequence<kLanes / hn::MaxLanes(D())>()));

template <class D, size_t... I>
HWY_INLINE double First(const Pack<D, I...>& a) {
  return hn::GetLane(a.parts[0]);
}

// Defines `name` lane by lane, for two packs or a pack and a number.
// NOLINTBEGIN(bugprone-macro-parentheses)
#undef DEADEYE_LANEWISE
#define DEADEYE_LANEWISE(Result, name, op)                                          \
  template <class D, size_t... I>                                                   \
  HWY_INLINE Result<D, I...> name(const Pack<D, I...>& a, const Pack<D, I...>& b) { \
    return {{hn::op(a.parts[I], b.parts[I])...}};                                   \
  }                                                                                 \
  template <class D, size_t... I>                                                   \
  HWY_INLINE Result<D, I...> name(const Pack<D, I...>& a, double b) {               \
    return {{hn::op(a.parts[I], hn::Set(D(), b))...}};                              \
  }                                                                                 \
  template <class D, size_t... I>                                                   \
  HWY_INLINE Result<D, I...> name(double a, const Pack<D, I...>& b) {               \
    return {{hn::op(hn::Set(D(), a), b.parts[I])...}};                              \
  }

#undef DEADEYE_UNARY
#define DEADEYE_UNARY(Type, name, op)                     \
  template <class D, size_t... I>                         \
  HWY_INLINE Type<D, I...> name(const Type<D, I...>& a) { \
    return {{hn::op(a.parts[I])...}};                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEADEYE_LANEWISE(Pack, operator+, Add)
DEADEYE_LANEWISE(Pack, operator-, Sub)
DEADEYE_LANEWISE(Pack, operator*, Mul)
DEADEYE_LANEWISE(Pack, operator/, Div)
DEADEYE_LANEWISE(Pack, Min, Min)
DEADEYE_LANEWISE(Pack, Max, Max)
// Each is false for NaN.
DEADEYE_LANEWISE(PackMask, operator<, Lt)
DEADEYE_LANEWISE(PackMask, operator<=, Le)
DEADEYE_LANEWISE(PackMask, operator>, Gt)
DEADEYE_LANEWISE(PackMask, Equal, Eq)
DEADEYE_UNARY(Pack, operator-, Neg)
DEADEYE_UNARY(Pack, Abs, Abs)
DEADEYE_UNARY(Pack, Sqrt, Sqrt)
DEADEYE_UNARY(Pack, Floor, Floor)
DEADEYE_UNARY(PackMask, operator~, Not)

template <class D, size_t... I>
HWY_INLINE PackMask<D, I...> operator&(const PackMask<D, I...>& a, const PackMask<D, I...>& b) {
  return {{hn::And(a.parts[I], b.parts[I])...}};
}

template <class D, size_t... I>
HWY_INLINE PackMask<D, I...> operator|(const PackMask<D, I...>& a, const PackMask<D, I...>& b) {
  return {{hn::Or(a.parts[I], b.parts[I])...}};
}

template <class D, size_t... I>
HWY_INLINE bool Any(const PackMask<D, I...>& mask) {
  hn::Mask<D> any = mask.parts[0];
  ((any = I == 0 ? any : hn::Or(any, mask.parts[I])), ...);
  return !hn::AllFalse(D(), any);
}

template <class D, size_t... I>
HWY_INLINE Pack<D, I...> Select(const PackMask<D, I...>& mask, const Pack<D, I...>& yes,
                                const Pack<D, I...>& no) {
  return {{hn::IfThenElse(mask.parts[I], yes.parts[I], no.parts[I])...}};
}

template <class D, size_t... I>
HWY_INLINE Pack<D, I...> Select(const PackMask<D, I...>& mask, const Pack<D, I...>& yes,
                                double no) {
  return Select(mask, yes, Pack<D, I...>::All(no));
}

template <class D, size_t... I>
HWY_INLINE Pack<D, I...> OrZero(const PackMask<D, I...>& mask, const Pack<D, I...>& yes) {
  return {{hn::IfThenElseZero(mask.parts[I], yes.parts[I])...}};
}

// For whole numbers from 0 to 255.
template <class D, size_t... I>
HWY_INLINE void StoreBytes(const Pack<D, I...>& from, uint8_t* to) {
  const hn::Rebind<int32_t, D> words;
  const hn::Rebind<uint8_t, D> bytes;
  (hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(words, from.parts[I])), bytes,
              to + I * Pack<D, I...>::kStride),
   ...);
}

// 2^-n, for whole n from 0 to 1022. Adding 2^52 leaves a whole number in the lowest bits.
template <class D, size_t... I>
HWY_INLINE Pack<D, I...> PowerOfHalf(const Pack<D, I...>& n) {
  const Pack<D, I...> exponent = (0x1p52 + 1023) - n;
  const hn::RebindToUnsigned<D> bits;
  return {{hn::BitCast(D(), hn::ShiftLeft<52>(hn::BitCast(bits, exponent.parts[I])))...}};
}

// A third of a number's bits, with the exponent's bias restored, is its cube root to 4%.
template <class V>
HWY_INLINE V RoughCubeRoot(V x) {
  const hn::RebindToUnsigned<hn::DFromV<V>> bits;
  auto third = hn::ShiftRight<2>(hn::BitCast(bits, x));
  third = hn::Add(third, hn::ShiftRight<2>(third));
  third = hn::Add(third, hn::ShiftRight<4>(third));
  third = hn::Add(third, hn::ShiftRight<8>(third));
  third = hn::Add(third, hn::ShiftRight<16>(third));
  return hn::BitCast(hn::DFromV<V>(), hn::Add(third, hn::Set(bits, uint64_t{0x2A9F7893} << 32)));
}

template <class D, size_t... I>
HWY_INLINE Pack<D, I...> RoughCubeRoot(const Pack<D, I...>& x) {
  return {{RoughCubeRoot(x.parts[I])...}};
}

// A Vec3 in each lane.
template <class Real>
struct Vectors {
  static HWY_INLINE Vectors All(const Vec3& a) {
    return {Real::All(a.x), Real::All(a.y), Real::All(a.z)};
  }

  Real x;
  Real y;
  Real z;
};

template <class Real>
HWY_INLINE Vectors<Real> operator+(const Vectors<Real>& a, const Vectors<Real>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class Real>
HWY_INLINE Vectors<Real> operator-(const Vectors<Real>& a, const Vectors<Real>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class Real, class Factor>
HWY_INLINE Vectors<Real> operator*(const Vectors<Real>& a, const Factor& k) {
  return {a.x * k, a.y * k, a.z * k};
}

template <class Real>
HWY_INLINE Real Dot(const Vectors<Real>& a, const Vectors<Real>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class Real>
HWY_INLINE Vectors<Real> Cross(const Vectors<Real>& a, const Vectors<Real>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class Real>
HWY_INLINE Vectors<Real> Select(const typename Real::Mask& mask, const Vectors<Real>& yes,
                                const Vectors<Real>& no) {
  return {Select(mask, yes.x, no.x), Select(mask, yes.y, no.y), Select(mask, yes.z, no.z)};
}

// From and to x, y, z, x, y, z...
template <class D, size_t... I>
HWY_INLINE void LoadVectors(const double* from, Vectors<Pack<D, I...>>& to) {
  constexpr size_t kStride = 3 * Pack<D, I...>::kStride;
  (hn::LoadInterleaved3(D(), from + I * kStride, to.x.parts[I], to.y.parts[I], to.z.parts[I]), ...);
}

template <class D, size_t... I>
HWY_INLINE void StoreVectors(const Vectors<Pack<D, I...>>& from, double* to) {
  constexpr size_t kStride = 3 * Pack<D, I...>::kStride;
  (hn::StoreInterleaved3(from.x.parts[I], from.y.parts[I], from.z.parts[I], D(), to + I * kStride),
   ...);
}

}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
