#include "core/src/solve/scatter/scatter.h"

#include <algorithm>
#include <cmath>

#include "core/src/math/fma.h"
#include "core/src/solve/best_try.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/scatter/cone.h"
#include "core/src/solve/scatter/random.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

// Fused on every compiler, rather than on some.
Vec3 AddScaled(Vec3 base, Vec3 axis, double scale) {
  return {Fma(axis.x, scale, base.x), Fma(axis.y, scale, base.y), Fma(axis.z, scale, base.z)};
}

}  // namespace

void ValidateScatter(const Scatter& scatter, int most_shots, Validator& check) {
  const Path path = "scatter";
  check.Within(path.Dot("count"), scatter.count, 0, most_shots);
  check.NonNegative(path.Dot("radius"), scatter.radius);
  check.Known(path.Dot("distribution"), scatter.distribution, Distribution::kGaussian);
  check.Known(path.Dot("plane"), scatter.plane, ScatterPlane::kAcross);
  if (scatter.lead_share) check.Within(path.Dot("lead_share"), *scatter.lead_share, 0, 1);
  check.Within(path.Dot("cone_degrees"), scatter.cone_degrees, 0, 90);
  if (scatter.radius > 0) {
    if (scatter.cone_degrees > 0) {
      check.Fail(path.Dot("cone_degrees"), "is set beside scatter.radius; give one");
    }
    return;
  }
  constexpr char kIdle[] = "has no effect without scatter.radius";
  if (scatter.plane != ScatterPlane::kGround) check.Warn(path.Dot("plane"), kIdle);
  if (scatter.cone_degrees > 0) return;
  if (scatter.seed != 0) check.Warn(path.Dot("seed"), kIdle);
  if (scatter.distribution != Distribution::kDisc) check.Warn(path.Dot("distribution"), kIdle);
}

ScatteredFire::ScatteredFire(const Problem& problem, const Scatter& scatter,
                             const std::optional<Shot>& meant, Arc arc)
    : problem_(problem),
      scatter_(scatter),
      high_arc_(arc == Arc::kLatest),
      avoids_obstacles_(arc == Arc::kSoonestClear) {
  problem.budget.NextShot();
  const bool moves = problem.course.RestTime() != 0;
  const std::optional<Shot> guide = meant || !moves ? meant : NearestShot(problem);
  const double delay = problem.shooter().launch_delay;
  const Vec3 pivot = problem.launcher.Pivot(guide ? guide->launch_time : delay);
  Vec3 believed = expected_ = problem.course.Position(guide ? guide->impact_time() : delay);
  if (const auto solution = meant ? Judge(problem, *meant).Describe() : std::nullopt) {
    // Of the two arcs of one speed through a point, the high one arrives heading against its aim.
    high_arc_ = Dot(solution->aim_direction, solution->impact_velocity) < 0;
    // A classic method's own error is part of the shooter's.
    if (solution->miss_distance > 1e-5 * Distance(pivot, expected_)) {
      believed = solution->impact_position;
    }
    if (moves && problem.constraint.preference == Preference::kLeastSpeed)
      flight_time_ = meant->flight_time;
  }
  const Vec3 now = problem.course.Position(0);
  center_ = AddScaled(believed, now - believed, 1 - scatter.lead_share.value_or(1));

  const Frame& frame = problem.frame();
  const Vec3 line = UnitOr(center_ - pivot, frame.forward);
  if (scatter.plane == ScatterPlane::kGround) {
    first_axis_ = frame.forward;
    if (problem.scene.view() != View::kSide) second_axis_ = frame.side;
  } else if (problem.scene.planar()) {
    first_axis_ = {-line.y, line.x, 0};
  } else {
    first_axis_ = frame.Facing(line).side;
    second_axis_ = Cross(line, first_axis_);
  }
}

Vec3 ScatteredFire::AimPoint(uint64_t key) const {
  const Offset offset = RandomOffset(scatter_.seed, key, scatter_.distribution, !second_axis_);
  return AddScaled(AddScaled(center_, first_axis_, scatter_.radius * offset.x),
                   second_axis_.value_or(Vec3{}), scatter_.radius * offset.y);
}

