#include "core/src/solve/forward_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "core/src/math/least_squares.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/heights.h"

namespace deadeye {
namespace {

constexpr int kShareOfWork = 4;  // It takes at most a quarter of a shot's work.
constexpr double kTimeRatio = 1.5;
constexpr int kLaunchTimes = 8;
constexpr size_t kMostGuesses = 12;
constexpr int kMostSteps = 40;
constexpr int kMostSlowSteps = 3;
constexpr int kMostHalvings = 4;
constexpr double kLongestStep = 0.5;
constexpr double kNudge = 1e-6;
// Of a shot's size: rough flights aim for the first, and are worth going on from within the second.
constexpr double kRoughFault = 3e-3;
constexpr double kNearFault = 0.03;
constexpr double kSameShot = 0.03;

// A step of 1 in any of these changes a flight by about its own size. Angles are in radians in the
// mount's frame, and a step of gravity is in units of the size over the flight time squared.
enum Unknown { kYaw, kPitch, kLogSpeed, kLogTime, kGravity };
constexpr std::array kUnknowns{kYaw, kPitch, kLogSpeed, kLogTime, kGravity};
using Point = std::array<double, kUnknowns.size()>;

struct Trial {
  Point point{};
  Accuracy accuracy = Accuracy::kExact;
  Member member;
  LeastSquares::Column errors;  // Lengths: the miss, the excess, and how far off the height is.
  double error = kInfinity;     // Their norm.

  double fault() const { return error / member.size; }
};

double UnitOf(Unknown unknown, const Member& member) {
  return unknown == kGravity ? member.size / (member.flight_time * member.flight_time) : 1;
}

class ForwardSearch {
 public:
  ForwardSearch(const Problem& problem, ShotList known)
      : problem_(problem),
        constraint_(problem.constraint),
        speeds_(FlownSpeeds(problem, constraint_.speeds)),
        shooting_(problem, speeds_),
        known_(std::move(known)),
        last_step_(problem.budget.spent() + problem.budget.limits().steps_per_shot / kShareOfWork) {
  }

  void Run(const TimeSpan& span, absl::FunctionRef<void(Member&)> visit) {
    const double tolerance = std::max(shooting_.final_tolerance(), 1e3 * kEpsilon);
    for (Trial& trial : Guesses(span)) {
      Correct(trial, kRoughFault);
      if (!(trial.fault() < kNearFault) || IsKnown(trial.member)) continue;
      trial = Fly(trial.point, Accuracy::kExact);
      Correct(trial, tolerance);
      if (!(trial.fault() <= tolerance) || IsKnown(trial.member) || !HasTime()) continue;
      known_.push_back(trial.member);
      visit(trial.member);
    }
  }

 private:
  bool HasTime() const {
    return problem_.budget.spent() < last_step_ && !problem_.budget.exhausted();
  }

  bool IsKnown(const Shot& shot) const {
    return std::ranges::any_of(known_, [&](const Shot& other) {
      const double launch = Distance(shot.direction * shot.speed, other.direction * other.speed);
      const double times = std::abs(shot.flight_time - other.flight_time) +
                           std::abs(shot.launch_time - other.launch_time);
      return launch / other.speed + times / other.flight_time < kSameShot;
    });
  }

  // The most promising first.
  std::vector<Trial> Guesses(const TimeSpan& span) const {
    const Launcher& launcher = problem_.launcher;
    const int launches = launcher.turns() ? kLaunchTimes : 1;
    std::vector<Trial> guesses;
    for (const double time : SearchTimes(problem_, problem_.delay(), span, kTimeRatio)) {
      for (int i = 0; i < launches && HasTime(); ++i) {
        const double share = (i + 0.5) / launches;
        Trial guess = Guess(problem_.delay() + launcher.longest_turn_time() * share * share, time);
        if (guess.fault() < 1) guesses.push_back(std::move(guess));
      }
    }
    std::ranges::stable_sort(guesses, {}, &Trial::fault);
    guesses.resize(std::min(guesses.size(), kMostGuesses));
    return guesses;
  }

  // From the closed form. It is not flown if that is far from the mode's condition.
  Trial Guess(double launch_time, double time) const {
    Member member = shooting_.Estimate(launch_time, time, problem_.model.gravity);
    double gravity = 0;
    if (constraint_.solves_gravity) {
      gravity = std::max(0.0, constraint_.GravitiesOf(problem_, member).asked);
      member = shooting_.Estimate(launch_time, time, problem_.frame().up * -gravity);
    }
    if (!(std::abs(constraint_.Excess(problem_, member)) < member.size / 2)) return {};
    const Angles aim = problem_.launcher.AnglesOf(member);
    // Thrust soon brings any fast launch to the top speed, so there the speed has no slope.
    const double speed = std::max({std::min(member.speed, 0.8 * shooting_.Fastest(member)),
                                   speeds_.slowest, 0.1 * member.length / time});
    return Fly({aim.yaw * kRadiansPerDegree, aim.pitch * kRadiansPerDegree, std::log(speed),
                std::log(time), gravity},
               Accuracy::kRough);
  }

