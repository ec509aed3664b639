// The launch modes. A new one is a class here, and a line in Constraint::Of.
#include "core/src/solve/constraint.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "core/src/flight/flight.h"
#include "core/src/math/overloaded.h"
#include "core/src/math/search.h"
#include "core/src/scene/validate.h"
#include "core/src/solve/heights.h"

namespace deadeye {
namespace {

// How far `v` lies above the cone of directions at a pitch.
double AboveCone(const Frame& frame, Vec3 v, double sine, double cosine) {
  return frame.Height(v) * cosine - Norm(frame.Ground(v)) * sine;
}

// Aims a member with a ground velocity and a climb, and gives their speed.
double LaunchAt(const Frame& frame, Vec3 ground, double climb, Member& member) {
  member.direction = UnitOr(ground + frame.up * climb, member.direction);
  return Norm(ground + frame.up * climb);
}

class Missing : public Constraint {
  void ValidateMode(const SceneData&, const Projectile&, Validator& check) const override {
    check.Fail("projectile.launch",
               "is missing; set one of projectile.speed, lateral, flight_time, pitch_degrees, "
               "apex_height, impact_pitch_degrees, least_speed and speed_range");
  }
};

class Speed : public Constraint {
 public:
  explicit Speed(double speed) {
    field = "projectile.speed";
    speeds = {speed, speed};
  }

  double Excess(const Problem&, const Member& member) const override {
    return (member.speed - speeds.fastest) * member.reach;
  }

  std::optional<FlightTimes> FlightTimesOf(const Problem& problem,
                                           const Chase& chase) const override {
    return DampedFlightTimes(problem.model.law, chase);
  }

 private:
  void ValidateMode(const SceneData&, const Projectile&, Validator& check) const override {
    check.Positive(field, speeds.fastest);
  }
};

class Slowest : public Constraint {
 public:
  Slowest() {
    field = "projectile.least_speed";
    preference = Preference::kLeastSpeed;
  }

 private:
  void ValidateMode(const SceneData&, const Projectile&, Validator&) const override {}
};

class BestInRange : public Constraint {
 public:
  explicit BestInRange(const SpeedRange& mode) {
    field = "projectile.speed_range";
    speeds = {mode.min_speed, mode.max_speed};
    preference = mode.preference;
  }

 private:
  void ValidateMode(const SceneData&, const Projectile&, Validator& check) const override {
    const Path path = field;
    check.Positive(path.Dot("max_speed"), speeds.fastest);
    check.Within(path.Dot("min_speed"), speeds.slowest, 0, speeds.fastest);
    check.Known(path.Dot("preference"), *preference, Preference::kLeastSpeed);
  }
};

class Lateral : public Constraint {
 public:
  explicit Lateral(const LateralLaunch& mode) : mode_(mode) {
    field = "projectile.lateral";
    needs_peak = mode.apex_height.has_value();
    needs_middle = mode.midflight_height.has_value();
    solves_gravity = needs_peak || needs_middle;
  }

  double Excess(const Problem& problem, const Member& member) const override {
    return (member.speed * Norm(problem.frame().Ground(member.direction)) - mode_.speed) *
           member.reach;
  }

  double Crease(const Problem& problem, const Member& member) const override {
    if (mode_.apex_height) return Headroom(problem, member, *mode_.apex_height);
    if (!mode_.midflight_height) return kInfinity;
    return MidflightSags(problem, member, *mode_.midflight_height).asked / 4;
  }

  bool Settle(const Problem& problem, Member& member) const override {
    return !mode_.apex_height || !ApexIsBelowTarget(problem, member, *mode_.apex_height);
  }

  std::optional<double> Conform(const Problem& problem, Member& member) const override {
    const Frame& frame = problem.frame();
    member.hits = member.hits && Settle(problem, member);
    return LaunchAt(frame, frame.Facing(member.direction).forward * mode_.speed,
                    frame.Height(member.direction) * member.speed, member);
  }

