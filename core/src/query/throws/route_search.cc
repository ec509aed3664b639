#include "core/src/query/throws/route_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/src/query/throws/aim_space.h"
#include "core/src/query/throws/sureness.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

// The fan grows by quarters from the first size to the last. Each route in hand makes it stop
// sooner, and with one it stops past so many contacts for each that is wanted.
constexpr int kFirstFan = 48;
constexpr int kLastFan = 1024;
constexpr int kFanPerWantedRoute = 32;
constexpr int kContactsPerWantedRoute = 80;
// It corrects this many throws of the first fan, and then one for every so many that are added.
constexpr int kFirstSeeds = 4;
constexpr int kAddedPerSeed = 6;
// Of the fan's spacing: a correction's first step. Of that: seeds this close together are one.
constexpr double kStepOfSpacing = 0.6;
constexpr double kSameSeed = 0.3;
// Of the target's distance. Correcting a throw that misses by more seldom gives a further route.
constexpr double kPromisingMiss = 0.3;
constexpr int kMostCorrections = 12;
// The whole search may take the work of this many shots.
constexpr int64_t kShotsOfWork = 4;
// Of the radius: a throw this near the centre is not corrected further.
constexpr double kCentred = 0.02;
// A throw that strays no more than this nearly always arrives.
constexpr double kSureStray = 0.1;
// Launch velocities that differ by these shares are one route, or two whatever they meet.
constexpr double kSameLaunch = 0.05;
constexpr double kOtherLaunch = 0.3;

struct Probe : Attempt {
  Vec3 aim;
};

double LaunchGap(const Shot& a, const Shot& b) {
  return Distance(a.direction * a.speed, b.direction * b.speed) / std::max(a.speed, b.speed);
}

bool IsSameRoute(const Attempt& a, const Attempt& b) {
  return LaunchGap(a.shot, b.shot) < (a.route == b.route ? kOtherLaunch : kSameLaunch);
}

// How the miss changes along each axis of the aim. Zero for an axis that is held.
using Slopes = std::array<Vec3, 3>;

// The shortest step that takes the most from `miss`, by slightly damped least squares.
Vec3 Correction(const Slopes& slopes, Vec3 miss) {
  const auto project = [&](Vec3 v) {
    return Vec3{Dot(slopes[0], v), Dot(slopes[1], v), Dot(slopes[2], v)};
  };
  Vec3 a = project(slopes[0]);
  Vec3 b = project(slopes[1]);
  Vec3 c = project(slopes[2]);
  const double damping = 1e-5 * (a.x + b.y + c.z);
  a.x += damping;
  b.y += damping;
  c.z += damping;
  const Vec3 goal = -project(miss);
  const Vec3 step = Vec3{Dot(goal, Cross(b, c)), Dot(goal, Cross(c, a)), Dot(goal, Cross(a, b))} /
                    Dot(a, Cross(b, c));
  return IsFinite(step) ? step : Vec3{};
}

class RouteSearch {
 public:
  explicit RouteSearch(const Thrower& thrower)
      : thrower_(thrower),
        budget_(thrower.problem().budget),
        space_(thrower),
        last_step_(budget_.spent() + kShotsOfWork * budget_.limits().steps_per_shot) {}

  Routes Run(int wanted) {
    for (const Vec3 aim : space_.Lobs()) AddToFan(aim);
    for (int thrown = 0, size = kFirstFan; size <= kLastFan && HasTime(); size += size / 4) {
      const int added = size - thrown;
      const bool is_first = thrown == 0;
      for (; thrown < size && HasTime(); ++thrown) {
        if (space_.dimensions() > 0 || thrown < 3) AddToFan(space_.Spread(thrown));
      }
      std::ranges::stable_sort(fan_, &Attempt::IsNearerThan);
      if (!is_first && arrivals_.empty()) ThrowAroundTheBest(size, added / 8);
      CorrectTheBest(is_first ? std::max(kFirstSeeds, wanted) : added / kAddedPerSeed, size,
                     wanted);
      if (HasEnough(wanted, size)) break;
    }
    Routes routes{.arrivals = {arrivals_.begin(), arrivals_.end()}, .could_aim = could_aim_};
    if (arrivals_.empty() && nearest_.flew()) routes.nearest = nearest_;
    return routes;
  }

 private:
  bool HasTime() const { return budget_.spent() < last_step_ && budget_.status().ok(); }

  bool HasEnough(int wanted, int size) const {
    const auto found = std::ssize(arrivals_);
    return found >= wanted || size * found >= int64_t{kFanPerWantedRoute} * wanted ||
           (found > 0 && contacts_ > int64_t{kContactsPerWantedRoute} * wanted);
  }

