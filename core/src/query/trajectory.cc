#include "deadeye/core/tactics/trajectory.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "core/src/collision/bounce/bounce.h"
#include "core/src/flight/flight.h"
#include "core/src/scene/planar.h"
#include "core/src/scene/validate.h"

namespace deadeye {
namespace {

// Keeps the answer for a ball that never stops bouncing small.
constexpr size_t kMaxContacts = 4096;

void WarnOfIdleFields(const SceneData& scene, const Projectile& projectile, Validator& check) {
  const HeightRule& rule = projectile.height_rule;
  for (const auto& [path, set] :
       {std::pair{"projectile.launch", !std::holds_alternative<std::monostate>(projectile.launch)},
        {"projectile.height_rule", rule.full_height_distance != 0 || rule.above_higher_end},
        {"projectile.whole_ticks", projectile.whole_ticks}}) {
    if (set) check.Warn(path, "has no effect on a trajectory, which flies launch_velocity");
  }
  if (projectile.radius > 0 && scene.obstacles().empty()) {
    check.Warn("projectile.radius", "has no effect without world.obstacles");
  }
  WarnOfIdleBounce(scene, projectile, check);
}

void Validate(const SceneData& scene, const TrajectoryQuery& query, int max_points,
              Validator& check) {
  ValidateFlight(scene, query.projectile, check);
  WarnOfIdleFields(scene, query.projectile, check);
  scene.obstacles().CheckNames("ignore", query.ignore, check);
  check.Vector("launch_position", query.launch_position);
  check.Vector("launch_velocity", query.launch_velocity);
  if (query.aim_direction) {
    check.Direction("aim_direction", *query.aim_direction);
    if (query.projectile.phases.empty())
      check.Warn("aim_direction", "has no effect without projectile.phases");
  }
  if (query.landing_height) {
    check.Number("landing_height", *query.landing_height);
    if (scene.view() == View::kTopDown) {
      check.Fail("landing_height", "is set; it has no meaning in a top-down view");
    }
  }
  if (query.interval) {
    check.Positive("interval", *query.interval);
    if (!query.times.empty()) check.Fail("interval", "is set beside times; give one");
  }
  const Path times = "times";
  if (std::ssize(query.times) > max_points) {
    check.Fail(times,
               absl::StrCat("has ", query.times.size(), " items; must have at most ", max_points));
  }
  if (!check.ok()) return;
  const bool simulated = scene.ModelOf(query.projectile).simulated();
  for (size_t i = 0; i < query.times.size(); ++i) {
    check.Number(times[i], query.times[i]);
    if (simulated && query.times[i] < 0) {
      check.FailValue(times[i], query.times[i],
                      "0 or more: a flight under quadratic drag or spin, or with phases or a top "
                      "speed, cannot be run backward");
    }
  }
}

// Reads the answer off each leg of the flight as it is followed.
class Recorder {
 public:
  Recorder(const SceneData& scene, const TrajectoryQuery& query, Validator& check, Budget& budget)
      : scene_(scene),
        query_(query),
        check_(check),
        budget_(budget),
        model_(scene.ModelOf(query.projectile)),
        launch_{query.launch_position, query.launch_velocity},
        landing_height_(query.landing_height.value_or(scene.frame().Height(launch_.position))),
        asked_(query.times.size()),
        order_(query.times.size()) {
    model_.aim = query.aim_direction.value_or(Vec3{});
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](size_t i) { return query.times[i]; });
  }

  TrajectoryResult Record() && {
    const Projectile& projectile = query_.projectile;
    const Watch watch{.until = projectile.max_flight_time,
                      .landing_height = query_.landing_height,
                      .on_leg = [&](Flight& flight, double start,
                                    double duration) { ReadLeg(flight, start, duration); },
                      .on_contact = [&](const Contact& contact) { ReadContact(contact); },
                      .passage = {.ignored = {query_.ignore}}};
    const Ending ending = FollowBounces(scene_.obstacles(), scene_.frame().up, projectile, model_,
                                        launch_, watch, budget_);
    const TrajectoryPoint last{ending.time, ending.position, ending.velocity};
    if (ending.reason != EndReason::kTimeLimit || watch.until) result_.ending = ending;
    if (ending.reason == EndReason::kLanded) result_.landing = last;
    if (!scene_.obstacles().empty()) WarnIfEndless(projectile, ending, check_);
    if (query_.interval) FinishInterval(result_.ending ? last : LastEvent());
    FinishTimes(ending);
    CountLandingTick();
    WarnOfSpeedCap();
    result_.physics = scene_.PhysicsOf(projectile);
    return std::move(result_);
  }