  // The world's gravity says nothing of how long a flight under a solved one can last. Drag on the
  // climb slows the shot over the ground, which an eighth of the speed allows for.
  TimeSpan Span(const Problem& problem) const override {
    if (!solves_gravity || !problem.model.simulated()) return SpanOf(problem, speeds);
    FlightModel weightless = problem.ModelOf({});
    weightless.push = problem.frame().Ground(weightless.push);
    TimeSpan span = SpanOf(problem.With(weightless), {mode_.speed / 8, mode_.speed});
    // A flight that outlasts the search is one that floats, with all but no gravity.
    span.complete = !problem.budget.exhausted();
    return span;
  }

  double OwnSpeed(const Problem&, double) const override { return mode_.speed; }

  // Seen from above, it is a fixed speed.
  std::optional<FlightTimes> FlightTimesOf(const Problem& problem,
                                           const Chase& chase) const override {
    const Frame& frame = problem.frame();
    const auto flat = [&](Vec3 v) { return frame.IsVertical(v) ? Vec3{} : frame.Ground(v); };
    const Chase plan{flat(chase.position), flat(chase.velocity), flat(chase.acceleration),
                     flat(solves_gravity ? problem.model.push : chase.gravity), mode_.speed};
    return IsZero(plan.position) ? std::nullopt : DampedFlightTimes(problem.model.law, plan);
  }

  Gravities GravitiesOf(const Problem& problem, const Member& member) const override {
    if (!solves_gravity) return {};
    const Heights heights = mode_.apex_height
                                ? ApexSags(problem, member, *mode_.apex_height)
                                : MidflightSags(problem, member, *mode_.midflight_height);
    const double per_sag = 1 / (member.flight_time * member.flight_time);
    const double push = problem.frame().Height(problem.model.push);
    return {heights.asked * per_sag + push, heights.flown * per_sag + push};
  }

 private:
  void ValidateMode(const SceneData& scene, const Projectile& projectile,
                    Validator& check) const override {
    const Path apex = "projectile.lateral.apex_height";
    const Path midflight = "projectile.lateral.midflight_height";
    check.Positive("projectile.lateral.speed", mode_.speed);
    if (mode_.apex_height) {
      check.NonNegative(apex, *mode_.apex_height);
      RefuseTopDown(scene, apex, check);
    }
    if (mode_.midflight_height) {
      check.Number(midflight, *mode_.midflight_height);
      RefuseTopDown(scene, midflight, check);
      if (mode_.apex_height) check.Fail(midflight, "is set beside apex_height; give one");
    }
    if (solves_gravity && projectile.gravity_scale) {
      check.Warn("projectile.gravity_scale", "has no effect where gravity is solved for");
    }
  }

  LateralLaunch mode_;
};

class FlightTime : public Constraint {
 public:
  explicit FlightTime(double time) {
    field = "projectile.flight_time";
    flight_time = time;
  }

  double Excess(const Problem&, const Member& member) const override {
    return (member.flight_time / *flight_time - 1) * member.size;
  }

  bool Settle(const Problem&, Member& member) const override {
    member.flight_time = *flight_time;
    return true;
  }

  // Only a turret leaves anything to search.
  TimeSpan Span(const Problem&) const override {
    return {0.99 * *flight_time, 0.99 * *flight_time, 1.03 * *flight_time};
  }

  double OwnSpeed(const Problem&, double distance) const override {
    return distance / *flight_time;
  }

 private:
  void ValidateMode(const SceneData&, const Projectile&, Validator& check) const override {
    check.Positive(field, *flight_time);
  }
};

// What the two modes that fix a pitch share.
class Slope : public Constraint {
 protected:
  Slope(const char* name, double degrees)
      : degrees_(degrees), sine_(SinDegrees(degrees)), cosine_(CosDegrees(degrees)) {
    field = name;
    fixes_angle = true;
  }

  double degrees_;
  double sine_;
  double cosine_;

