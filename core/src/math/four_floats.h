// Four floats in one SIMD vector. Compilers do not reliably make vector code of loops over four,
// and Highway has no SSE2 target, which is all that code outside its dispatch may assume.
#pragma once

#include <array>
#include <functional>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace deadeye {

// Of a NaN and a number, Min and Max give the second. AtMost gives a bit for each lane.
#if defined(__SSE2__) || defined(_M_X64)

// NOLINTBEGIN(portability-simd-intrinsics)
class FourFloats {
 public:
  FourFloats() = default;
  explicit FourFloats(float all) : lanes_(_mm_set1_ps(all)) {}
  explicit FourFloats(const std::array<float, 4>& each) : lanes_(_mm_loadu_ps(each.data())) {}

  std::array<float, 4> lanes() const {
    std::array<float, 4> each;
    _mm_storeu_ps(each.data(), lanes_);
    return each;
  }

  friend FourFloats operator+(FourFloats a, FourFloats b) {
    return Of(_mm_add_ps(a.lanes_, b.lanes_));
  }
  friend FourFloats operator-(FourFloats a, FourFloats b) {
    return Of(_mm_sub_ps(a.lanes_, b.lanes_));
  }
  friend FourFloats operator*(FourFloats a, FourFloats b) {
    return Of(_mm_mul_ps(a.lanes_, b.lanes_));
  }
  friend FourFloats Min(FourFloats a, FourFloats b) { return Of(_mm_min_ps(a.lanes_, b.lanes_)); }
  friend FourFloats Max(FourFloats a, FourFloats b) { return Of(_mm_max_ps(a.lanes_, b.lanes_)); }
  friend unsigned AtMost(FourFloats a, FourFloats b) {
    return _mm_movemask_ps(_mm_cmple_ps(a.lanes_, b.lanes_));
  }

 private:
  static FourFloats Of(__m128 lanes) {
    FourFloats four;
    four.lanes_ = lanes;
    return four;
  }

  __m128 lanes_;
};
// NOLINTEND(portability-simd-intrinsics)

#else

class FourFloats {
 public:
  FourFloats() = default;
  explicit FourFloats(float all) : lanes_{all, all, all, all} {}
  explicit FourFloats(const std::array<float, 4>& each) : lanes_(each) {}

  std::array<float, 4> lanes() const { return lanes_; }

  friend FourFloats operator+(FourFloats a, FourFloats b) { return a.Each(std::plus(), b); }
  friend FourFloats operator-(FourFloats a, FourFloats b) { return a.Each(std::minus(), b); }
  friend FourFloats operator*(FourFloats a, FourFloats b) { return a.Each(std::multiplies(), b); }
  friend FourFloats Min(FourFloats a, FourFloats b) {
    return a.Each([](float x, float y) { return x < y ? x : y; }, b);
  }
  friend FourFloats Max(FourFloats a, FourFloats b) {
    return a.Each([](float x, float y) { return x > y ? x : y; }, b);
  }
  friend unsigned AtMost(FourFloats a, FourFloats b) {
    unsigned bits = 0;
    for (int i = 0; i < 4; ++i) bits |= static_cast<unsigned>(a.lanes_[i] <= b.lanes_[i]) << i;
    return bits;
  }

 private:
  template <typename Operation>
  FourFloats Each(Operation operation, FourFloats other) const {
    for (int i = 0; i < 4; ++i) other.lanes_[i] = operation(lanes_[i], other.lanes_[i]);
    return other;
  }

  std::array<float, 4> lanes_;
};

#endif

}  // namespace deadeye
