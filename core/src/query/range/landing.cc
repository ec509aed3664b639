#include "core/src/query/range/landing.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <variant>

#include "core/src/math/constants.h"
#include "core/src/math/search.h"

namespace deadeye {
namespace {

// What finding a landing costs where the flight has a closed form, and so charges nothing itself.
constexpr int kStepsPerLanding = 16;

bool TooStrong(const Landing& landing) {
  return landing.fate == Fate::kCapped || landing.fate == Fate::kTooLate;
}

struct Surveyor {
  Family family;
  double resolution;
  const Budget& budget;
  std::vector<Probe> probes;

  // Appends the probes that are needed between two others.
  void Split(const Probe& low, const Probe& high, int depth) {
    // Between two obstacles there may be a gap to shoot through; `Highest` finds its edges.
    constexpr int kGapDepth = 5;
    const Landing& a = low.landing;
    const Landing& b = high.landing;
    if (a.fate == Fate::kForbidden || b.fate == Fate::kForbidden) return;
    if (a.fate == b.fate && (a.obstacle_index == b.obstacle_index || depth >= kGapDepth)) return;
    if (high.x - low.x <= resolution || budget.exhausted()) return;
    const double x = (low.x + high.x) / 2;
    const Probe middle{x, family(x)};
    Split(low, middle, depth + 1);
    probes.push_back(middle);
    Split(middle, high, depth + 1);
  }
};

}  // namespace

FiringRange::FiringRange(const SceneData& scene, const RangeQuery& query, Budget& budget)
    : scene_(&scene),
      budget_(&budget),
      model_(scene.ModelOf(query.projectile)),
      launcher_(scene, query.shooter, scene.frame().Direction(query.yaw_degrees, 0)),
      radius_(query.projectile.radius),
      time_limit_(MaxFlightTime(query.projectile).value_or(kMaxMagnitude)),
      falls_(scene.frame().Height(model_.steady()) < 0) {
  if (const auto* speeds = std::get_if<SpeedRange>(&query.projectile.launch)) {
    double top = query.shooter.max_speed.value_or(kInfinity);
    if (model_.speed_cap > 0)
      top = std::min(top, model_.speed_cap + Norm(launcher_.Inherited(query.shooter.launch_delay)));
    least_speed_ = speeds->min_speed;
    top_speed_ = std::clamp(top, speeds->min_speed, speeds->max_speed);
  } else {
    least_speed_ = top_speed_ = std::get<FixedSpeed>(query.projectile.launch).speed;
  }
  SurveyGround(query.height);
}

void FiringRange::SurveyGround(double height) {
  constexpr double kSteepestSlope = 0.5;  // A cosine: a steeper plane is a wall.
  const Frame& frame = scene_->frame();
  const ObstacleSet& obstacles = scene_->obstacles();
  const Ignored ignored{launcher_.shooter().ignore};
  const double terrain = std::min(frame.Height(pivot()), obstacles.LowestGround(ignored));
  lowest_height_ = std::min(frame.Height(pivot()), obstacles.extent().now.low.y);
  for (const Plane& plane : obstacles.Planes(ignored)) {
    if (frame.Height(plane.normal) >= kSteepestSlope) slopes_.push_back(plane);
  }
  // With no height given, a plane through the pivot would hide all the ground below it.
  if (height > 0 || (height < 0 && falls_)) {
    plane_height_ = frame.Height(pivot()) - height;
  } else if (falls_ && slopes_.empty()) {
    plane_height_ = terrain;
  }
}

void FiringRange::NextSearch() const {
  if (!budget_->exhausted()) budget_->NextShot();
}

double FiringRange::LastContactTime(Flight& flight) const {
  constexpr double kMargin = 1.01;  // Keeps a contact away from the very end of the sweep.
  if (scene_->obstacles().extent().sinks) return time_limit_;
  const Vec3 up = scene_->frame().up;
  const double lowest = std::min(lowest_height_ - radius_, Dot(flight.launch().position, up));
  double horizon = flight.DescentTime(up, lowest, time_limit_).value_or(time_limit_);
  for (const auto& [point, normal] : slopes_) {
    // A launch from the surface may lie under it by rounding.
    const double surface = std::min(Dot(point, normal), Dot(flight.launch().position, normal));
    budget_->Spend(kStepsPerLanding);
    horizon = std::max(horizon, flight.DescentTime(normal, surface, time_limit_).value_or(0));
  }
  return std::min(horizon * kMargin, time_limit_);
}

Shot FiringRange::ShotOf(const Aim& aim) const {
  Shot shot{.launch_time = launcher_.shooter().launch_delay,
            .direction = aim.direction,
            .speed = aim.speed};
  shot.launch_time = launcher_.ReadyTime(shot);
  return shot;
}

Landing FiringRange::Fly(const Aim& aim) const {
  Landing landing{aim};
  if (!budget_->Spend(kStepsPerLanding)) return landing;
  const Vec3 up = scene_->frame().up;
  const Shot shot = ShotOf(aim);
  FlightModel model = model_;
  model.aim = aim.direction;
  Flight flight(model, launcher_.Launch(shot), *budget_);

  std::optional<double> end;
  if (plane_height_) end = flight.DescentTime(up, *plane_height_, time_limit_);
  if (!end && !falls_) end = time_limit_;
  if (!scene_->obstacles().empty()) {
    const Sweep sweep{.until = end ? *end : LastContactTime(flight),
                      .radius = radius_,
                      .launch_time = shot.launch_time,
                      .ignored = {launcher_.shooter().ignore}};
    if (const auto contact = scene_->obstacles().FirstContact(flight, sweep, *budget_)) {
      end = contact->time;
      landing.obstacle_index = contact->obstacle_index;
    }
  }
  if (!end) {
    const bool late =
        time_limit_ < kMaxMagnitude &&
        (!plane_height_ || Dot(flight.At(time_limit_).position, up) > *plane_height_ ||
         Dot(flight.At(time_limit_).velocity, up) > 0);
    landing.fate = late ? Fate::kTooLate : Fate::kTooLow;
    return landing;
  }

  landing.flight_time = *end;
  landing.position = flight.At(*end).position;
  if (!IsFinite(landing.position)) return landing;
  if (launcher_.BrokenLimit(shot) || aim.speed > top_speed_ || aim.speed < least_speed_) {
    landing.fate = Fate::kForbidden;
  } else if (model_.speed_cap > 0 && flight.TopSpeed(*end) > model_.speed_cap * (1 + kRounding)) {
    landing.fate = Fate::kCapped;
  } else {
    landing.fate = Fate::kLands;
  }
  return landing;
}

Landing FiringRange::Land(const Aim& aim) const {
  Landing landing = Fly(aim);
  if (!TooStrong(landing) || aim.speed != top_speed_ || least_speed_ == top_speed_) return landing;
  const auto weak_enough = [&](double speed) { return !TooStrong(Fly({aim.direction, speed})); };
  if (!weak_enough(least_speed_)) return landing;
  const int halvings = model_.simulated() ? 20 : 45;
  landing = Fly({aim.direction, FindEdge(weak_enough, least_speed_, top_speed_, halvings)});
  landing.aim = aim;
  return landing;
}

std::vector<Probe> Survey(const FiringRange& range, Family family, std::span<const double> knots,
                          double resolution) {
  range.NextSearch();
  Surveyor surveyor{family, resolution, range.budget()};
  for (const double knot : knots) {
    const Probe probe{knot, family(knot)};
    if (!surveyor.probes.empty()) surveyor.Split(Probe(surveyor.probes.back()), probe, 0);
    surveyor.probes.push_back(probe);
  }
  return std::move(surveyor.probes);
}

std::optional<Probe> Highest(const FiringRange& range, Family family, std::span<const Probe> probes,
                             double resolution, absl::FunctionRef<double(const Landing&)> score) {
  constexpr size_t kPeaks = 3;
  constexpr double kGolden = 0.3819660112501051;
  const auto value = [&](const Probe& probe) {
    const double scored = probe.landing.usable() ? score(probe.landing) : -kInfinity;
    return std::isnan(scored) ? -kInfinity : scored;
  };
  // The next probe to one side, or the same one at an edge. Twins are passed over.
  const auto beside = [&](size_t here, int step) -> const Probe& {
    for (size_t i = here + step; i < probes.size(); i += step) {
      if (std::abs(probes[i].x - probes[here].x) <= resolution) continue;
      if (value(probes[i]) > -kInfinity) return probes[i];
      break;
    }
    return probes[here];
  };

  std::vector<std::pair<double, size_t>> peaks;
  for (size_t i = 0; i < probes.size(); ++i) {
    const double here = value(probes[i]);
    if (here > -kInfinity && here >= value(beside(i, -1)) && here >= value(beside(i, 1))) {
      peaks.emplace_back(here, i);
    }
  }
  std::ranges::sort(peaks, std::greater{});
  peaks.resize(std::min(peaks.size(), kPeaks));

  std::optional<Probe> highest;
  for (const auto& peak : peaks) {
    // Golden-section search, which also closes in on a peak at the lip of a jump.
    range.NextSearch();
    Probe best = probes[peak.second];
    double low = beside(peak.second, -1).x;
    double high = beside(peak.second, 1).x;
    while (high - low > resolution && !range.budget().exhausted()) {
      const bool rightward = high - best.x > best.x - low;
      const double x = std::lerp(best.x, rightward ? high : low, kGolden);
      const Probe probe{x, family(x)};
      if (value(probe) > value(best)) {
        (rightward ? low : high) = best.x;
        best = probe;
      } else {
        (rightward ? high : low) = x;
      }
    }
    if (!highest || value(best) > value(*highest)) highest = best;
  }
  return highest;
}

}  // namespace deadeye
