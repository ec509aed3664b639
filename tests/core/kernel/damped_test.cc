#include <cmath>
#include <string>
#include <vector>

#include "core/src/flight/engine_presets.h"
#include "core/src/solve/kernel/flight_times.h"
#include "tests/core/kernel/checks.h"
#include "tests/core/support/trials.h"

namespace deadeye {
namespace {

constexpr double kHorizon = 40;

// A flight stepped to the horizon: how far a unit of launch speed, and of gravity, carries a body.
class SteppedFlight {
 public:
  explicit SteppedFlight(const FlightLaw& law)
      : drag_(law.ticks() ? 0 : law.decay()),
        ticks_(law.ticks()),
        step_(ticks_ ? law.time_step() : 1.0 / 64) {
    Node node;
    for (int i = 0; i * step_ < kHorizon + 2 * step_; ++i) {
      nodes_.push_back(node);
      const StepRule rule = ticks_ ? (i == 0 ? law.first_rule() : law.rule()) : Exact(step_);
      node = Step(node, rule);
    }
  }

  Vec3 PositionAt(double time, Vec3 launch, Vec3 gravity) const {
    const Node node = At(time);
    return launch * static_cast<double>(node.reach) + gravity * static_cast<double>(node.drop);
  }

  // Positive while the target is beyond every shot.
  double Gap(const Chase& chase, double time) const {
    return Distance(TargetAt(chase, time), PositionAt(time, {}, chase.gravity)) -
           PositionAt(time, {chase.speed, 0, 0}, {}).x;
  }

  // The start of each step over which the gap changes sign.
  std::vector<double> Crossings(const Chase& chase) const {
    std::vector<double> crossings;
    bool beyond = true;
    for (int i = 1; i * step_ <= kHorizon; ++i) {
      const Vec3 center = chase.gravity * static_cast<double>(nodes_[i].drop);
      if (beyond !=
          (Distance(TargetAt(chase, i * step_), center) > chase.speed * nodes_[i].reach)) {
        crossings.push_back((i - 1) * step_);
        beyond = !beyond;
      }
    }
    return crossings;
  }

  double step() const { return step_; }

 private:
  struct Node {
    long double keep = 1;
    long double gain = 0;
    long double reach = 0;
    long double drop = 0;
  };

  static Node Step(const Node& node, const StepRule& rule) {
    const auto [a, b, c, d] = rule;
    return {a * node.keep, a * node.gain + b, node.reach + c * node.keep,
            node.drop + c * node.gain + d};
  }

  // One step of dv/dt = g - drag v, by Taylor's series.
  StepRule Exact(double h) const {
    double drop = 0;
    double term = h * h / 2;
    for (int order = 3; order < 16; ++order) {
      drop += term;
      term *= -drag_ * h / order;
    }
    const double reach = h - drag_ * drop;
    return {1 - drag_ * reach, reach, reach, drop};
  }

  Node At(double time) const {
    const auto index = static_cast<size_t>(time / step_);
    const double rest = time - static_cast<double>(index) * step_;
    const Node& from = nodes_[index];
    const Node& to = nodes_[index + 1];
    if (!ticks_) return Step(from, Exact(rest));
    return {.reach = from.reach + (to.reach - from.reach) * rest / step_,
            .drop = from.drop + (to.drop - from.drop) * rest / step_};
  }

