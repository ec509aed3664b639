#include "core/src/query/intercept/trigger.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "core/src/flight/flight.h"
#include "core/src/math/search.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/judge.h"
#include "core/src/solve/time_span.h"

namespace deadeye {
namespace {

constexpr size_t kMostWindows = 128;

// A launch, which ends where it is closest to the target's centre.
struct Pass {
  Shot shot;
  double miss = kInfinity;
};

class WindowSearch {
 public:
  WindowSearch(const Problem& problem, const Trigger& trigger)
      : problem_(problem),
        aim_(UnitOr(trigger.aim_direction.value_or(Vec3{}), -problem.frame().up)),
        first_(problem.delay()),
        last_(first_ + trigger.max_wait),
        radius_(problem.target_radius + problem.projectile.radius) {
    FindSpan();
  }

  AimResult Run() {
    std::vector<double> edges{first_};
    const auto clearance = [&](double time) {
      Pass pass = PassAt(time, Accuracy::kRough);
      double size = SizeOf(pass);
      if (flight_changes_ && std::abs(pass.miss - radius_) < kRoughError * size) {
        pass = PassAt(time, Accuracy::kExact);
      }
      if (pass.miss < nearest_.miss) nearest_ = pass;
      const double noise = (problem_.model.simulated() ? 1e-7 : 100 * kRounding) * size;
      const double value = pass.miss - radius_;
      return Sample{time, std::abs(value) < noise / 10 ? 0 : value, noise};
    };
    const std::vector<double> times = LaunchTimes();
    if (last_ > first_) {
      FindRoots(clearance, times, kTie, problem_.budget, [&](double time) {
        edges.push_back(time);
        return edges.size() <= 2 * kMostWindows;
      });
    }
    cut_short_ = edges.size() > 2 * kMostWindows || problem_.budget.exhausted();
    if (!cut_short_) edges.push_back(last_);
    problem_.budget.NextShot();

    const auto touches = [&](double time) {
      const Sample sample = clearance(time);
      return sample.value <= sample.noise;
    };
    for (size_t i = 0; i + 1 < edges.size(); ++i) {
      if (touches((edges[i] + edges[i + 1]) / 2)) {
        AddWindows(edges[i], edges[i + 1]);
      } else if (i > 0 &&
                 (result_.firing_windows.empty() ||
                  result_.firing_windows.back().closes < edges[i]) &&
                 !touches((edges[i - 1] + edges[i]) / 2)) {
        AddWindows(edges[i], edges[i]);  // It only grazes.
      }
    }
    if (result_.solutions.empty()) Explain(times);
    return std::move(result_);
  }

  bool cut_short() const { return cut_short_ || problem_.budget.exhausted(); }

 private:
  static constexpr double kRoughError = 1e-3;  // Of a shot's size.

  double SizeOf(const Pass& pass) const {
    return Norm(problem_.Gap(pass.shot.launch_time, pass.shot.impact_time())) +
           pass.shot.speed * pass.shot.flight_time + Norm(problem_.shooter().position);
  }

  // The flight times that matter, for launches at either end of the wait and in the middle.
  void FindSpan() {
    span_ = {.smooth_until = kInfinity};
    for (const double time : {first_, (first_ + last_) / 2, last_}) {
      Shooter shooter = problem_.shooter();
      shooter.launch_delay = time;
      const Launcher launcher(problem_.scene, shooter,
                              problem_.course.Position(0) - shooter.position);
      const Problem later = problem_.With(launcher);
      const double near = radius_ + 2 * shooter.barrel_length + kTie * Norm(shooter.position);
      const TimeSpan span = SpanOf(later, problem_.constraint.speeds);
      span_.smooth_until = std::fmin(span_.smooth_until,
                                     std::fmax(span.smooth_until / 2, near / NaturalSpeed(later)));
      // The closest approach may come after the last time at which a hit could.
      span_.last = std::max(span_.last, std::min(1.5 * span.last, problem_.max_flight_time()));
    }
  }