  Probe Try(Vec3 aim, Accuracy accuracy = Accuracy::kExact) {
    const std::optional<Shot> shot = space_.ShotAt(aim);
    could_aim_ = could_aim_ || shot;
    const Probe probe{shot ? thrower_.Follow(*shot, accuracy) : Attempt{}, aim};
    contacts_ += probe.contacts;
    return probe;
  }

  void AddToFan(Vec3 aim) {
    const Probe probe = Try(aim, Accuracy::kRough);
    if (probe.flew()) fan_.push_back(probe);
  }

  // Bounces cut the space into small pieces, and a better one often lies beside a good one.
  void ThrowAroundTheBest(int size, int count) {
    for (int round = 1; round <= 3 && !fan_.empty(); ++round) {
      const size_t parents = std::min<size_t>(fan_.size(), count);
      const double radius = space_.Spacing(size) / round;
      for (int i = 0; i < count && HasTime(); ++i) {
        AddToFan(space_.SpreadAround(fan_[i % parents].aim, radius, static_cast<int>(fan_.size())));
      }
      std::ranges::stable_sort(fan_, &Attempt::IsNearerThan);
    }
  }

  // Of those that are neither on a known route, nor beside one that was corrected.
  void CorrectTheBest(int count, int size, int wanted) {
    const double longest = kStepOfSpacing * space_.Spacing(size);
    const double promising = std::max(kPromisingMiss, longest) * thrower_.distance();
    for (const Probe& probe : fan_) {
      if (!arrivals_.empty() && probe.distance > promising) continue;
      const auto is_near = [&](const Shot& seed) {
        return LaunchGap(seed, probe.shot) < kSameSeed * longest;
      };
      const auto is_known = [&](const Attempt& found) { return IsSameRoute(found, probe); };
      if (std::ranges::any_of(seeds_, is_near) || std::ranges::any_of(arrivals_, is_known))
        continue;
      seeds_.push_back(probe.shot);
      Keep(Correct(Try(probe.aim), longest, /*holds_speed=*/false));
      if (--count == 0 || !HasTime() || (size > kFirstFan && HasEnough(wanted, size))) break;
    }
  }

  Slopes SlopesAt(const Probe& probe, bool holds_speed) {
    // Wide enough to see past the small jumps that ticks make.
    const double size = std::clamp(probe.distance / thrower_.distance() / 4, 1e-4, 0.02);
    Slopes slopes;
    for (size_t i = 0; i < (holds_speed ? 2U : 3U); ++i) {
      const auto axis = AimSpace::kAxes[i];
      if (!space_.IsFree(axis)) continue;
      // The other side may have a slope, where the first meets another surface.
      for (const double step : {size, -size}) {
        Vec3 aim = probe.aim;
        aim.*axis += step;
        if (space_.Clamp(aim) != aim) continue;
        const Probe beside = Try(aim);
        if (!beside.flew()) continue;
        const Vec3 slope = (beside.miss - probe.miss) / step;
        if (IsZero(slopes[i]) || Norm(slope) < Norm(slopes[i])) slopes[i] = slope;
        if (beside.route == probe.route && beside.faults == probe.faults) break;
      }
    }
    return slopes;
  }

  // A step within the limits: an axis that one holds back is left to the others.
  Vec3 StepFrom(const Probe& probe, Slopes slopes, double longest) const {
    const Vec3 free = Correction(slopes, probe.miss);
    const Vec3 allowed = space_.Clamp(probe.aim + free);
    for (size_t i = 0; i < slopes.size(); ++i) {
      if (allowed.*AimSpace::kAxes[i] == probe.aim.*AimSpace::kAxes[i]) slopes[i] = {};
    }
    const Vec3 step = Correction(slopes, probe.miss);
    return space_.Clamp(probe.aim + step * std::min(1.0, longest / Norm(step))) - probe.aim;
  }