 private:
  void ValidateMode(const SceneData& scene, const Projectile&, Validator& check) const override {
    if (!(std::abs(degrees_) < 90)) check.FailValue(field, degrees_, "above -90 and below 90");
    RefuseTopDown(scene, field, check);
  }
};

class Pitch : public Slope {
 public:
  explicit Pitch(double degrees) : Slope("projectile.pitch_degrees", degrees) {}

  double Excess(const Problem& problem, const Member& member) const override {
    return member.length * AboveCone(problem.frame(), member.direction, sine_, cosine_);
  }

  bool Settle(const Problem& problem, Member& member) const override {
    const Frame& frame = problem.frame();
    member.direction = frame.Facing(member.direction).forward * cosine_ + frame.up * sine_;
    return true;
  }

  std::optional<double> Conform(const Problem& problem, Member& member) const override {
    member.direction =
        problem.frame().Direction(problem.launcher.WorldYawDegrees(member), degrees_);
    return std::nullopt;
  }

  // Late shots point ever more nearly against gravity, and so away from this pitch.
  TimeSpan Span(const Problem& problem) const override {
    const double apart = std::abs(problem.frame().PitchDegrees(-problem.model.steady()) - degrees_);
    return UntilFallen(problem, SpanOf(problem, speeds),
                       {.share = SinDegrees(std::min(apart, 90.0))});
  }

  // In a vacuum the throw's height over the cone is rise t^2 + climb t - depth, give or take
  // drift t for the target's move over the ground. Its slope at any root is then at least
  // 2 sqrt(rise depth) - 2 drift, and where that is positive there is exactly one.
  std::optional<FlightTimes> FlightTimesOf(const Problem& problem,
                                           const Chase& chase) const override {
    const Frame& frame = problem.frame();
    const Vec3 bend = (chase.acceleration - chase.gravity) / 2;
    const double rise = frame.Height(bend) * cosine_;
    const double climb = frame.Height(chase.velocity) * cosine_;
    const double depth = -AboveCone(frame, chase.position, sine_, cosine_);
    const double drift = Norm(frame.Ground(chase.velocity)) * std::abs(sine_);
    if (!problem.model.law.vacuum() || !frame.IsVertical(bend) || rise <= 0 ||
        !(rise * depth > 2 * drift * drift)) {
      return std::nullopt;
    }
    const auto above = [&](double time) {
      return AboveCone(frame, chase.position + (chase.velocity + bend * time) * time, sine_,
                       cosine_);
    };
    const auto bound = [&](double slope, double margin) {
      const double time =
          margin * 2 * depth / (slope + std::sqrt(slope * slope + 4 * rise * depth));
      return Sample{time, above(time)};
    };
    const Sample early = bound(climb + drift, 1 - kTie);
    const Sample late = bound(climb - drift, 1 + kTie);
    if (!(early.value < 0 && late.value > 0)) return std::nullopt;
    return FlightTimes{{FindRoot(above, early, late)}, 1};
  }
};

class ImpactPitch : public Slope {
 public:
  explicit ImpactPitch(double degrees) : Slope("projectile.impact_pitch_degrees", degrees) {
    needs_arrival = true;
  }

  double Excess(const Problem& problem, const Member& member) const override {
    return member.flight_time *
           AboveCone(problem.frame(), ProfileOf(problem, member).velocity, sine_, cosine_);
  }

  // Only members have an arrival to go by, and the nearest try is no longer one.
  std::optional<double> Conform(const Problem& problem, Member& member) const override {
    member.hits = std::abs(Excess(problem, member)) <= member.noise;
    return std::nullopt;
  }
};

class Apex : public Constraint {
 public:
  explicit Apex(double height) : height_(height) {
    field = "projectile.apex_height";
    needs_peak = true;
  }

  double Excess(const Problem& problem, const Member& member) const override {
    const Heights roots = ApexRoots(problem, member, height_);
    return (roots.flown - roots.asked) * std::sqrt(Gravity(problem) / 2) * member.flight_time;
  }

  double Crease(const Problem& problem, const Member& member) const override {
    return Headroom(problem, member, height_);
  }

  bool Settle(const Problem& problem, Member& member) const override {
    return !ApexIsBelowTarget(problem, member, height_);
  }

