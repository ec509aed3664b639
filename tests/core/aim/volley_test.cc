#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "tests/core/aim/cases.h"
#include "tests/core/support/trials.h"

namespace deadeye::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::StartsWith;

void Append(std::vector<double>& column, Vec3 v) { column.insert(column.end(), {v.x, v.y, v.z}); }

Vec3 At(const std::vector<double>& column, size_t row) {
  return {column[3 * row], column[3 * row + 1], column[3 * row + 2]};
}

// What the single call says that a row with this arc should hold.
std::pair<Outcome, std::optional<Solution>> Expected(const AimResult& single, Arc arc,
                                                     bool is_free) {
  std::vector<std::pair<Solution, bool>> allowed;
  allowed.reserve(single.solutions.size());
  for (const Solution& shot : single.solutions) allowed.emplace_back(shot, true);
  for (const RejectedShot& rejected : single.rejected_shots) {
    if (rejected.contact && arc != Arc::kSoonestClear && !is_free)
      allowed.emplace_back(rejected.solution, false);
  }
  if (allowed.empty()) return {single.outcome, std::nullopt};
  std::ranges::sort(allowed, {},
                    [](auto& entry) { return entry.first.launch_time + entry.first.flight_time; });
  const auto& [shot, clear] = arc == Arc::kLatest ? allowed.back() : allowed.front();
  return clear ? std::pair{Outcome::kHit, std::optional(shot)}
               : std::pair{Outcome::kBlocked, std::optional<Solution>()};
}

template <class T>
concept TakesBareNumbers = requires { T{0, 2}; };
static_assert(!TakesBareNumbers<Column>, "They would be a null pointer and a size");

TEST(Volley, AColumnLeavesOutANumberThatIsNotWhole) {
  const std::vector<double> shooter{0, 0, 0, 1};
  const std::vector<double> targets{30, 0, 0, 0, 0, 30};
  const VolleyQuery query{
      .projectile = {.launch = FixedSpeed{30}},
      .shooter_positions = Column::OfBytes(Column(shooter).bytes().substr(0, 31)),
      .target_positions = targets};
  const std::vector<double> times = ComputeVolley(Scene(), query).value().flight_times;
  EXPECT_NEAR(times[0], 1.014, 1e-3);
  EXPECT_DOUBLE_EQ(times[1], times[0]);
}

TEST(Volley, EachRowIsItsSingleCall) {
  int hits = 0;
  for (int seed = 0; seed < Trials(240); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const bool plain = seed % 3 == 0;
    const Mode mode = plain ? Mode::kSpeed : static_cast<Mode>(seed % kModeCount);
    Case shared = RandomCase(mode, dice);
    if (plain) shared.query.shooter = {};
    if (dice.OneIn(plain ? 2 : 3)) shared.world.obstacles = {{"ball", Sphere{{12, 4, 0}, 6}}};
    std::vector<double> positions, targets, velocities, accelerations, speeds, drifts, facings,
        aims, delays;
    std::vector<Case> rows(9, shared);
    for (Case& row : rows) {
      Shooter& shooter = row.query.shooter;
      Append(positions, shooter.position = dice.InBox(5, 2));
      row.query.target = {dice.InBox(50, 6), dice.InBox(8, 1), dice.InBox(1, 1)};
      Append(targets, row.query.target.position);
      Append(velocities, row.query.target.velocity);
      Append(accelerations, row.query.target.acceleration);
      if (auto* fixed = std::get_if<FixedSpeed>(&row.query.projectile.launch)) {
        speeds.push_back(fixed->speed = dice.Between(15, 40));
      }
      if (plain) continue;
      Append(drifts, shooter.velocity = dice.InBox(4, 0));
      Append(facings, *(shooter.facing = dice.InBox(1, 0)));
      delays.push_back(shooter.launch_delay = dice.Between(0, 1));
      if (shooter.turret) Append(aims, *(shooter.turret->aim_direction = dice.InBox(1, 1)));
    }
    const auto arc = static_cast<Arc>(dice.Below(3));
    const auto volley = ComputeVolley(*Scene::Create(shared.world), {shared.query.projectile,
                                                                     shared.query.shooter,
                                                                     positions,
                                                                     targets,
                                                                     velocities,
                                                                     accelerations,
                                                                     speeds,
                                                                     drifts,
                                                                     facings,
                                                                     aims,
                                                                     delays,
                                                                     {},
                                                                     arc,
                                                                     {},
                                                                     {true, true, true, true}});
    ASSERT_TRUE(volley.ok()) << volley.status();

    for (size_t i = 0; i < rows.size(); ++i) {
      const auto [outcome, expected] = Expected(rows[i].Solve(), arc, mode >= Mode::kLeast);
      ASSERT_EQ(volley->outcomes[i], outcome) << i;
      const Solution shot = expected.value_or(Solution{});
      hits += expected.has_value();
      const double slack = 1e-9 * (1 + Norm(shot.impact_position) + Norm(shot.launch_velocity));
      EXPECT_NEAR(volley->flight_times[i], shot.flight_time, slack);
      EXPECT_NEAR(volley->launch_times[i], shot.launch_time, slack);
      EXPECT_LT(Distance(At(volley->launch_velocities, i), shot.launch_velocity), slack);
      EXPECT_LT(Distance(At(volley->launch_positions, i), shot.launch_position), slack);
      EXPECT_LT(Distance(At(volley->aim_directions, i), shot.aim_direction), slack);
      EXPECT_LT(Distance(At(volley->impact_positions, i), shot.impact_position), slack);
      ASSERT_EQ(volley->gravities.empty(),
                mode != Mode::kLateralApex && mode != Mode::kLateralMidflight);
      if (!volley->gravities.empty()) {
        EXPECT_EQ(At(volley->gravities, i), shot.gravity);
      }
    }
  }
  EXPECT_GE(hits, Trials(1000));
}

