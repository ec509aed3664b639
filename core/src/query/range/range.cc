#include "deadeye/core/aim/range.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "core/src/math/search.h"
#include "core/src/query/range/danger_zone.h"
#include "core/src/query/range/landing.h"
#include "core/src/scene/planar.h"
#include "core/src/scene/validate.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

constexpr int kMaxBearings = 360;

void ValidateMode(const Launch& launch, Validator& check) {
  if (std::holds_alternative<std::monostate>(launch)) {
    check.Fail("projectile.launch", "is missing; set projectile.speed or projectile.speed_range");
  } else if (!std::holds_alternative<FixedSpeed>(launch) &&
             !std::holds_alternative<SpeedRange>(launch)) {
    check.Fail(Constraint::Of(launch)->field,
               "is set; a range needs projectile.speed or projectile.speed_range");
  }
}

void ValidateAim(const SceneData& scene, const RangeQuery& query, Validator& check) {
  check.Number("height", query.height);
  check.Number("yaw_degrees", query.yaw_degrees);
  check.Within("danger_zone_bearings", query.danger_zone_bearings, 0, kMaxBearings);
  if (query.pitch_degrees) check.Within("pitch_degrees", *query.pitch_degrees, -90, 90);
  if (scene.view() == View::kTopDown) {
    if (query.height != 0) check.FailValue("height", query.height, "0 in a top-down view");
    if (query.pitch_degrees.value_or(0) != 0) {
      check.FailValue("pitch_degrees", *query.pitch_degrees, "unset in a top-down view");
    }
  } else if (scene.view() == View::kSide) {
    if (SinDegrees(query.yaw_degrees) != 0) {
      check.FailValue("yaw_degrees", query.yaw_degrees, "0 or 180 in a side view");
    }
    if (query.danger_zone_bearings != 0 && query.danger_zone_bearings != 2) {
      check.Warn("danger_zone_bearings", "counts as 2: a side view has only 0 and 180 degrees");
    }
  }
}

void WarnOfIdleFields(const SceneData& scene, const RangeQuery& query, Validator& check) {
  const Projectile& projectile = query.projectile;
  const auto* speeds = std::get_if<SpeedRange>(&projectile.launch);
  if (speeds != nullptr && speeds->preference != Preference::kSoonest) {
    check.Warn("projectile.speed_range.preference", "has no effect on a range");
  }
  if (projectile.whole_ticks) check.Warn("projectile.whole_ticks", "has no effect on a range");
  if (projectile.bounce && !projectile.bounce->fuse_time) {
    check.Warn("projectile.bounce", "has no effect on a range, which ends at the first landing");
  }
  if (projectile.radius > 0 && scene.obstacles().empty()) {
    check.Warn("projectile.radius", "has no effect on a range without obstacles");
  }
  for (const auto& [path, set] : {std::pair{"shooter.launch_delay", query.shooter.launch_delay > 0},
                                  {"shooter.turret", query.shooter.turret.has_value()}}) {
    if (set && IsZero(query.shooter.velocity) && IsZero(query.shooter.acceleration) &&
        IsZero(query.shooter.angular_velocity) && !scene.obstacles().extent().moves) {
      check.Warn(path, "has no effect on a range without shooter.velocity");
    }
  }
}

void Validate(const SceneData& scene, const RangeQuery& query, Validator& check) {
  ValidateMode(query.projectile.launch, check);
  ValidateFlight(scene, query.projectile, check);
  Constraint::Of(query.projectile.launch)->Validate(scene, query.projectile, check);
  ValidateShooter(scene, query.shooter, check);
  ValidateAim(scene, query, check);
  if (query.shooter.turret && !IsZero(query.shooter.angular_velocity)) {
    check.Fail(
        "shooter.angular_velocity",
        "is set beside shooter.turret; a range needs the mount's attitude at launch, so give one");
  }
  if (!check.ok()) return;
  if (scene.frame().Height(scene.ModelOf(query.projectile).steady()) >= 0) {
    if (!MaxFlightTime(query.projectile)) {
      check.Fail("projectile.max_flight_time",
                 "is missing; with no gravity to bring the shot down, the range needs it");
    }
    if (query.height < 0) check.Warn("height", "has no effect below 0 with no gravity");
  }
  WarnOfIdleFields(scene, query, check);
}

// From height h in a vacuum the farthest reach is s v / g, at tan(pitch) = s / v, where
// v = sqrt(s^2 + 2 g h) is the speed at landing. Nothing if anything else has a say.
std::optional<RangeResult> FarthestInVacuum(const FiringRange& range, const RangeQuery& query) {
  const Frame& frame = range.scene().frame();
  const FlightModel& model = range.model();
  const double gravity = -frame.Height(model.steady());
  if (!model.law.vacuum() || model.simulated() || model.speed_cap > 0 || gravity <= 0 ||
      !frame.IsVertical(model.steady()) || !range.scene().obstacles().empty() ||
      query.shooter.barrel_length > 0 || !range.launcher().IsStill()) {
    return std::nullopt;
  }
  const double speed = range.top_speed();
  const double landing_speed = std::sqrt(std::fma(speed, speed, 2 * gravity * query.height));
  RangeResult result{.outcome = Outcome::kHit,
                     .range = speed * landing_speed / gravity,
                     .pitch_degrees = Atan2Degrees(speed, landing_speed),
                     .flight_time = std::hypot(speed, landing_speed) / gravity};
  if (!(result.flight_time <= MaxFlightTime(query.projectile).value_or(kMaxMagnitude)) ||
      range.launcher().BrokenLimit(
          range.ShotOf({frame.Direction(query.yaw_degrees, result.pitch_degrees), speed}))) {
    return std::nullopt;
  }
  result.landing_position = range.pivot() + frame.Direction(query.yaw_degrees, 0) * result.range -
                            frame.up * query.height;
  return result;
}