  double drag_;
  bool ticks_;
  double step_;
  std::vector<Node> nodes_;
};

// Walkers, jumpers, fliers and cars, seen from the side or from above.
Chase VariedChase(Dice& dice) {
  Chase chase = OrdinaryChase(dice);
  if (dice.OneIn(6)) chase.velocity = {};
  if (dice.OneIn(6)) chase.position.y *= 5;
  if (dice.OneIn(6)) chase.position = chase.position * dice.Magnitude(1e-4, 1);
  if (dice.OneIn(6)) chase.speed *= 10;
  if (dice.OneIn(4)) chase.acceleration = dice.OneIn(2) ? kEarth : dice.InBox(4, 0, 4);
  if (dice.OneIn(6)) chase.gravity = {};
  return chase;
}

// Scenes made to have up to four roots, and close ones.
Chase HardChase(Dice& dice) {
  Chase chase = dice.OneIn(2) ? FasterTargetChase(dice) : OrdinaryChase(dice);
  if (dice.OneIn(2)) chase.acceleration = dice.InBox(3, 15, 3);
  if (dice.OneIn(2)) chase.position = dice.InBox(10, 100, 10);
  if (dice.OneIn(2)) chase.velocity = dice.InBox(5, 80, 5);
  return chase;
}

// Each time must be a hit, and each change of sign must hold one of them.
testing::AssertionResult AgreesWithStepping(const SteppedFlight& flight, const Chase& chase,
                                            const FlightTimes& times) {
  for (const double time : times) {
    if (time < kHorizon &&
        !(std::abs(flight.Gap(chase, time)) <= 1e-12 * LargestTerm(chase, time))) {
      return testing::AssertionFailure()
             << "misses by " << flight.Gap(chase, time) << " at " << time;
    }
  }
  for (const double start : flight.Crossings(chase)) {
    const auto inside = [&](double time) { return start <= time && time <= start + flight.step(); };
    if (std::ranges::none_of(times, inside)) return testing::AssertionFailure() << "lost " << start;
  }
  if (times.count == 2 && !(times.times[0] < times.times[1])) {
    return testing::AssertionFailure() << "out of order";
  }
  return testing::AssertionSuccess();
}

// Every preset that suits scenes in metres and seconds, undamped and at two dampings.
std::vector<std::pair<std::string, FlightModel>> Models() {
  std::vector<std::pair<std::string, FlightModel>> models;
  for (const EnginePreset& preset : EnginePresets()) {
    if (preset.engine == Engine::kCustom || preset.fixed) continue;
    for (const double loss : {0.0, 0.1, 0.6}) {
      if (loss > 0 && preset.damping_form == DampingForm::kNone) continue;
      double damping = loss;
      if (preset.damping_form == DampingForm::kKeptPerSecond) damping = 1 - loss;
      if (preset.damping_form == DampingForm::kLostPerStep) damping = loss / 60;
      models.emplace_back("engine " + std::to_string(static_cast<int>(preset.engine)) +
                              ", damping " + std::to_string(damping),
                          EngineModel(preset.engine, damping));
    }
  }
  return models;
}

TEST(DampedFlightTimes, GivesEveryRootOrNothingInEveryEngine) {
  uint64_t seed = 0;
  for (const auto& [name, model] : Models()) {
    const SteppedFlight flight(model.law);
    for (const auto make : {VariedChase, HardChase}) {
      for (const Chase& chase : ManyChases(150, make, ++seed)) {
        if (const auto times = DampedFlightTimes(model.law, chase)) {
          ASSERT_TRUE(AgreesWithStepping(flight, chase, *times)) << name << ": " << chase;
        }
      }
    }
  }
}

TEST(DampedFlightTimes, SettlesNearlyAllOrdinaryScenes) {
  for (const auto& [name, model] : Models()) {
    const auto settled = [&law = model.law](const Chase& chase) {
      return DampedFlightTimes(law, chase).has_value();
    };
    EXPECT_GE(std::ranges::count_if(ManyChases(1000, OrdinaryChase), settled), 990) << name;
    EXPECT_GE(std::ranges::count_if(ManyChases(1000, VariedChase), settled), 970) << name;
  }
}

TEST(DampedFlightTimes, IsRightOrSilentAtTheEdgeOfReach) {
  for (const Engine engine : {Engine::kContinuous, Engine::kPhysX, Engine::kChipmunk}) {
    const FlightLaw law = EngineModel(engine, 0.3).law;
    const SteppedFlight flight(law);
    for (Chase chase : ManyChases(20, OrdinaryChase)) {
      // Close in on the least speed that reaches, through every margin on both sides.
      double slow = 1;
      double fast = 300;
      for (int i = 0; i < 40; ++i) {
        chase.speed = (slow + fast) / 2;
        (flight.Crossings(chase).empty() ? slow : fast) = chase.speed;
        if (const auto times = DampedFlightTimes(law, chase)) {
          ASSERT_TRUE(AgreesWithStepping(flight, chase, *times)) << chase;
        }
      }
    }
  }
}

TEST(DampedFlightTimes, SeparatesTheCloseRootsOfASlowShotThatFallsOntoItsTarget) {
  Dice dice(8);
  for (const Engine engine : {Engine::kContinuous, Engine::kPhysX}) {
    const FlightLaw law = EngineModel(engine, 0.01).law;
    const SteppedFlight flight(law);
    for (int i = 0; i < Trials(1000); ++i) {
      const Chase chase{{0, -dice.Between(1, 20), 0},
                        {},
                        {},
                        {0, -dice.Magnitude(1, 2e4), 0},
                        dice.Magnitude(0.02, 2)};
      if (const auto times = DampedFlightTimes(law, chase)) {
        ASSERT_EQ(times->count, 2) << chase;
        ASSERT_TRUE(AgreesWithStepping(flight, chase, *times)) << chase;
      }
    }
  }
}

TEST(DampedFlightTimes, GivesBackAShotThatArrivesExactlyOnATick) {
  const FlightLaw law = EngineModel(Engine::kGodot4In3D, 0.1).law;
  const SteppedFlight flight(law);
  for (int tick = 1; tick < 120; ++tick) {
    const double time = tick * law.time_step();
    const Chase chase{flight.PositionAt(time, {40, 9, 0}, kEarth), {}, {}, kEarth, 41};
    const auto times = DampedFlightTimes(law, chase);
    ASSERT_TRUE(times && times->count == 2) << tick;
    EXPECT_NEAR(times->times[0], time, 1e-12 * time);
  }
}

TEST(DampedFlightTimes, StopsShortWithoutGravity) {
  // The shot covers speed / drag = 20 in all.
  const FlightLaw law(0.5);
  EXPECT_TRUE(SameTimes(DampedFlightTimes(law, {{10, 0, 0}, {}, {}, {}, 10}).value(),
                        std::vector{2 * std::log(2.0)}, 1e-13));
  EXPECT_EQ(DampedFlightTimes(law, {{21, 0, 0}, {}, {}, {}, 10}).value().count, 0);
}

TEST(DampedFlightTimes, TendsToTheVacuumAsDragVanishes) {
  for (const Chase& chase : ManyChases(200, OrdinaryChase)) {
    const FlightTimes vacuum = VacuumFlightTimes(chase);
    for (const double drag : {1e-12, 1e-30, 1e-300}) {
      ASSERT_TRUE(SameTimes(DampedFlightTimes(FlightLaw(drag), chase).value(),
                            {vacuum.begin(), vacuum.end()}, 1e-9));
    }
  }
}

TEST(DampedFlightTimes, LeavesOddStepRulesToTheGeneralSolver) {
  const Chase chase{{30, 0, 0}, {}, {}, kEarth, 40};
  const StepRule usual{0.99, 0.02, 0.02, 0};
  for (const StepRule& rule : {StepRule{0, 0.02, 0.02, 0}, StepRule{1.01, 0.02, 0.02, 0}}) {
    EXPECT_FALSE(DampedFlightTimes(FlightLaw(0.02, rule, rule), chase));
  }
  EXPECT_FALSE(DampedFlightTimes(FlightLaw(0.02, usual, {1, 0, 0.01, 0}), chase));
}

TEST(DampedVolley, HitsWhereTheSingleSolveDoesOnEachSimdTarget) {
  std::vector<Chase> chases = ManyChases(101, VariedChase);
  for (Chase& chase : chases) chase.gravity = kEarth;
  for (const auto& [name, model] : Models()) {
    SCOPED_TRACE(name);
    const SteppedFlight flight(model.law);
    OnEachSimdTarget([&, &model = model] {
      for (const bool latest : {false, true}) {
        Volley volley(chases);
        volley.latest = latest;
        volley.max_flight_time = 6;
        volley.Run(model);
        EXPECT_LE(std::ranges::count(volley.outcomes, kUndecided), 5);
        for (size_t row = 0; row < chases.size(); ++row) {
          const Chase& chase = chases[row];
          const auto times = DampedFlightTimes(model.law, chase);
          if (!times || volley.outcomes[row] == kUndecided) continue;
          double expected = 0;
          for (const double time : *times) {
            if (time <= 6 && (latest || expected == 0)) expected = time;
          }
          const double time = volley.flight_times[row];
          ASSERT_NEAR(time, expected, 1e-11 * expected) << chase;
          ASSERT_EQ(volley.outcomes[row], expected > 0 ? Outcome::kHit : Outcome::kOutOfReach);
          if (expected == 0) continue;
          ASSERT_NEAR(Norm(volley.Launch(row)), chase.speed, 1e-12 * chase.speed) << chase;
          ASSERT_LE(
              Distance(flight.PositionAt(time, volley.Launch(row), kEarth), TargetAt(chase, time)),
              1e-12 * LargestTerm(chase, time))
              << chase;
        }
      }
    });
  }
}

}  // namespace
}  // namespace deadeye