  // Even steps through the wait, and closer ones where the target or the mount turns.
  std::vector<double> LaunchTimes() const {
    constexpr double kMostCells = 1024;
    const double turns =
        (std::abs(problem_.course.turn_rate()) + problem_.launcher.spin_rate()) * (last_ - first_);
    const auto corners = std::ranges::count_if(problem_.course.legs(), [&](const Course::Leg& leg) {
      return leg.start < last_ + span_.last;
    });
    return EvenKnots(first_, last_,
                     static_cast<int>(std::min(kMostCells, 3 + 2 * static_cast<double>(corners) +
                                                               turns / (std::numbers::pi / 4))));
  }

  Pass PassAt(double launch_time, Accuracy accuracy) {
    const Launcher& launcher = problem_.launcher;
    const Shot shot{.launch_time = launch_time,
                    .direction = launcher.Turned(aim_, launch_time),
                    .speed = problem_.constraint.speeds.fastest,
                    .gravity = problem_.model.gravity};
    const State launch = launcher.Launch(shot);
    // From a mount that keeps its course, every launch is the same flight from another place.
    if (!flight_ || flight_changes_ || !problem_.model.simulated()) {
      model_ = problem_.ModelOf(shot);
      flight_.emplace(model_, launch, problem_.budget,
                      flight_changes_ ? accuracy : Accuracy::kExact);
    }
    const Vec3 shift = launch.position - flight_->launch().position;

    Pass pass{shot};
    const auto closing = [&](double time) {
      problem_.budget.Spend(2);
      const State body = flight_->At(time);
      const Course::Leg target = problem_.course.At(launch_time + time);
      const Vec3 gap = target.position - body.position - shift;
      const double miss = Norm(gap);
      if (miss < pass.miss) {
        pass.miss = miss;
        pass.shot.flight_time = time;
      }
      const Vec3 velocity = target.velocity - flight_->SlopeAt(time, body);
      // The miss is level at its least, so its square root is accuracy enough.
      const double rate = Dot(gap, velocity);
      return std::abs(rate) < 1e-6 * miss * Norm(velocity) ? 0 : rate;
    };
    Sample before{0, closing(0)};
    for (const double time : SearchTimes(problem_, launch_time, span_, 2)) {
      const Sample now{time, closing(time)};
      if (before.value < 0 && now.value > 0) FindRoot(closing, before, now);
      before = now;
    }
    return pass;
  }

  Pass Closest(std::span<const double> times) {
    Pass best = PassAt(times[0], Accuracy::kExact);
    // Unlike the miss, its square is smooth through the centre.
    const auto square = [&](double time) {
      return std::pow(PassAt(time, Accuracy::kExact).miss, 2);
    };
    for (const Sample& dip : FindMinima(square, times, flight_changes_ ? 1e-3 : 1e-6)) {
      if (dip.value < best.miss * best.miss) best = PassAt(dip.x, Accuracy::kExact);
    }
    return best;
  }

  void AddWindow(double opens, double closes) {
    const Shot best = Closest(EvenKnots(opens, closes, opens < closes ? 4 : 1)).shot;
    Judge judge(problem_, best);
    const std::optional<Solution> solution = judge.Describe();
    const size_t known = result_.solutions.size();
    if (solution) judge.File(*solution, result_);
    if (result_.solutions.size() > known)
      result_.firing_windows.push_back({opens, closes, *solution});
  }

  // The stretches between two launch times in which the shot is usable, or else the whole as a
  // rejected shot.
  void AddWindows(double opens, double closes) {
    if (opens == closes || (problem_.scene.obstacles().empty() && problem_.model.speed_cap == 0)) {
      return AddWindow(opens, closes);
    }
    const auto usable = [&](double time) {
      return Judge(problem_, PassAt(time, Accuracy::kExact).shot).IsUsable();
    };
    constexpr int kCells = 12;
    constexpr int kHalvings = 12;
    std::optional<double> since;
    bool any = false;
    double before = opens;
    for (const double time : EvenKnots(opens, closes, kCells)) {
      if (usable(time) != since.has_value()) {
        if (since) AddWindow(*since, FindEdge(usable, before, time, kHalvings));
        since = since ? std::nullopt
                      : std::optional(time == opens ? opens
                                                    : FindEdge(usable, time, before, kHalvings));
        any = true;
      }
      before = time;
    }
    if (since || !any) AddWindow(since.value_or(opens), closes);
  }