 private:
  static TrajectoryPoint PointOf(Flight& flight, double start, double elapsed) {
    const State state = flight.At(elapsed);
    return {start + elapsed, state.position, state.velocity};
  }

  // Of a flight that never ends.
  std::optional<TrajectoryPoint> LastEvent() const {
    if (result_.contacts.empty() ||
        (result_.landing && result_.landing->time > result_.contacts.back().time)) {
      return result_.landing;
    }
    const Contact& contact = result_.contacts.back();
    return TrajectoryPoint{contact.time, contact.position, contact.rebound_velocity};
  }

  bool IsNever(double time) const {
    return time >= kMaxMagnitude && !query_.projectile.max_flight_time;
  }

  void ReadLeg(Flight& flight, double start, double duration) {
    ReadTimes(flight, start, duration);
    if (scene_.view() != View::kTopDown) ReadHeights(flight, start, duration);
    if (!query_.interval) return;
    double end = start + duration;
    if (IsNever(end)) {
      // It never ends, so the points stop at the landing, or else there is nowhere to stop.
      if (!result_.landing) return;
      end = result_.landing->time;
    }
    std::vector<TrajectoryPoint>& points = result_.points;
    while (std::ssize(points) <= budget_.limits().trajectory_points) {
      const double time = static_cast<double>(points.size()) * *query_.interval;
      if (time > end) break;
      const State state = flight.At(time - start);
      if (budget_.exhausted()) break;
      points.push_back({time, state.position, state.velocity});
    }
  }

  void ReadHeights(Flight& flight, double start, double duration) {
    const Vec3 up = scene_.frame().up;
    if (!result_.landing && !query_.landing_height) {
      // A contact with a floor at that height comes a rounding error before the landing.
      const auto time = flight.DescentTime(up, landing_height_, duration * (1 + kTie));
      if (time) result_.landing = PointOf(flight, start, *time);
    }
    const double peak_time = flight.PeakTime(up, duration);
    if (IsNever(start + peak_time)) return result_.apex.reset();
    const TrajectoryPoint peak = PointOf(flight, start, peak_time);
    if (budget_.exhausted()) return;
    // The first of equal peaks, whatever the rounding.
    const double margin = kTie * Distance(peak.position, flight.launch().position);
    if (!result_.apex || Dot(peak.position - result_.apex->position, up) > margin)
      result_.apex = peak;
  }

  void ReadTimes(Flight& flight, double start, double duration) {
    for (; read_ < order_.size(); ++read_) {
      const size_t index = order_[read_];
      const double time = query_.times[index];
      if (time > start + duration) break;
      const State state = flight.At(time - start);
      if (budget_.exhausted()) break;
      asked_[index] = {time, state.position, state.velocity};
    }
  }

  void ReadContact(const Contact& contact) {
    if (result_.contacts.size() < kMaxContacts) {
      result_.contacts.push_back(contact);
    } else if (!std::exchange(contacts_cut_, true)) {
      check_.Warn("projectile.bounce", absl::StrCat("makes more than ", kMaxContacts,
                                                    " contacts; only the first are listed"));
    }
  }

  void FinishInterval(const std::optional<TrajectoryPoint>& last) {
    if (!last) {
      return check_.Fail(
          "interval", "is set, but the flight never ends or lands; set projectile.max_flight_time");
    }
    std::vector<TrajectoryPoint>& points = result_.points;
    while (!points.empty() && points.back().time >= last->time * (1 - kTie)) points.pop_back();
    points.push_back(*last);
    const int most = budget_.limits().trajectory_points;
    if (std::ssize(points) > most) {
      check_.FailValue("interval", *query_.interval,
                       absl::StrCat("long enough for at most ", most, " points in a flight of ",
                                    last->time, "; or set projectile.max_flight_time"));
    }
    if (result_.ending) return;
    if (!scene_.obstacles().empty()) {
      check_.Warn(
          "interval",
          "stops at the landing or the last contact, since the flight never ends; to go on, set "
          "projectile.max_flight_time");
    } else if (last->time == 0) {
      check_.Warn("interval", "has no effect: the flight sinks from the start; set landing_height");
    }
  }