TEST(Volley, ABadRowFailsAlone) {
  const std::vector<double> targets{30, 0, 0, 30, NAN, 0, 0, 0, 0, 30, 0, 0, 2e12, 0, 0, 900, 0, 0};
  const std::vector<double> speeds{20, 20, 20, -1, 20, 20};
  for (const double barrel : {0.0, 1.0}) {
    const auto volley = ComputeVolley(
        {}, {.shooter = {.barrel_length = barrel}, .target_positions = targets, .speeds = speeds});
    ASSERT_TRUE(volley.ok()) << volley.status();
    EXPECT_THAT(volley->outcomes,
                ElementsAre(Outcome::kHit, Outcome::kInvalid, Outcome::kPointBlank,
                            Outcome::kInvalid, Outcome::kInvalid, Outcome::kOutOfReach));
    EXPECT_THAT(volley->row_errors,
                ElementsAre(StartsWith("target_positions[4]:"), StartsWith("speeds[3]:"),
                            StartsWith("target_positions[12]:")));
    EXPECT_THAT(std::span(volley->launch_velocities).subspan(3), ::testing::Each(0));
  }
}

TEST(Volley, NamesAColumnOfTheWrongLengthAndAFieldThatOneOverrides) {
  const std::vector<double> six{30, 0, 0, 40, 0, 0};
  const auto some = [&](size_t count) { return std::span(six).first(count); };
  const auto error = [](const VolleyQuery& query) {
    return std::string(ComputeVolley({}, query).status().message());
  };
  const Projectile gun{.launch = FixedSpeed{30}};
  EXPECT_THAT(error({.projectile = gun, .target_positions = some(5)}),
              StartsWith("target_positions:"));
  EXPECT_THAT(error({.projectile = gun, .target_positions = six, .target_velocities = some(3)}),
              StartsWith("target_velocities:"));
  EXPECT_THAT(error({.target_positions = six, .speeds = some(1)}), StartsWith("speeds:"));
  EXPECT_THAT(error({.target_positions = six}), StartsWith("projectile"));
  EXPECT_THAT(
      error({.projectile = {.launch = LeastSpeed{}}, .target_positions = six, .speeds = some(2)}),
      StartsWith("speeds:"));
  EXPECT_THAT(ComputeVolley({}, {.projectile = gun, .target_positions = some(3), .speeds = some(1)})
                  ->warnings,
              Contains(StartsWith("projectile.speed:")));
  EXPECT_TRUE(ComputeVolley({}, {.projectile = gun})->outcomes.empty());
}

}  // namespace
}  // namespace deadeye::testing