  void Explain(std::span<const double> times) {
    const bool blocked =
        std::ranges::count(result_.rejected_shots, Rejection::kBlocked, &RejectedShot::reason) > 0;
    result_.outcome = cut_short()                      ? Outcome::kNotConverged
                      : blocked                        ? Outcome::kBlocked
                      : result_.rejected_shots.empty() ? Outcome::kOutOfReach
                                                       : Outcome::kOutOfLimits;
    if (result_.outcome != Outcome::kOutOfReach) return;
    const double cell = times[1] - times[0];
    const double near = nearest_.shot.launch_time;
    const Shot shot =
        Closest(EvenKnots(std::max(first_, near - cell / 2), std::min(last_, near + cell / 2), 4))
            .shot;
    Judge judge(problem_, shot);
    if (shot.flight_time > 0 && !judge.BrokenLimit()) result_.nearest = judge.Describe();
    if (problem_.budget.exhausted()) result_.nearest.reset();
  }

  const Problem& problem_;
  Vec3 aim_;
  double first_;
  double last_;
  double radius_;
  bool flight_changes_ = problem_.model.simulated() &&
                         (problem_.launcher.Swerve(1) + problem_.launcher.spin_rate() > 0 ||
                          (!problem_.model.layers.empty() &&
                           problem_.frame().Height(problem_.shooter().velocity) != 0));
  TimeSpan span_;
  FlightModel model_;
  std::optional<Flight> flight_;
  Pass nearest_;
  bool cut_short_ = false;
  AimResult result_{{.outcome = Outcome::kHit}};
};

}  // namespace

void ValidateTrigger(const SceneData& scene, const InterceptQuery& query, Validator& check) {
  const Trigger& trigger = query.trigger.value();
  const auto* mode = std::get_if<FixedSpeed>(&query.projectile.launch);
  if (mode == nullptr) {
    return check.Fail("trigger",
                      "is set; it needs projectile.speed as the launch mode, which may be 0");
  }
  check.NonNegative("projectile.speed", mode->speed);
  Constraint::Of(FixedSpeed{1})->Validate(scene, query.projectile, check);
  check.NonNegative("trigger.max_wait", trigger.max_wait);
  const auto pushes = [](const Phase& phase) { return phase.thrust != 0 && !phase.along_velocity; };
  if (trigger.aim_direction) {
    check.Direction("trigger.aim_direction", *trigger.aim_direction);
  } else if (mode->speed > 0 || query.shooter.barrel_length > 0 ||
             std::ranges::any_of(query.projectile.phases, pushes)) {
    check.Fail("trigger.aim_direction", "is missing; a speed, a barrel or thrust needs it");
  }
  for (const auto& [path, set] : {std::pair{"shooter.turret", query.shooter.turret.has_value()},
                                  {"projectile.whole_ticks", query.projectile.whole_ticks},
                                  {"method", query.method != Method::kExact},
                                  {"scatter", query.scatter.has_value()}}) {
    if (set) check.Fail(path, "is set; it cannot be combined with a trigger, whose aim is given");
  }
  if (query.target.radius + query.projectile.radius == 0) {
    check.Warn("trigger", "opens a window only for a dead-centre hit: set target.radius");
  }
}

absl::Status FindFiringWindows(const Problem& problem, const Trigger& trigger, Validator& check,
                               AimResult& result) {
  WindowSearch search(problem, trigger);
  result = search.Run();
  if (search.cut_short() && result.outcome == Outcome::kHit) {
    check.Warn("trigger.max_wait",
               "was not searched to its end within the work budget: there may be later windows");
  }
  return problem.budget.status();
}

}  // namespace deadeye