  std::optional<double> Conform(const Problem& problem, Member& member) const override {
    const Vec3 ground = problem.frame().Ground(member.direction) * member.speed;
    return LaunchAt(problem.frame(), ground, ClimbSpeed(problem, member, ground, height_), member);
  }

  // Half the flight, and so a quarter of the fall, lies to one side of the apex. Ticks get a
  // margin.
  TimeSpan Span(const Problem& problem) const override {
    return UntilFallen(problem, SpanOf(problem, speeds),
                       {.share = Gravity(problem) / Norm(problem.model.steady()) / 6,
                        .extra = height_ + problem.shooter().barrel_length});
  }

  double OwnSpeed(const Problem& problem, double) const override {
    return std::sqrt(2 * Gravity(problem) * height_);
  }

 private:
  static double Gravity(const Problem& problem) {
    return -problem.frame().Height(problem.model.steady());
  }

  void ValidateMode(const SceneData& scene, const Projectile& projectile,
                    Validator& check) const override {
    check.NonNegative(field, height_);
    RefuseTopDown(scene, field, check);
    if (check.ok() && scene.frame().Height(scene.ModelOf(projectile).steady()) >= 0) {
      check.Fail(field, "is set; it needs gravity that pulls down");
    }
  }

  double height_;
};

template <class Mode, class... Arguments>
std::unique_ptr<const Constraint> Make(const Arguments&... arguments) {
  return std::make_unique<Mode>(arguments...);
}

}  // namespace

std::unique_ptr<const Constraint> Constraint::Of(const Launch& launch) {
  return std::visit(Overloaded{
                        [](std::monostate) { return Make<Missing>(); },
                        [](FixedSpeed mode) { return Make<Speed>(mode.speed); },
                        [](const LateralLaunch& mode) { return Make<Lateral>(mode); },
                        [](FixedFlightTime mode) { return Make<FlightTime>(mode.flight_time); },
                        [](FixedPitch mode) { return Make<Pitch>(mode.pitch_degrees); },
                        [](FixedApex mode) { return Make<Apex>(mode.apex_height); },
                        [](LeastSpeed) { return Make<Slowest>(); },
                        [](const SpeedRange& mode) { return Make<BestInRange>(mode); },
                        [](FixedImpactPitch mode) { return Make<ImpactPitch>(mode.pitch_degrees); },
                    },
                    launch);
}

void Constraint::Validate(const SceneData& scene, const Projectile& projectile,
                          Validator& check) const {
  ValidateMode(scene, projectile, check);
  const HeightRule& rule = projectile.height_rule;
  check.NonNegative("projectile.height_rule.full_height_distance", rule.full_height_distance);
  if (!needs_peak && !needs_middle && (rule.full_height_distance != 0 || rule.above_higher_end)) {
    check.Fail("projectile.height_rule", "is set; it needs a launch mode that asks for a height");
  }
  if (projectile.whole_ticks && scene.engine() == Engine::kContinuous) {
    check.Fail("projectile.whole_ticks", "is set; it needs world.engine");
  }
}

double Constraint::Excess(const Problem&, const Member& member) const {
  return std::max(member.speed - speeds.fastest, speeds.slowest - member.speed) * member.reach;
}

double Constraint::Crease(const Problem&, const Member&) const { return kInfinity; }

bool Constraint::Settle(const Problem&, Member&) const { return true; }

std::optional<double> Constraint::Conform(const Problem&, Member&) const { return std::nullopt; }

TimeSpan Constraint::Span(const Problem& problem) const { return SpanOf(problem, speeds); }

double Constraint::OwnSpeed(const Problem&, double) const {
  return speeds.fastest < kInfinity ? speeds.fastest : 0;
}

std::optional<FlightTimes> Constraint::FlightTimesOf(const Problem&, const Chase&) const {
  return std::nullopt;
}

Constraint::Gravities Constraint::GravitiesOf(const Problem&, const Member&) const { return {}; }

}  // namespace deadeye