// The slowest shot at a point is not the slowest at a target that moves through that point: it
// would arrive when the target is elsewhere.
std::optional<Shot> ScatteredFire::ShotOnTime(const Problem& still) const {
  const auto timed = Constraint::Of(FixedFlightTime{*flight_time_});
  const absl::StatusOr<Choice> choice = FindShot(still.With(*timed), Arc::kSoonest);
  if (!choice.ok() || choice->outcome != Outcome::kHit) return std::nullopt;
  const auto [slowest, fastest] = still.constraint.speeds;
  const double speed = choice->shot->speed;
  return speed >= slowest && speed <= fastest ? choice->shot : std::nullopt;
}

absl::StatusOr<ScatteredShot> ScatteredFire::Fire(uint64_t key) {
  Budget& budget = problem_.budget;
  budget.NextShot();
  budget.Spend(8);
  if (scatter_.cone_degrees == 0) return FireAt(AimPoint(key));
  if (!central_) central_ = FireAt(center_);
  if (!central_->ok() || !(*central_)->solution) return *central_;

  // The spread is the weapon's own, so the launcher's limits hold for the central shot alone.
  Shot shot = ShotOf(*(*central_)->solution);
  const Offset offset =
      RandomOffset(scatter_.seed, key, scatter_.distribution, problem_.scene.planar());
  shot.direction = Deflect(problem_.scene, shot.direction, offset, scatter_.cone_degrees);
  budget.NextShot();
  ScatteredShot scattered{.outcome = (*central_)->outcome};
  const Vec3 target = problem_.course.Position(shot.impact_time());
  const Vec3 gap = Judge(problem_, shot).Gap(shot.flight_time);
  const Course point(target - gap);
  const Problem still = problem_.With(point);
  Judge judge(still, shot);
  scattered.solution = judge.Describe();
  if (scattered.outcome == Outcome::kHit || scattered.outcome == Outcome::kBlocked) {
    scattered.outcome = judge.Blocker() ? Outcome::kBlocked : Outcome::kHit;
  }
  if (!budget.status().ok()) return budget.status();
  if (budget.exhausted() || !scattered.solution) {
    return ScatteredShot{.outcome = Outcome::kNotConverged, .aim_point = center_};
  }
  scattered.aim_point = target - gap;
  scattered.target_distance = Norm(gap);
  return scattered;
}

absl::StatusOr<ScatteredShot> ScatteredFire::FireAt(Vec3 aim_point) const {
  Budget& budget = problem_.budget;
  ScatteredShot scattered{.aim_point = aim_point};
  const Course course(scattered.aim_point);
  const Problem still = problem_.With(course);

  std::optional<Shot> shot = flight_time_ ? ShotOnTime(still) : std::nullopt;
  if (!shot) {
    const Arc arc = avoids_obstacles_ ? Arc::kSoonestClear : Arc::kSoonest;
    const auto from_the_top = [&] {
      Found found = FindShots(still);
      std::ranges::reverse(found.shots);
      return Choose(still, found, arc);
    };
    const absl::StatusOr<Choice> choice =
        high_arc_ && still.constraint.fixes_speed() ? from_the_top() : FindShot(still, arc);
    if (!choice.ok()) return choice.status();
    scattered.outcome = choice->outcome;
    shot = choice->shot;
  }
  if (!shot && scattered.outcome != Outcome::kPointBlank) {
    budget.NextShot();
    shot = NearestShot(still);
  }
  if (shot) scattered.solution = Judge(still, *shot).Describe();
  if (!budget.status().ok()) return budget.status();
  if (budget.exhausted()) scattered.solution.reset();

  if (scattered.solution) {
    scattered.target_distance = Distance(scattered.solution->impact_position,
                                         problem_.course.Position(shot->impact_time()));
  } else {
    if (scattered.outcome == Outcome::kHit) scattered.outcome = Outcome::kNotConverged;
    scattered.target_distance = Distance(scattered.aim_point, expected_);
  }
  return scattered;
}

}  // namespace deadeye