std::vector<double> PitchKnots(double low, double high) {
  constexpr int kCells = 60;
  return low == high ? std::vector{low} : EvenKnots(low, high, kCells);
}

// A tilted mount's limits cut the world's pitches anywhere. These are knots across what they leave.
std::vector<double> AllowedPitchKnots(const FiringRange& range, double yaw) {
  constexpr int kScanCells = 720;
  const auto allowed = [&](double pitch) {
    return !range.launcher().BrokenLimit(
        range.ShotOf({range.scene().frame().Direction(yaw, pitch), 0}));
  };
  std::vector<double> knots = PitchKnots(-90, 90);
  double before = -90;
  for (const double pitch : EvenKnots(-90, 90, kScanCells)) {
    if (allowed(pitch) != allowed(before)) {
      knots.push_back(allowed(pitch) ? FindEdge(allowed, pitch, before)
                                     : FindEdge(allowed, before, pitch));
    }
    before = pitch;
  }
  std::ranges::sort(knots);
  return knots;
}

// Whether a shot would come down, were there no limits.
bool AnyShotExists(const FiringRange& range, const RangeQuery& query) {
  const auto* speeds = std::get_if<SpeedRange>(&query.projectile.launch);
  const double speed = speeds != nullptr ? speeds->max_speed : range.top_speed();
  const auto family = [&](double pitch) {
    return range.Land({range.scene().frame().Direction(query.yaw_degrees, pitch), speed});
  };
  const double widest = range.scene().view() == View::kTopDown ? 0 : 90;
  const std::vector<double> knots =
      PitchKnots(query.pitch_degrees.value_or(-widest), query.pitch_degrees.value_or(widest));
  for (const Probe& probe : Survey(range, family, knots, 1e-6)) {
    if (probe.landing.comes_down()) return true;
  }
  return false;
}

RangeResult Farthest(const FiringRange& range, const RangeQuery& query) {
  if (!query.pitch_degrees) {
    if (auto result = FarthestInVacuum(range, query)) return *std::move(result);
  }
  const Frame& frame = range.scene().frame();
  const Launcher& launcher = range.launcher();
  const auto family = [&](double pitch) {
    return range.Land({frame.Direction(query.yaw_degrees, pitch), range.top_speed()});
  };
  const Vec3 along = frame.Direction(query.yaw_degrees, 0);
  const auto reach = [&](const Landing& landing) {
    return Dot(landing.position - range.pivot(), along);
  };
  const double low = query.pitch_degrees.value_or(launcher.min_pitch_degrees());
  const double high = query.pitch_degrees.value_or(launcher.max_pitch_degrees());
  const double resolution = range.model().simulated() ? 1e-7 : 1e-12;

  // Straight up has no yaw to break a limit with, so the yaw is judged apart.
  const Vec3 middle = frame.Direction(query.yaw_degrees, (low + high) / 2);
  const bool tilted = !query.pitch_degrees && Distance(range.mount().up, frame.up) > kRounding;
  if (tilted || launcher.BrokenLimit(range.ShotOf({middle, 0})) != Rejection::kYaw) {
    const std::vector<double> knots =
        tilted ? AllowedPitchKnots(range, query.yaw_degrees) : PitchKnots(low, high);
    const std::vector<Probe> probes = Survey(range, family, knots, resolution);
    if (const auto best = Highest(range, family, probes, resolution, reach)) {
      return {.outcome = Outcome::kHit,
              .range = reach(best->landing) + 0.0,
              .pitch_degrees = best->x,
              .flight_time = best->landing.flight_time,
              .landing_position = best->landing.position};
    }
  }
  return {.outcome = AnyShotExists(range, query) ? Outcome::kOutOfLimits : Outcome::kOutOfReach};
}

}  // namespace

absl::StatusOr<RangeResult> ComputeRange(const Scene& scene, const RangeQuery& query,
                                         Budget* budget) {
  const SceneData& data = scene.data();
  Validator check = data.NewValidator();
  Validate(data, query, check);
  if (!check.ok()) return check.status();

  Budget own_budget;
  Budget& work = budget != nullptr ? *budget : own_budget;
  work.NextShot();
  RangeQuery flat = query;
  if (check.saw_noise()) {
    Flatten(flat.projectile);
    Flatten(flat.shooter);
  }
  const FiringRange range(data, flat, work);
  RangeResult result = Farthest(range, flat);
  if (query.danger_zone_bearings > 0) {
    result.danger_zone = DangerZone(range, query.danger_zone_bearings);
  }
  if (!work.status().ok()) return work.status();
  if (work.exhausted()) result = {.outcome = Outcome::kNotConverged};
  result.physics = data.PhysicsOf(query.projectile);
  result.warnings = std::move(check.warnings());
  return result;
}

}  // namespace deadeye
