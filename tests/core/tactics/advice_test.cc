#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "tests/core/support/reference.h"
#include "tests/core/tactics/aiming.h"

namespace deadeye::testing {
namespace {

// Every shot takes two seconds.
InterceptQuery Ask(const Target& target, const AdviceOptions& options = {}) {
  return {.projectile = {.launch = FixedFlightTime{2}}, .target = target, .advice = options};
}

Verdict VerdictOn(const InterceptQuery& query, const World& world = {}) {
  return Intercept(query, world).advice->verdict;
}

HoldReason OnlyReason(Reason expected, const InterceptQuery& query, const World& world = {}) {
  const Advice advice = *Intercept(query, world).advice;
  EXPECT_EQ(advice.verdict, Verdict::kHold);
  EXPECT_EQ(advice.reasons.size(), 1);
  EXPECT_EQ(advice.reasons.at(0).reason, expected);
  EXPECT_EQ(advice.wait_time, advice.reasons[0].wait_time);
  return advice.reasons[0];
}

Ring Square(double x, double z, double half) {
  return {{{x - half, 0, z - half},
           {x + half, 0, z - half},
           {x + half, 0, z + half},
           {x - half, 0, z + half}}};
}

const Target kRunner{.position = {0, 0, 30}, .velocity = {4, 0, 0}};

TEST(Advice, ASteadyRunnerIsWorthAShot) {
  const Advice advice = *Intercept(Ask(kRunner)).advice;
  EXPECT_EQ(advice.verdict, Verdict::kShoot);
  EXPECT_TRUE(advice.reasons.empty());
  EXPECT_EQ(advice.wait_time, 0);
  EXPECT_FALSE(advice.goal_shot);
}

TEST(Advice, WaitsForTopSpeed) {
  Target target{
      .position = {0, 0, 30}, .velocity = {1, 0, 0}, .acceleration = {2, 0, 0}, .max_speed = 10};
  const HoldReason reason = OnlyReason(Reason::kSpeedingUp, Ask(target));
  EXPECT_EQ(reason.value, 1);
  EXPECT_EQ(reason.threshold, 9);
  EXPECT_NEAR(*reason.wait_time, 4, 1e-12);
  EXPECT_EQ(VerdictOn(Ask(target, {.speed_tolerance = 0.95})), Verdict::kShoot);
  target.velocity.x = 9.01;
  EXPECT_EQ(VerdictOn(Ask(target)), Verdict::kShoot);
}

TEST(Advice, ASteadyTurnHasNoKnownEnd) {
  for (const double rate : {20, -180}) {
    Target target = kRunner;
    target.turn_rate_degrees = rate;
    const HoldReason reason = OnlyReason(Reason::kTurning, Ask(target));
    EXPECT_NEAR(reason.value, 2 * std::abs(rate), 1e-9);
    EXPECT_EQ(reason.threshold, 10);
    EXPECT_FALSE(reason.wait_time);
    EXPECT_EQ(VerdictOn(Ask(target, {.turn_tolerance_degrees = 400})), Verdict::kShoot);
  }
}

TEST(Advice, ASidewaysAccelerationAndACornerAreTurns) {
  Target target = kRunner;
  target.acceleration = {0, 0, 2};
  EXPECT_NEAR(OnlyReason(Reason::kTurning, Ask(target)).value, 45, 1e-9);
  const Target corner{.position = {0, 0, 30}, .samples = {{1.5, {6, 0, 30}}, {3, {6, 0, 36}}}};
  const HoldReason reason = OnlyReason(Reason::kTurning, Ask(corner));
  EXPECT_NEAR(reason.value, 90, 1e-9);
  EXPECT_EQ(reason.wait_time, 1.5);
  EXPECT_EQ(reason.point, (Vec3{6, 0, 30}));
}

TEST(Advice, StoppingJumpingAndSpinningOnTheSpotAreNoTurns) {
  for (const Target& target : {
           Target{.position = {0, 0, 30}, .velocity = {3.3, 0, 0.7}, .braking = 4.1},
           Target{.position = {0, 0, 30},
                  .velocity = {3, 5, 0},
                  .acceleration = kEarth,
                  .floor_height = 0},
           Target{.position = {0, 0, 30}, .turn_rate_degrees = 90},
       }) {
    EXPECT_EQ(VerdictOn(Ask(target)), Verdict::kShoot);
  }
}

TEST(Advice, ARunnerMustTurnAtAnEdgeOrAHole) {
  EXPECT_EQ(VerdictOn(Ask(kRunner, {.walkable_area = {{Square(0, 30, 9)}}})), Verdict::kShoot);
  for (const Polygon& area :
       {Polygon{Square(0, 30, 6)}, Polygon{Square(0, 30, 20), {Square(7, 30, 1)}}}) {
    const HoldReason reason =
        OnlyReason(Reason::kLeavesWalkableArea, Ask(kRunner, {.walkable_area = {area}}));
    EXPECT_NEAR(reason.value, 1.5, 1e-6);
    EXPECT_EQ(reason.threshold, 2);
    EXPECT_EQ(reason.wait_time, reason.value);
    EXPECT_LT(Distance(*reason.point, {6, 0, 30}), 1e-5);
  }
}

TEST(Advice, WaitsUntilTheRunnerIsOutFromBehindAWallOrAnAlly) {
  // The line of fire passes the near face's end, (3, 14), once the impact is at x = 3 * 30 / 14.
  const World world{.obstacles = {{"bob", Box{{0, 0, 15}, {3, 50, 1}}}}};
  const Target target{.position = {-8, 0, 30}, .velocity = {4, 0, 0}};
  const HoldReason reason = OnlyReason(Reason::kBlocked, Ask(target), world);
  EXPECT_EQ(reason.obstacle_name, "bob");
  EXPECT_NEAR(reason.value, 2.0 * 14 / 30, 1e-6);
  EXPECT_EQ(reason.threshold, 2);
  EXPECT_NEAR(*reason.wait_time, 3.0 * 30 / 14 / 4, 1e-4);
  EXPECT_EQ(
      OnlyReason(Reason::kAllyInTheWay, Ask(target, {.allies = {"bob"}}), world).obstacle_name,
      "bob");
  EXPECT_FALSE(OnlyReason(Reason::kBlocked, Ask({{0, 0, 30}}), world).wait_time);
}

TEST(Advice, WaitsUntilAnAllyHasWalkedOutOfTheLineOfFire) {
  // His side is on the line after 3 / 0.5 s, and the shot gets to his near face 14 / 15 s after
  // launch.
  const World world{
      .obstacles = {
          {.name = "bob", .shape = Box{{0, 0, 15}, {3, 50, 1}}, .velocity = {0.5, 0, 0}}}};
  const HoldReason reason =
      OnlyReason(Reason::kAllyInTheWay, Ask({{0, 0, 30}}, {.allies = {"bob"}}), world);
  EXPECT_NEAR(reason.wait_time.value(), 3 / 0.5 - 14.0 / 15, 1e-4);
}

TEST(Advice, AClearHighArcIsStillAShot) {
  const World world{.obstacles = {{"wall", Box{{0, 0, 15}, {30, 6, 1}}}}};
  InterceptQuery query = Ask({{0, 0, 30}});
  query.projectile.launch = FixedSpeed{25};
  const AimResult result = Intercept(query, world);
  EXPECT_EQ(result.rejected_shots.size(), 1);
  EXPECT_EQ(result.advice->verdict, Verdict::kShoot);
}

TEST(Advice, AnAllyInsideTheBlastIsInTheWay) {
  const World world{.obstacles = {{"bob", Sphere{{4, 0, 30}, 1}}}};
  const HoldReason reason = OnlyReason(
      Reason::kAllyInTheWay, Ask({{0, 0, 30}}, {.allies = {"bob"}, .blast_radius = 3.1}), world);
  EXPECT_LT(Distance(*reason.point, {3, 0, 30}), 1e-9);
  EXPECT_EQ(VerdictOn(Ask({{0, 0, 30}}, {.allies = {"bob"}, .blast_radius = 2.9}), world),
            Verdict::kShoot);
}

TEST(Advice, WaitsForATargetToComeWithinReach) {
  InterceptQuery query = Ask({.position = {0, 0, 100}, .velocity = {0, 0, -2}});
  query.projectile.launch = FixedSpeed{20};
  const double wait = *OnlyReason(Reason::kNoShot, query).wait_time;
  query.target.position.z = 100 - 2 * wait;
  EXPECT_EQ(VerdictOn(query), Verdict::kShoot);
  query.target.position.z += 0.01;
  EXPECT_EQ(VerdictOn(query), Verdict::kHold);
}

TEST(Advice, ADodgeIsWeighedAgainstTheBlast) {
  Target target = kRunner;
  target.radius = 0.5;
  for (const auto& [dodge, distance] : {std::pair{Dodge{.acceleration = 4}, 8.0},
                                        {Dodge{.speed = 3, .reaction_time = 0.5}, 4.5},
                                        {Dodge{4, 2, 0.5}, 2.5}}) {
    const HoldReason reason =
        OnlyReason(Reason::kCanDodge, Ask(target, {.dodge = dodge, .blast_radius = 1}));
    EXPECT_DOUBLE_EQ(reason.value, distance);
    EXPECT_EQ(reason.threshold, 1.5);
    EXPECT_EQ(VerdictOn(Ask(target, {.dodge = dodge, .blast_radius = distance})), Verdict::kShoot);
  }
  EXPECT_EQ(VerdictOn(Ask(target, {.dodge = Dodge{.speed = 9, .reaction_time = 3}})),
            Verdict::kShoot);
}

TEST(Advice, TheGoalShotLandsAsTheTargetArrives) {
  const Target walker{.position = {0, 0, 30}, .path = WaypointPath{{{20, 0, 30}}, 2}};
  // The last shooter is out of range of the goal at first.
  for (const Shooter& shooter :
       {Shooter{}, Shooter{.launch_delay = 0.5, .turret = Turret{Vec3{-1, 0, 0}, 90}},
        Shooter{.position = {-40, 0, 0}, .velocity = {6, 0, 0}}}) {
    InterceptQuery query = Ask(walker);
    query.projectile.launch = FixedSpeed{25};
    query.shooter = shooter;
    const HoldReason reason = OnlyReason(Reason::kGoalKnown, query);
    const Solution shot = Intercept(query).advice->goal_shot.value();
    EXPECT_EQ(reason.value, 10);
    EXPECT_NEAR(shot.launch_time + shot.flight_time, 10, 1e-9);
    EXPECT_LT(
        Distance(shot.launch_position, shooter.position + shooter.velocity * shot.launch_time),
        1e-9);
    const Vec3 impact =
        ReferenceFlight({}, query.projectile, kEarth)
            .Position({shot.launch_position, shot.launch_velocity}, shot.flight_time);
    EXPECT_LT(Distance(impact, {20, 0, 30}), 1e-9);
    const double turn = shooter.turret ? (90 + shot.yaw_degrees) / 90 : 0;
    EXPECT_NEAR(*reason.wait_time, shot.launch_time - shooter.launch_delay - turn, 1e-9);
  }
}

TEST(Advice, AGoalThatIsTooNearHasNoGoalShot) {
  const Advice advice =
      *Intercept(Ask({.position = {0, 0, 30}, .path = WaypointPath{{{2, 0, 30}}, 2}})).advice;
  EXPECT_EQ(advice.verdict, Verdict::kShoot);
  EXPECT_FALSE(advice.goal_shot);
}

TEST(Advice, EveryReasonIsListedAndTheLongestWaitCounts) {
  const Target target{.position = {0, 0, 30}, .acceleration = {2, 0, 0}, .max_speed = 10};
  AdviceOptions options{.walkable_area = {{Square(0, 30, 1)}}};
  const Advice advice = *Intercept(Ask(target, options)).advice;
  EXPECT_EQ(advice.reasons.size(), 2);
  EXPECT_NEAR(*advice.wait_time, 4.5, 1e-12);
  options.dodge = Dodge{.speed = 1};
  EXPECT_FALSE(Intercept(Ask(target, options)).advice->wait_time);
}

TEST(Advice, BadOptionsNameTheirField) {
  EXPECT_EQ(RefusedField(Ask(kRunner, {.speed_tolerance = 2})), "advice.speed_tolerance");
  EXPECT_EQ(RefusedField(Ask(kRunner, {.turn_tolerance_degrees = -1})),
            "advice.turn_tolerance_degrees");
  EXPECT_EQ(RefusedField(Ask(kRunner, {.dodge = Dodge{}})), "advice.dodge");
  EXPECT_EQ(RefusedField(Ask(kRunner, {.blast_radius = NAN})), "advice.blast_radius");
  const Ring bow_tie{{{0, 0, 0}, {1, 0, 1}, {1, 0, 0}, {0, 0, 1}}};
  EXPECT_TRUE(RefusedField(Ask(kRunner, {.walkable_area = {{Square(0, 0, 1)}, {bow_tie}}}))
                  .starts_with("advice.walkable_area[1].outline"));
  EXPECT_TRUE(WarnsOf(Intercept(Ask(kRunner, {.allies = {"nobody"}})), "advice.allies[0]"));
}

}  // namespace
}  // namespace deadeye::testing
