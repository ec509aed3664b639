// With B = (acceleration - gravity) / 2, a hit at time t takes the launch velocity
//   u(t) = P / t + V + B t.
// |u| turns at most three times, so each stretch between turns holds at most one flight time.
// Working on u, never on the quartic's coefficients, keeps every error to a rounding of the inputs.
#include "core/src/solve/kernel/bracketing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace deadeye {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kShortestTime = std::numeric_limits<double>::min();
constexpr double kLongestTime = 1e300;

struct Tangent {
  double value;
  double slope;  // Against log t.
};

// The root of `f` between two times where its signs differ: Newton, kept in the bracket.
template <typename Function>
double RootBetween(const Function& f, double low, double high, bool negative_at_low) {
  double time = std::sqrt(low) * std::sqrt(high);
  double last_step = high - low;
  while (low < time && time < high) {
    const auto [value, slope] = f(time);
    ((value < 0) == negative_at_low ? low : high) = time;
    const double step = time * (value / slope);
    if (value == 0 || std::abs(step) <= kEpsilon * time) break;
    if (high > 4 * low) {
      time = std::sqrt(low) * std::sqrt(high);
    } else if (low < time - step && time - step < high && std::abs(step) < last_step / 2) {
      time -= step;
      last_step = std::abs(step);
    } else {
      last_step = (high - low) / 2;
      time = low + last_step;
    }
  }
  return time;
}

void Append(FlightTimes& list, double time) { list.times[list.count++] = time; }

// The roots of `f` from `first` to `last`, given that `knots` keep them apart.
template <typename Function>
FlightTimes RootsAmong(const Function& f, double first, FlightTimes knots, double last) {
  Append(knots, last);
  FlightTimes roots;
  double low = first;
  bool negative = f(low).value < 0;
  for (const double high : knots) {
    if ((f(high).value < 0) != negative) {
      Append(roots, RootBetween(f, low, high, negative));
      negative = !negative;
    }
    low = high;
  }
  return roots;
}

// v.v - speed^2, with the rounding of each product and sum carried along.
double SquareExcess(Vec3 v, double speed) {
  double sum = -speed * speed;
  double error = std::fma(-speed, speed, -sum);
  for (const double part : {v.x, v.y, v.z}) {
    // An fma, so that the compiler cannot fuse the product into the sum below.
    const double square = std::fma(part, part, 0);
    const double next = sum + square;
    const double added = next - sum;
    error += (sum - (next - added)) + (square - added) + std::fma(part, part, -square);
    sum = next;
  }
  return sum + error;
}

// u(t), in a unit of length that brings the greatest speed in play near 1.
class NeededVelocity {
 public:
  NeededVelocity(const Chase& chase, Vec3 bend, double scale)
      : position_(chase.position * scale),
        velocity_(chase.velocity * scale),
        bend_(bend * scale),
        distance_(Norm(chase.position) * scale),
        pull_(Norm(bend) * scale),
        speed_(chase.speed * scale),
        square_excess_(SquareExcess(velocity_, speed_)),
        along_position_(Dot(velocity_, UnitOr(chase.position, {}))),
        along_bend_(Dot(velocity_, UnitOr(bend, {}))) {}

  // The turns of |u| are the roots of |B|^2 t^4 + V.B t^3 - V.P t - |P|^2. There is one unless V.B
  // and V.P are negative; then the roots of its derivative, which lie on either side of
  // t = -V.B / 2|B|^2, keep them apart.
  FlightTimes Turns(double first, double last) const {
    FlightTimes knots;
    if (along_bend_ < 0 && along_position_ < 0) {
      const double middle = -along_bend_ / (2 * pull_);
      if (first < middle && middle < last) Append(knots, middle);
      knots = RootsAmong([this](double t) { return TurnDerivative(t); }, first, knots, last);
    }
    return RootsAmong([this](double t) { return Turn(t); }, first, knots, last);
  }

  // |u| - speed.
  Tangent Excess(double time) const {
    const Vec3 lead = position_ / time + bend_ * time;
    const Vec3 needed = lead + velocity_;
    const double length = Norm(needed);
    const double slope = Dot(needed, bend_ * time - position_ / time) / length;
    if (Varying(time) >= speed_) return {length - speed_, slope};
    // u is nearly V, and a target about as fast as the shot would cancel the rest away.
    return {(Dot(lead, needed + velocity_) + square_excess_) / (length + speed_), slope};
  }

  // An excess this small at a turn is a tangent. The second bound keeps a long, shallow dip, whose
  // ends are far apart, from passing for one.
  double Noise(double time) const {
    return std::min(4 * kEpsilon * (Varying(time) + Norm(velocity_) + speed_),
                    1e-9 * Varying(time));
  }

 private:
  double Varying(double time) const { return distance_ / time + pull_ * time; }

  // u . du/dt, times a positive factor that keeps it from underflowing.
  Tangent Turn(double time) const {
    const Vec3 lead = position_ / time + bend_ * time;
    const Vec3 change = bend_ * time - position_ / time;
    const Vec3 needed = lead + velocity_;
    const Vec3 heading = change / Varying(time);
    return {Dot(needed, heading), Dot(change, heading) + Dot(needed, lead / Varying(time))};
  }

  // The derivative of the turns' polynomial, over t.
  Tangent TurnDerivative(double time) const {
    const double x = distance_ / time;
    const double y = pull_ * time;
    return {y * (4 * y + 3 * along_bend_) - along_position_ * x,
            y * (8 * y + 3 * along_bend_) + along_position_ * x};
  }

  Vec3 position_;
  Vec3 velocity_;
  Vec3 bend_;
  double distance_;
  double pull_;
  double speed_;
  double square_excess_;
  double along_position_;
  double along_bend_;
};

}  // namespace

FlightTimes BracketedFlightTimes(const Chase& chase) {
  const Vec3 bend = (chase.acceleration - chase.gravity) / 2;
  const double distance = Norm(chase.position);
  const double pull = Norm(bend);
  // At a root, |P| / t and |B| t differ by at most |V| + speed, so both are well below this.
  const double top_speed =
      2 * (Norm(chase.velocity) + chase.speed + std::sqrt(distance) * std::sqrt(pull));
  const double first = std::max(distance / top_speed, kShortestTime);
  // With nothing to bend the chase, a root later than this is lost in the rounding of V.
  const double last = std::min(pull > 0 ? top_speed / pull : first * 1e100, kLongestTime);
  if (!(first < last)) return {};

  const NeededVelocity needed(chase, bend, std::ldexp(1, std::min(-std::ilogb(top_speed), 1000)));
  const auto excess = [&needed](double time) { return needed.Excess(time); };
  FlightTimes knots = needed.Turns(first, last);
  Append(knots, last);

  FlightTimes roots;
  double low = first;
  bool negative = excess(low).value < 0;
  bool touching = false;
  for (const double high : knots) {
    const double value = excess(high).value;
    const bool touches = high < last && std::abs(value) < needed.Noise(high);
    if (touches && !touching) Append(roots, high);
    if (!touches && !touching && (value < 0) != negative) {
      Append(roots, RootBetween(excess, low, high, negative));
    }
    low = high;
    negative = value < 0;
    touching = touches;
  }
  return roots;
}

}  // namespace deadeye
