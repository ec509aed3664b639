// Between a volley's columns and blocks of its rows, with a row in each lane of a Pack.

#if defined(DEADEYE_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DEADEYE_BLOCKS_INL_H
#undef DEADEYE_BLOCKS_INL_H
#else
#define DEADEYE_BLOCKS_INL_H
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "core/src/math/pack-inl.h"
#include "core/src/math/validator.h"
#include "core/src/solve/kernel/volley_kernel.h"

HWY_BEFORE_NAMESPACE();
namespace deadeye::HWY_NAMESPACE {

// No lane's answer depends on another lane.
template <class Real>
struct Rows {
  Vectors<Real> position;  // From the shooter.
  Vectors<Real> velocity;
  Vectors<Real> acceleration;
  Real speed;
  typename Real::Mask valid;
};

// In lanes that are neither a hit nor out of reach, the row is undecided.
template <class Real>
struct Answers {
  Real time;
  Vectors<Real> launch;
  typename Real::Mask hit;
  typename Real::Mask out_of_reach;
};

// Reads an input column a block at a time. A column of one row, or none, serves every row; the last
// block is padded with copies of its last row.
template <size_t kBlock, size_t kWidth>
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

template <class Real>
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

  // Without a column of accelerations it leaves those of `rows`, which must be zero.
  HWY_INLINE void Read(size_t row, Rows<Real>& rows) const {
    Vectors<Real> shooter;
    Vectors<Real> target;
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
  Blocks<Real::kLanes, 3> shooters_;
  Blocks<Real::kLanes, 3> targets_;
  Blocks<Real::kLanes, 3> velocities_;
  Blocks<Real::kLanes, 3> accelerations_;
  Blocks<Real::kLanes, 1> speeds_;
  double top_speed_;
  bool accelerates_;
  bool planar_;
};

template <class Real>
HWY_INLINE void WriteBlock(const Answers<Real>& answers, Outcome* outcomes,
                           double* launch_velocities, double* flight_times) {
  const auto& [time, launch, hit, out_of_reach] = answers;
  OrZero(hit, time).Store(flight_times);
  StoreVectors(Vectors<Real>{OrZero(hit, launch.x), OrZero(hit, launch.y), OrZero(hit, launch.z)},
               launch_velocities);
  StoreBytes(OrZero(hit, Real::All(static_cast<int>(Outcome::kHit))) +
                 OrZero(out_of_reach, Real::All(static_cast<int>(Outcome::kOutOfReach))),
             reinterpret_cast<uint8_t*>(outcomes));
}

template <class Real>
HWY_INLINE void Write(const Answers<Real>& answers, size_t row, const KernelOutput& output) {
  constexpr size_t kBlock = Real::kLanes;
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

}  // namespace deadeye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