  // Newton's method, with each step halved until it gains.
  void Correct(Trial& best, double tolerance) const {
    for (int i = 0, slow_steps = 0; i < kMostSteps && slow_steps < kMostSlowSteps; ++i) {
      if (best.fault() <= tolerance || best.errors.empty() || IsKnown(best.member) || !HasTime())
        return;
      const std::vector<double> step = NewtonStep(best);
      double share = 1;
      for (const double change : step) share = std::min(share, kLongestStep / std::abs(change));
      Trial next;
      for (int k = 0; k < kMostHalvings && !(next.error < best.error); ++k, share /= 2) {
        next = Fly(Moved(best, step, -share), best.accuracy);
      }
      if (!(next.error < best.error)) return;
      slow_steps += next.error > 0.9 * best.error ? 1 : 0;
      best = std::move(next);
    }
  }

  bool IsHeld(Unknown unknown) const {
    const View view = problem_.scene.view();
    return (unknown == kYaw && view == View::kSide) ||
           (unknown == kPitch && view == View::kTopDown) ||
           (unknown == kLogSpeed && constraint_.fixes_speed()) ||
           (unknown == kGravity && !constraint_.solves_gravity);
  }

  std::vector<double> NewtonStep(const Trial& from) const {
    LeastSquares::Column errors = from.errors;
    std::vector slopes(kUnknowns.size(), LeastSquares::Column(errors.size()));
    for (const Unknown unknown : kUnknowns) {
      if (IsHeld(unknown)) continue;
      Point beside = from.point;
      const double nudge = unknown == kLogSpeed ? -kNudge : kNudge;  // Away from the top speed.
      beside[unknown] += nudge * UnitOf(unknown, from.member);
      const Trial other = Fly(beside, from.accuracy);
      for (size_t i = 0; i < other.errors.size(); ++i) {
        slopes[unknown][i] = (other.errors[i] - errors[i]) / nudge;
      }
    }
    return LeastSquares(std::move(slopes)).Solve(errors);
  }

  // It goes at most halfway to the top speed.
  Point Moved(const Trial& from, const std::vector<double>& step, double share) const {
    Point point = from.point;
    for (const Unknown unknown : kUnknowns) {
      point[unknown] += share * step[unknown] * UnitOf(unknown, from.member);
    }
    const double top = std::log(shooting_.Fastest(from.member));
    point[kLogSpeed] = std::min(point[kLogSpeed], (from.point[kLogSpeed] + top) / 2);
    point[kPitch] = std::clamp(point[kPitch], -std::numbers::pi / 2, std::numbers::pi / 2);
    point[kGravity] = std::max(point[kGravity], 0.0);
    return point;
  }

  Trial Fly(const Point& point, Accuracy accuracy) const {
    const Launcher& launcher = problem_.launcher;
    const Angles aim{TurnDegrees(0, point[kYaw] / kRadiansPerDegree),
                     point[kPitch] / kRadiansPerDegree};
    const double time = std::exp(point[kLogTime]);
    Trial trial{point, accuracy};
    Member& member = trial.member;
    member.launch_time = launcher.ReadyTime(aim);
    member.flight_time = member.reach = time;
    member.direction = launcher.Mount(member.launch_time).Direction(aim.yaw, aim.pitch);
    if (problem_.scene.planar()) member.direction.z = 0;
    member.speed = constraint_.fixes_speed() ? speeds_.fastest : std::exp(point[kLogSpeed]);
    member.gravity = constraint_.solves_gravity ? Vec3{} - problem_.frame().up * point[kGravity]
                                                : problem_.model.gravity;
    if (!IsFinite(member.direction * member.speed + member.gravity) ||
        !(member.impact_time() < kMaxMagnitude))
      return trial;

    member.profile = FlyProfile(problem_.With(accuracy), problem_.ModelOf(member), member);
    member.flown = true;
    member.hits = time <= problem_.max_flight_time() && member.speed >= speeds_.slowest &&
                  (constraint_.fixes_speed() || member.speed <= shooting_.Fastest(member));
    const Vec3 gap = problem_.Gap(member.launch_time, member.impact_time());
    member.length = member.size = Norm(gap) + Norm(member.profile.velocity) * time;
    const Vec3 miss = member.profile.position - gap;
    const auto [asked, flown] = constraint_.GravitiesOf(problem_, member);
    const auto& errors =
        trial.errors = {miss.x, miss.y, miss.z, constraint_.Excess(problem_, member),
                        (flown - asked) * time * time / 8};
    trial.error = std::sqrt(std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0));
    return trial;
  }

  const Problem& problem_;
  const Constraint& constraint_;
  SpeedBounds speeds_;
  Shooting shooting_;  // It never flies, and so gives the closed form.
  ShotList known_;
  int64_t last_step_;
};

}  // namespace

void SearchForward(const Problem& problem, const TimeSpan& span, const ShotList& known,
                   absl::FunctionRef<void(Member&)> visit) {
  ForwardSearch(problem, known).Run(span, visit);
}

}  // namespace deadeye
