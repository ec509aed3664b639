#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "deadeye/core/deadeye.h"
#include "tests/core/support/dice.h"
#include "tests/core/support/game.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/trials.h"

namespace deadeye {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

Vec3 At(const std::vector<double>& column, size_t row) {
  return {column[3 * row], column[3 * row + 1], column[3 * row + 2]};
}

// A barrel of no account takes the volley off the kernel.
TEST(Creeps, EveryHitLandsAndTheKernelAgreesWithTheGeneralSolver) {
  int hits = 0;
  for (int seed = 0; seed < Trials(8); ++seed) {
    Dice dice(seed);
    const World world{.gravity = Vec3{0, seed % 4 == 0 ? 0 : -9.81, 0},
                      .engine = seed % 2 == 0 ? Engine::kContinuous : Engine::kBox2D2,
                      .time_step = 0.02};
    VolleyQuery query{.projectile = {.launch = FixedSpeed{22}, .linear_damping = seed % 3 * 0.1},
                      .outputs = {.impact_positions = true}};
    query.paths.resize(3);
    for (WaypointPath& path : query.paths) {
      path = {{dice.InBox(40, 0)}, dice.Between(2, 8)};
      for (int i = 0; i < 12; ++i)
        path.waypoints.push_back(path.waypoints.back() + dice.InBox(8, 1));
    }
    std::vector<int32_t> indices(300);
    std::vector<double> distances;
    for (int32_t& index : indices) {
      index = dice.Below(3);
      distances.push_back(dice.Between(0, 90));
    }
    query.path_indices = indices;
    query.path_distances = distances;
    const Scene scene = Scene::Create(world).value();
    const VolleyResult fast = ComputeVolley(scene, query).value();
    query.shooter.barrel_length = 1e-12;
    const VolleyResult general = ComputeVolley(scene, query).value();
    ASSERT_EQ(fast.outcomes, general.outcomes) << seed;
    for (size_t row = 0; row < indices.size(); ++row) {
      if (fast.outcomes[row] != Outcome::kHit) continue;
      ++hits;
      const WaypointPath& path = query.paths[indices[row]];
      const double time = fast.flight_times[row];
      const Vec3 creep = testing::ReferencePosition({.position = path.waypoints[0], .path = path},
                                                    distances[row] / path.speed + time);
      const testing::ReferenceFlight flight(world, query.projectile, *world.gravity);
      EXPECT_LT(Distance(flight.Position({{}, At(fast.launch_velocities, row)}, time), creep),
                1e-7);
      EXPECT_LT(Distance(At(fast.impact_positions, row), creep), 1e-7);
      EXPECT_NEAR(general.flight_times[row], time, 1e-7);
    }
  }
  EXPECT_GT(hits, Trials(1000));
}

TEST(Creeps, ABadRowFailsAlone) {
  const std::vector<double> targets{0, 0, 0, 30, 0, 0, 0, 0, 0, 0, 0, 0};
  const std::vector<int32_t> indices{0, -1, 1, 0};
  const std::vector<double> distances{1, 0, 0, NAN};
  const VolleyResult result = ComputeVolley({}, {.projectile = {.launch = FixedSpeed{30}},
                                                 .target_positions = targets,
                                                 .paths = {{{{20, 0, 0}, {20, 0, 9}}, 3}},
                                                 .path_indices = indices,
                                                 .path_distances = distances})
                                  .value();
  EXPECT_THAT(result.outcomes,
              ElementsAre(Outcome::kHit, Outcome::kHit, Outcome::kInvalid, Outcome::kInvalid));
  EXPECT_THAT(result.row_errors,
              ElementsAre(StartsWith("path_indices[2]:"), StartsWith("path_distances[3]:")));
}

TEST(Mounts, EachRowHasItsSingleCallsAnglesAndAZeroQuaternionFailsAlone) {
  Dice dice(1);
  const Scene scene = Scene::Create({.engine = Engine::kUnity3D}).value();
  const Projectile shell{.launch = FixedSpeed{45}, .quadratic_drag = 0.004};
  const Shooter tank{.barrel_length = 2, .max_pitch_degrees = 30, .turret = Turret{{}, 60, 30}};
  std::vector<double> targets, velocities, orientations, spins;
  std::vector<AimResult> singles;
  for (int i = 0; i < Trials(200); ++i) {
    InterceptQuery query{
        .projectile = shell, .shooter = tank, .target = {dice.InBox(70, 3), dice.InBox(6, 0)}};
    const Quaternion turn = query.shooter.orientation.emplace(game::Rotation(dice.InBox(0.2, 3)));
    query.shooter.angular_velocity = dice.InBox(0.05, 0.1);
    singles.push_back(ComputeIntercept(scene, query).value());
    orientations.insert(orientations.end(), {turn.x, turn.y, turn.z, turn.w});
    for (const auto& [column, v] : {std::pair{&targets, query.target.position},
                                    {&velocities, query.target.velocity},
                                    {&spins, query.shooter.angular_velocity}}) {
      column->insert(column->end(), {v.x, v.y, v.z});
    }
  }
  std::fill_n(orientations.begin(), 4, 0);
  const VolleyResult volley = ComputeVolley(scene, {.projectile = shell,
                                                    .shooter = tank,
                                                    .target_positions = targets,
                                                    .target_velocities = velocities,
                                                    .outputs = {.mount_angles = true},
                                                    .shooter_orientations = orientations,
                                                    .shooter_angular_velocities = spins})
                                  .value();
  EXPECT_THAT(volley.row_errors, ElementsAre(StartsWith("shooter_orientations[0]: is zero")));
  for (size_t row = 1; row < singles.size(); ++row) {
    ASSERT_EQ(volley.outcomes[row], singles[row].outcome) << row;
    if (singles[row].solutions.empty()) continue;
    EXPECT_NEAR(volley.mount_angles[2 * row], singles[row].solutions[0].mount_yaw_degrees.value(),
                1e-4)
        << row;
    EXPECT_NEAR(volley.mount_angles[2 * row + 1],
                singles[row].solutions[0].mount_pitch_degrees.value(), 1e-4)
        << row;
  }
}

}  // namespace
}  // namespace deadeye