  // Asked times run on past a landing or a time limit, but not past a stop.
  void FinishTimes(Ending ending) {
    const auto stopped = [&] {
      return ending.reason == EndReason::kObstacle || ending.reason == EndReason::kAtRest ||
             ending.reason == EndReason::kFuse;
    };
    if (read_ < order_.size() && !stopped()) {
      budget_.NextShot();
      const Watch watch{
          .until = std::max(0.0, query_.times[order_.back()]),
          .on_leg = [&](Flight& flight, double start,
                        double duration) { ReadTimes(flight, start, duration * (1 + kTie)); },
          .passage = {.ignored = {query_.ignore}}};
      ending = FollowBounces(scene_.obstacles(), scene_.frame().up, query_.projectile, model_,
                             launch_, watch, budget_);
    }
    Flight past(model_, launch_, budget_);
    const Path times = "times";
    for (size_t i = 0; i < asked_.size(); ++i) {
      const double time = query_.times[i];
      if (time < 0) asked_[i] = PointOf(past, 0, time);
      if (!asked_[i] && stopped()) asked_[i] = {time, ending.position, {}};
      if (!asked_[i]) continue;
      if (!IsFinite(asked_[i]->position) || !IsFinite(asked_[i]->velocity)) {
        check_.FailValue(times[i], time, "later: so far back, the damped speed overflows");
      }
      result_.points.push_back(*asked_[i]);
    }
    if (result_.points.size() < asked_.size()) {
      check_.Warn(times,
                  "has times that the work budget does not reach; their points are left out");
    }
  }

  void CountLandingTick() {
    if (!result_.landing || !model_.law.ticks()) return;
    const double ticks = result_.landing->time / model_.law.time_step();
    const double tick = std::max(1.0, std::ceil(ticks - kTie - 1e-14 * ticks));
    if (tick < 0x1p62) result_.landing_tick = static_cast<int64_t>(tick);
  }

  void WarnOfSpeedCap() {
    double top = Norm(launch_.velocity);
    for (const TrajectoryPoint& point : result_.points) {
      if (point.time >= 0) top = std::max(top, Norm(point.velocity));
    }
    for (const Contact& contact : result_.contacts) top = std::max(top, Norm(contact.velocity));
    if (result_.landing) top = std::max(top, Norm(result_.landing->velocity));
    if (result_.ending) top = std::max(top, Norm(result_.ending->velocity));
    if (model_.speed_cap > 0 && top > model_.speed_cap * (1 + kTie)) {
      check_.Warn("world.speed_cap",
                  absl::StrCat("is not applied: this flight reaches a speed of ", top,
                               ", which the engine would cut to ", model_.speed_cap));
    }
  }

  const SceneData& scene_;
  const TrajectoryQuery& query_;
  Validator& check_;
  Budget& budget_;
  FlightModel model_;
  State launch_;
  double landing_height_;
  std::vector<std::optional<TrajectoryPoint>> asked_;  // For each of the query's times.
  std::vector<size_t> order_;                          // Of those, from the earliest.
  size_t read_ = 0;                                    // Of `order_`.
  bool contacts_cut_ = false;
  TrajectoryResult result_;
};

}  // namespace

absl::StatusOr<TrajectoryResult> ComputeTrajectory(const Scene& scene, const TrajectoryQuery& query,
                                                   Budget* budget) {
  const SceneData& data = scene.data();
  Budget own_budget;
  Budget& work = budget != nullptr ? *budget : own_budget;
  work.NextShot();
  Validator check = data.NewValidator();
  Validate(data, query, work.limits().trajectory_points, check);
  if (!check.ok()) return check.status();

  std::optional<TrajectoryQuery> flat;
  if (check.saw_noise()) {
    Flatten(flat.emplace(query).projectile);
    flat->launch_position.z = flat->launch_velocity.z = 0;
    if (flat->aim_direction) flat->aim_direction->z = 0;
  }
  TrajectoryResult result = Recorder(data, flat ? *flat : query, check, work).Record();
  if (!work.status().ok()) return work.status();
  if (!check.ok()) return check.status();
  result.warnings = std::move(check.warnings());
  return result;
}

}  // namespace deadeye
