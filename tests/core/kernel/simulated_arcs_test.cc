#include "core/src/solve/kernel/simulated_arcs.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "deadeye/core/tactics/intercept.h"
#include "tests/core/kernel/checks.h"
#include "tests/core/kernel/drag_shots.h"
#include "tests/core/support/trials.h"

namespace deadeye {
namespace {

std::optional<SimulatedArcList> ArcsOf(const FlightModel& model, const Chase& chase) {
  Budget budget;
  return SimulatedArcs(model, chase, budget);
}

FlightModel DragModel(double quadratic_drag, double linear_drag = 0) {
  FlightModel model = EngineModel(Engine::kContinuous, linear_drag);
  model.air.quadratic_drag = quadratic_drag;
  return model;
}

// Each arc must hit to 0.1 mm in 100 m of flight, and one must be the shot itself.
testing::AssertionResult GivesBack(const DragShot& shot, const SimulatedArcList& arcs) {
  const Chase& chase = shot.chase;
  bool found = false;
  for (const auto& [time, launch] : arcs) {
    const double miss = Distance(FlyThroughAir(shot.model, launch, time), TargetAt(chase, time));
    const double length = std::max(Norm(chase.position), 0.1 * chase.speed * time);
    if (!(miss < 1e-6 * length))
      return testing::AssertionFailure()
             << "misses by " << miss << " of " << length << " at " << time << " in " << chase;
    if (!(std::abs(Norm(launch) - chase.speed) < 1e-13 * chase.speed)) {
      return testing::AssertionFailure() << "launches at " << Norm(launch);
    }
    found |= std::abs(time - shot.time) < 1e-3 * shot.time;
  }
  if (found) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "lost the arc at " << shot.time << " of " << chase;
}

TEST(SimulatedArcs, FindsAThousandLowArcsAndAThousandHighOnes) {
  Dice dice(1);
  for (int i = 0; i < Trials(2000); ++i) {
    const DragShot shot = OrdinaryDragShot(dice, i % 2 == 0, /*wind=*/i % 4 < 2 ? 0 : 2);
    const auto arcs = ArcsOf(shot.model, shot.chase);
    ASSERT_TRUE(arcs) << shot.chase;
    ASSERT_TRUE(GivesBack(shot, *arcs));
  }
}

TEST(SimulatedArcs, NeverLosesAnArcInAnyAirOrUnits) {
  Dice dice(2);
  int settled = 0;
  for (int i = 0; i < Trials(4000); ++i) {
    const double g = dice.Magnitude(1e-3, 1e4);
    const double terminal_speed = dice.Magnitude(1e-2, 1e4);
    const double speed = terminal_speed * dice.Magnitude(0.03, 30);
    const double slower = std::min(speed, terminal_speed);
    FlightModel model = DragModel(g / (terminal_speed * terminal_speed),
                                  dice.OneIn(4) ? g / terminal_speed * dice.Between(0, 1) : 0);
    model.gravity = dice.Direction() * g;
    if (dice.OneIn(2)) model.air.wind = dice.Direction() * (slower * dice.Between(0, 0.6));
    const DragShot shot =
        ShotAtTarget(model, dice.Direction() * speed, slower / g * dice.Magnitude(0.01, 8),
                     dice.Direction() * (slower * dice.Magnitude(0.01, 2)));
    if (const auto arcs = ArcsOf(model, shot.chase)) {
      ASSERT_TRUE(GivesBack(shot, *arcs));
      ++settled;
    }
  }
  EXPECT_GT(settled, Trials(2400));
}

TEST(SimulatedArcs, ShootsStraightUpAndDownOnEachSimdTarget) {
  OnEachSimdTarget([] {
    for (const double climb : {50, -50}) {
      const DragShot shot = ShotAtTarget(DragModel(0.004), {0, climb, 0}, 1.5, {});
      const SimulatedArcList arcs = ArcsOf(shot.model, shot.chase).value();
      EXPECT_EQ(arcs.size(), 2);
      EXPECT_TRUE(GivesBack(shot, arcs));
    }
  });
}

TEST(SimulatedArcs, KnowsTheEdgeOfReach) {
  // A vertical shot tops out at log(1 + k s^2 / g) / 2k.
  const double top = std::log1p(0.004 * 50 * 50 / 9.81) / 0.008;
  const auto count = [](Vec3 position) {
    return ArcsOf(DragModel(0.004), {position, {}, {}, kEarth, 50}).value().size();
  };
  EXPECT_EQ(count({0, top * 0.9999, 0}), 2);
  EXPECT_EQ(count({0, top, 0}), 1);
  EXPECT_EQ(count({0, top * 1.0001, 0}), 0);
  EXPECT_EQ(count({5000, 0, 0}), 0);
}

TEST(SimulatedArcs, TendsToTheVacuumAsDragVanishes) {
  for (const Chase& chase : ManyChases(200, OrdinaryChase)) {
    const FlightTimes vacuum = VacuumFlightTimes(chase);
    const SimulatedArcList arcs = ArcsOf(DragModel(1e-14), chase).value();
    ASSERT_EQ(arcs.size(), vacuum.count) << chase;
    for (size_t i = 0; i < arcs.size(); ++i) {
      EXPECT_NEAR(arcs[i].flight_time, vacuum.times[i], 1e-5 * vacuum.times[i]) << chase;
    }
  }
}

TEST(SimulatedArcs, LeavesWhatCouldHaveMoreArcsToTheGeneralSolver) {
  const Chase chase{{30, 0, 0}, {}, {}, kEarth, 40};
  const FlightModel model = DragModel(0.004);
  ASSERT_TRUE(ArcsOf(model, chase));
  EXPECT_FALSE(ArcsOf(model, {chase.position, {-35, 0, 0}, {}, kEarth, 40}));
  EXPECT_FALSE(ArcsOf(model, {chase.position, {}, kEarth, kEarth, 40}));
  EXPECT_FALSE(ArcsOf(model, {chase.position, {}, {}, {}, 40}));
  FlightModel spinning = model;
  spinning.air.magnus = 0.01;
  spinning.air.spin = {0, 10, 0};
  EXPECT_FALSE(ArcsOf(spinning, chase));
  FlightModel stepped = model;
  stepped.law = EngineModel(Engine::kPhysX, 0).law;
  EXPECT_FALSE(ArcsOf(stepped, chase));
}

TEST(SimulatedArcs, GiveTheBestTryAndLeastSpeedOfTheGeneralSearch) {
  Dice dice(3);
  for (int i = 0; i < 40; ++i) {
    const DragShot shot = OrdinaryDragShot(dice, /*high=*/false, /*wind=*/i % 2 == 0 ? 0 : 2);
    const Scene scene = Scene::Create({.wind = shot.model.air.wind}).value();
    Chase chase = shot.chase;
    while (!ArcsOf(shot.model, chase).value().empty()) chase.position = chase.position * 1.3;
    Budget budget;
    ASSERT_TRUE(SlowestArc(shot.model, chase, budget)) << chase;
    ASSERT_EQ(ClosestArc(shot.model, chase, budget).has_value(), i % 2 == 0) << chase;

    InterceptQuery query{.projectile = {.launch = FixedSpeed{chase.speed},
                                        .quadratic_drag = shot.model.air.quadratic_drag},
                         .target = {.position = chase.position, .velocity = chase.velocity}};
    const AimResult fast = ComputeIntercept(scene, query).value();
    query.shooter.barrel_length = 1e-12;  // No fast path takes a barrel.
    const AimResult general = ComputeIntercept(scene, query).value();
    const double speed = fast.required_speed.value();
    EXPECT_NEAR(speed, general.required_speed.value(), 2e-6 * speed) << chase;
    EXPECT_LE(fast.nearest.value().miss_distance, general.nearest.value().miss_distance + 1e-4)
        << chase;
    // So near the tangent, the fast path may pass the shot on; either way it must hit.
    query.shooter = {};
    query.projectile.launch = FixedSpeed{speed};
    EXPECT_EQ(ComputeIntercept(scene, query).value().outcome, Outcome::kHit) << chase;
  }
}

TEST(SimulatedArcs, ClaimsNothingOnceTheBudgetIsSpent) {
  Budget budget({.steps_per_shot = 10});
  EXPECT_FALSE(SimulatedArcs(DragModel(0.004), {{30, 0, 0}, {}, {}, kEarth, 40}, budget));
}

}  // namespace
}  // namespace deadeye
