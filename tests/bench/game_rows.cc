// Shots with the features combined as a game would, each beside a shot under plain drag.
#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "deadeye/core/deadeye.h"
#include "tests/bench/table.h"
#include "tests/core/planted/plant.h"
#include "tests/core/support/dice.h"
#include "tests/core/support/game.h"

namespace deadeye::bench {
namespace {

constexpr double kDrag = 0.004;
constexpr int kShots = 15;

struct Request {
  World world;
  InterceptQuery query;
};
using Feature = std::function<void(Request&, Dice&)>;

void AddTicks(Request& request, Dice&) { request.world.engine = Engine::kUnity3D; }
void AddBarrel(Request& request, Dice&) { request.query.shooter.barrel_length = 2; }
void AddTurret(Request& request, Dice& dice) {
  request.query.shooter.turret = {dice.InBox(1, 0), 60, 30};
}
void AddSpin(Request& request, Dice& dice) {
  request.query.projectile.spin = dice.Direction() * 20;
  request.query.projectile.magnus = 0.003;
}
void AddInheritance(Request& request, Dice& dice) {
  request.query.shooter.velocity = dice.InBox(4, 0);
  request.query.shooter.velocity_inheritance = 1;
}
void AddPath(Request& request, Dice& dice) {
  Target& target = request.query.target;
  target.path = WaypointPath{.speed = Norm(target.velocity) + 0.1};
  target.velocity = {};
  for (int i = 0; i < 4; ++i) target.path->waypoints.push_back(target.position + dice.InBox(10, 0));
}
void AddRollingHull(Request& request, Dice& dice) {
  Shooter& shooter = request.query.shooter;
  shooter.orientation = game::Rotation(dice.InBox(0.2, 3));
  shooter.angular_velocity = dice.InBox(0.05, 0.05);
  shooter.acceleration = dice.InBox(1, 0);
  shooter.hand_offset = {1, 2, 0};
}
void AddBurn(Request& request, Dice&) {
  request.query.projectile.phases = {{.duration = 1, .thrust = 20}};
}
void AddTopSpeed(Request& request, Dice&) { request.query.projectile.top_speed = 50; }
void AddLayers(Request& request, Dice&) { request.world.air_layers = {{0, 1}, {200, 0.5}}; }
void AddAdvice(Request& request, Dice&) { request.query.advice.emplace(); }
void AddWall(Request& request, Dice&) {
  request.world.obstacles = {{"wall", Box{{10, 0, 0}, {0.5, 500, 500}}}};
  request.query.target.position = {Norm(request.query.target.position), 0, 0};
}

Target RandomTarget(Dice& dice) {
  return {.position = UnitOr(dice.InBox(1, 0.02), {}) * dice.Between(20, 75),
          .velocity = UnitOr(dice.InBox(1, 0), {}) * dice.Between(0, 7)};
}

// The least time of a few, in nanoseconds.
double TimeOf(const Scene& scene, const InterceptQuery& query) {
  std::chrono::duration<double, std::nano> least = std::chrono::hours(1);
  for (int i = 0; i < 3; ++i) {
    const auto start = std::chrono::steady_clock::now();
    auto result = ComputeIntercept(scene, query);
    benchmark::DoNotOptimize(result);
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

// Times the one request that stands at `rank` among them by cost, from 0 to 1.
void AddRankedRow(const std::string& name, const std::vector<Request>& requests, double rank) {
  std::vector<std::pair<double, size_t>> costs;
  int hits = 0;
  int unsettled = 0;
  for (const auto& [world, query] : requests) {
    const Scene scene = Scene::Create(world).value();
    const Outcome outcome = ComputeIntercept(scene, query).value().outcome;
    hits += outcome == Outcome::kHit;
    unsettled += outcome == Outcome::kNotConverged;
    costs.emplace_back(TimeOf(scene, query), costs.size());
  }
  std::ranges::sort(costs);
  const Request& request =
      requests[costs[static_cast<size_t>(rank * static_cast<double>(costs.size()))].second];
  const auto run = [scene = Scene::Create(request.world).value(), query = request.query] {
    auto result = ComputeIntercept(scene, query);
    benchmark::DoNotOptimize(result);
  };
  AddRow({name, name == kUnit ? "" : kUnit, 1, run,
          absl::StrCat(hits, " hits in ", requests.size()), unsettled > 0});
}

void AddMedianRow(const std::string& name, const Launch& launch,
                  const std::vector<Feature>& features) {
  Dice dice(1);
  std::vector<Request> requests(kShots);
  for (Request& request : requests) {
    request.query = {.projectile = {.launch = launch, .quadratic_drag = kDrag},
                     .target = RandomTarget(dice)};
    for (const Feature& feature : features) feature(request, dice);
  }
  AddRankedRow("game/" + name, requests, 0.5);
}

// Every row must hit.
void AddVolleyRow(const std::string& name, const std::string& beside, size_t rows,
                  const std::function<absl::StatusOr<VolleyResult>()>& solve) {
  const auto hits = std::ranges::count(solve().value().outcomes, Outcome::kHit);
  const auto run = [solve] {
    auto result = solve();
    benchmark::DoNotOptimize(result);
  };
  AddRow({name, beside, rows, run, absl::StrCat(hits, " hits in ", rows),
          std::cmp_not_equal(hits, rows)});
}

void AddTankVolleyRow(const std::string& name, const World& world, double drag) {
  constexpr size_t kRows = 200;
  Dice dice(2);
  std::vector<double> positions;
  std::vector<double> velocities;
  std::vector<double> aims;
  for (size_t i = 0; i < kRows; ++i) {
    const Target target = RandomTarget(dice);
    for (const auto& [column, v] : {std::pair{&positions, target.position},
                                    {&velocities, target.velocity},
                                    {&aims, dice.InBox(1, 0)}}) {
      column->insert(column->end(), {v.x, v.y, v.z});
    }
  }
  const auto solve = [=, scene = Scene::Create(world).value()] {
    return ComputeVolley(scene, {.projectile = {.launch = FixedSpeed{45}, .quadratic_drag = drag},
                                 .shooter = {.barrel_length = 2, .turret = Turret{{}, 60, 30}},
                                 .target_positions = positions,
                                 .target_velocities = velocities,
                                 .shooter_aims = aims});
  };
  AddVolleyRow(name, kUnit, kRows, solve);
}

// Towers at creeps on three routes, and at the same creeps as if they kept straight on.
void AddCreepRows() {
  constexpr size_t kCreeps = 2000;
  constexpr size_t kLegs = 20;
  constexpr double kLegLength = 10;
  Dice dice(3);
  std::vector<WaypointPath> paths(3, {{Vec3{}}, 4});
  for (WaypointPath& path : paths) {
    for (size_t i = 0; i < kLegs; ++i)
      path.waypoints.push_back(path.waypoints.back() + UnitOr(dice.InBox(1, 0), {}) * kLegLength);
  }
  std::vector<int32_t> indices;
  std::vector<double> distances;
  std::vector<double> towers;
  std::vector<double> positions;
  std::vector<double> velocities;
  for (size_t i = 0; i < kCreeps; ++i) {
    const WaypointPath& path = paths[indices.emplace_back(dice.Below(3))];
    const double legs = distances.emplace_back(dice.Between(0, kLegs * kLegLength)) / kLegLength;
    const Vec3* from = &path.waypoints[static_cast<size_t>(legs)];
    const Vec3 position = Lerp(from[0], from[1], legs - std::floor(legs));
    for (const auto& [column, v] : {std::pair{&positions, position},
                                    {&velocities, (from[1] - from[0]) * (path.speed / kLegLength)},
                                    {&towers, position + dice.InBox(30, 0) + Vec3{0, 5, 0}}}) {
      column->insert(column->end(), {v.x, v.y, v.z});
    }
  }
  for (const bool on_paths : {false, true}) {
    const auto solve = [=, scene = Scene()] {
      VolleyQuery query{.projectile = {.launch = FixedSpeed{30}}, .shooter_positions = towers};
      if (on_paths) {
        query.paths = paths;
        query.path_indices = indices;
        query.path_distances = distances;
      } else {
        query.target_positions = positions;
        query.target_velocities = velocities;
      }
      return ComputeVolley(scene, query);
    };
    AddVolleyRow(on_paths ? "game/creeps on paths" : "game/creeps", on_paths ? "game/creeps" : "",
                 kCreeps, solve);
  }
}

void AddBomberRow() {
  Dice dice(4);
  std::vector<Request> requests(kShots);
  for (Request& request : requests) {
    request = {{.engine = Engine::kUnity3D},
               {.projectile = {.launch = FixedSpeed{0}, .quadratic_drag = kDrag},
                .shooter = {.position = {-300, dice.Between(20, 75), 0},
                            .velocity = {45, 0, 0},
                            .velocity_inheritance = 1},
                .target = {.velocity = {dice.Between(-7, 7), 0, 0}, .radius = 3},
                .trigger = Trigger{.max_wait = 20}}};
  }
  AddRankedRow("game/bomber", requests, 0.5);
}

}  // namespace

void AddGameRows() {
  const std::vector<Feature> tank{AddTicks, AddBarrel, AddTurret};
  const auto with = [](std::vector<Feature> features, const std::vector<Feature>& more) {
    features.insert(features.end(), more.begin(), more.end());
    return features;
  };
  const std::vector<Feature> all = with(tank, {AddSpin, AddInheritance, AddPath});
  const FixedSpeed speed{45};
  AddMedianRow("plain drag", speed, {});
  AddMedianRow("speed, ticks", speed, {AddTicks});
  AddMedianRow("speed, spin", speed, {AddSpin});
  AddMedianRow("speed, path", speed, {AddPath});
  AddMedianRow("speed, tank", speed, tank);
  AddMedianRow("speed, all", speed, all);
  AddMedianRow("speed, tank, rolling hull", speed, with(tank, {AddInheritance, AddRollingHull}));
  AddMedianRow("speed, tank, burn", speed, with(tank, {AddBurn}));
  AddMedianRow("speed, tank, burn, top speed", speed, with(tank, {AddBurn, AddTopSpeed}));
  AddMedianRow("speed, tank, air layers", speed, with(tank, {AddLayers}));
  for (const auto& [name, launch] :
       std::vector<std::pair<std::string, Launch>>{{"apex", FixedApex{12}},
                                                   {"pitch", FixedPitch{50}},
                                                   {"impact pitch", FixedImpactPitch{-50}},
                                                   {"time", FixedFlightTime{2}},
                                                   {"lateral", LateralLaunch{25}},
                                                   {"lateral apex", LateralLaunch{25, 12}},
                                                   {"least speed", LeastSpeed{}},
                                                   {"speed range", SpeedRange{15, 45}}}) {
    AddMedianRow(name, launch, {});
    AddMedianRow(name + ", tank", launch, tank);
    AddMedianRow(name + ", all", launch, all);
  }
  AddMedianRow("too far", FixedSpeed{14}, {AddAdvice});
  AddMedianRow("too far, tank", FixedSpeed{14}, with(tank, {AddAdvice}));
  AddMedianRow("too far, all", FixedSpeed{14}, with(all, {AddAdvice}));
  AddMedianRow("walled", speed, {AddWall, AddAdvice});
  AddMedianRow("walled, tank", speed, with({AddWall, AddAdvice}, tank));
  AddMedianRow("walled, all", speed, with({AddWall, AddAdvice}, all));

  std::vector<Request> planted;
  for (int seed = 0; seed < 2000; ++seed) {
    const testing::Planted one = testing::Plant(seed);
    planted.push_back({one.world, one.query});
  }
  AddRankedRow("game/planted, median", planted, 0.5);
  AddRankedRow("game/planted, 99th percentile", planted, 0.99);
  AddTankVolleyRow("game/tank volley", {.engine = Engine::kUnity3D}, kDrag);
  AddTankVolleyRow("game/tank volley, vacuum", {}, 0);
  AddCreepRows();
  AddBomberRow();
}

}  // namespace deadeye::bench