  // Gauss and Newton's method in a trust region. Each step mends the slopes as Broyden's does, so
  // most cost one flight.
  Probe Correct(Probe best, double longest, bool holds_speed) {
    if (!best.flew()) return best;
    Slopes slopes;
    int failures = 0;
    bool is_stale = true;
    for (int i = 0; i < kMostCorrections && failures < 3 && HasTime(); ++i) {
      if (best.distance <= kCentred * thrower_.reach()) break;
      if (is_stale) slopes = SlopesAt(best, holds_speed);
      const bool was_fresh = std::exchange(is_stale, false);
      const Vec3 step = StepFrom(best, slopes, longest);
      const Vec3 change = slopes[0] * step.x + slopes[1] * step.y + slopes[2] * step.z;
      if (!(Norm(best.miss + change) < 0.97 * best.distance)) {
        // It is as near as this route comes.
        if (was_fresh || thrower_.Arrives(best)) break;
        is_stale = true;
        ++failures;
        continue;
      }
      const Probe next = Try(space_.Clamp(best.aim + step));
      const bool gains = next.IsNearerThan(best);
      if (gains || (next.flew() && next.route == best.route)) {
        const Vec3 surprise = (next.miss - best.miss - change) / Dot(step, step);
        for (size_t k = 0; k < slopes.size(); ++k)
          slopes[k] += surprise * (step.*AimSpace::kAxes[k]);
      }
      longest = gains ? std::max(longest, 2 * Norm(step)) : Norm(step) / 2.5;
      if (gains) {
        is_stale = next.route != best.route && !thrower_.Arrives(next);
        best = next;
      } else {
        ++failures;
      }
    }
    return best;
  }

  // The change of aim that keeps the miss as it is, for a unit change along the speed's axis.
  Vec3 TangentAt(const Probe& probe) {
    constexpr double kSteepest = 3;  // Near the least speed, the pitch changes without bound.
    const Slopes slopes = SlopesAt(probe, /*holds_speed=*/false);
    const Vec3 turn = Correction({slopes[0], slopes[1], {}}, slopes[2]);
    return turn * std::min(1.0, kSteepest / Norm(turn)) + Vec3{.z = 1};
  }

  // With a free speed, a route is a whole family of throws. This moves along it, to the slowest if
  // that is preferred, or else to the surest, or with no aim error to the soonest.
  Probe Prefer(Probe best, Preference preference) {
    const bool wants_slowest = preference == Preference::kLeastSpeed;
    const bool wants_surest = !wants_slowest && thrower_.query().aim_error_degrees > 0;
    const auto cost = [&](const Shot& shot) {
      if (wants_surest) return std::max(StrayAround(thrower_, shot), kSureStray);
      return wants_slowest ? shot.speed : shot.impact_time();
    };
    // Giving up the centre would make the throw less sure, which only the stray accounts for.
    const double allowed =
        wants_surest ? kInfinity : std::max(best.distance, 2 * kCentred * thrower_.reach());
    const double least_step = wants_surest ? 0.03 : 0.004;
    double step = wants_slowest || wants_surest ? -0.2 : 0.2;
    double least_cost = cost(best.shot);
    std::optional<Vec3> tangent;
    bool has_moved = false;
    for (int i = 0; i < 24 && std::abs(step) > least_step && HasTime(); ++i) {
      const double change = space_.Clamp(best.aim + Vec3{.z = step}).z - best.aim.z;
      if ((change == 0 && has_moved) || (wants_surest && least_cost == kSureStray)) break;
      if (!tangent) tangent = TangentAt(best);
      const Vec3 aim = space_.Clamp(best.aim + *tangent * change);
      const Probe next = aim == best.aim ? best : Correct(Try(aim), 0.3, /*holds_speed=*/true);
      const bool arrives = thrower_.Arrives(next) && next.distance <= allowed;
      if (const double next_cost = arrives ? cost(next.shot) : kInfinity; next_cost < least_cost) {
        best = next;
        least_cost = next_cost;
        tangent.reset();
        step *= has_moved ? 1.5 : 1;
        has_moved = true;
      } else {
        // The other way may be the better: a lob arrives sooner for being slower.
        step *= arrives && !has_moved && !wants_slowest ? (wants_surest ? -0.6 : -0.9) : 0.4;
      }
    }
    return best;
  }

  void Keep(Probe probe) {
    if (probe.IsNearerThan(nearest_)) nearest_ = probe;
    const auto is_same = [&](const Attempt& found) { return IsSameRoute(found, probe); };
    if (!thrower_.Arrives(probe)) return;
    const std::optional<Preference> preference = thrower_.problem().constraint.preference;
    if (preference && space_.IsFree(&Vec3::z) && std::ranges::none_of(arrivals_, is_same)) {
      probe = Prefer(probe, *preference);
    }
    if (std::ranges::none_of(arrivals_, is_same)) arrivals_.push_back(probe);
  }

  const Thrower& thrower_;
  Budget& budget_;
  AimSpace space_;
  int64_t last_step_;
  std::vector<Probe> fan_;  // The nearest first, once sorted.
  std::vector<Shot> seeds_;
  std::vector<Attempt> arrivals_;
  Attempt nearest_;
  int64_t contacts_ = 0;  // Unlike steps, they do not depend on how a level is indexed.
  bool could_aim_ = false;
};

}  // namespace

Routes FindRoutes(const Thrower& thrower, int wanted) { return RouteSearch(thrower).Run(wanted); }

}  // namespace deadeye
