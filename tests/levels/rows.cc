#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "core/src/scene/scene_data.h"
#include "deadeye/core/deadeye.h"
#include "deadeye/v1/aim_service.pb.h"
#include "server/api/level_store.h"
#include "server/api/service.h"
#include "tests/bench/table.h"
#include "tests/levels/checks.h"

namespace deadeye::bench {
namespace {

using absl::StrCat;
using benchmark::DoNotOptimize;

struct Duels {
  std::vector<double> shooters;
  std::vector<double> targets;
};

void Append(std::vector<double>& column, Vec3 v) { column.insert(column.end(), {v.x, v.y, v.z}); }

// From eye to eye, between places that are within reach, whether or not in sight.
Duels DuelsIn(const Arena& arena, size_t count) {
  Dice dice(2);
  Duels duels;
  const auto place = [&] {
    return arena.places[dice.Below(static_cast<int>(arena.places.size()))];
  };
  while (duels.targets.size() < 3 * count) {
    const Vec3 from = place();
    const Vec3 to = place();
    if (Distance(from, to) < 3 || Distance(from, to) > 16 || std::abs(to.y - from.y) > 2) continue;
    Append(duels.shooters, from + kEye);
    Append(duels.targets, to + kEye);
  }
  return duels;
}

VolleyResult Aim(const Scene& scene, const Duels& duels) {
  return ComputeVolley(scene, {.projectile = {.launch = FixedSpeed{kSpeed}, .radius = kRadius},
                               .shooter_positions = duels.shooters,
                               .target_positions = duels.targets})
      .value();
}

Row VolleyRow(std::string name, std::string beside, const Arena& arena, bool ticks = true) {
  const Level level = LevelOf(arena.mesh);
  const Scene scene =
      Scene::Create(ticks ? WorldOn(level) : World{.gravity = kGravity, .level = level}).value();
  const Duels duels = DuelsIn(arena, 1024);
  const auto blocked = std::ranges::count(Aim(scene, duels).outcomes, Outcome::kBlocked);
  return {std::move(name), std::move(beside), 1024, [=] { DoNotOptimize(Aim(scene, duels)); },
          StrCat(arena.mesh.indices.size() / 3, " triangles, ", blocked, " of 1024 blocked")};
}

// It is given the arcs that Deadeye has to solve for.
Row PeerRow(std::string name, std::string beside, const Arena& arena, std::shared_ptr<Peer> peer) {
  const Duels duels = DuelsIn(arena, 1024);
  const VolleyResult open = Aim(Scene::Create(WorldOn({})).value(), duels);
  std::vector<TickedArc> arcs;
  for (size_t i = 0; i < open.outcomes.size(); ++i) {
    const auto at = [&](const std::vector<double>& v) {
      return Vec3{v[3 * i], v[3 * i + 1], v[3 * i + 2]};
    };
    arcs.push_back({{at(duels.shooters), at(open.launch_velocities)}, open.flight_times[i]});
  }
  const auto sweep = [=] {
    return std::ranges::count_if(
        arcs, [&](const TickedArc& arc) { return peer->FirstContact(arc, kRadius).has_value(); });
  };
  return {std::move(name), std::move(beside), arcs.size(), [=] { DoNotOptimize(sweep()); },
          StrCat(sweep(), " blocked")};
}

void AddIndexRows(const Mesh& mesh) {
  const size_t triangles = mesh.indices.size() / 3;
  const size_t bytes = LevelOf(mesh).data()->obstacles().bytes();
  AddRow(
      {"index/bullet", "", triangles, [=] { DoNotOptimize(Bullet(mesh)); }, "for each triangle"});
  AddRow({"index/embree", "index/bullet", triangles, [=] { DoNotOptimize(Embree(mesh)); }});
  AddRow({"index/deadeye", "index/bullet", triangles, [=] { DoNotOptimize(LevelOf(mesh)); },
          StrCat(bytes / triangles, " bytes a triangle")});
}

void Set(v1::Vec3* to, Vec3 v) {
  to->set_x(v.x);
  to->set_y(v.y);
  to->set_z(v.z);
}

// From the bytes of a stream's message to those of its reply. Each of 32 players fires twice.
Row TickRow(std::string name, std::string beside, const Arena& arena, bool bodies) {
  const auto service = std::make_shared<api::Service>();
  const Duels duels = DuelsIn(arena, 32);
  v1::StreamBatchesRequest tick;
  v1::World& world = *tick.mutable_world();
  world.set_level_id(
      service->levels().Put({.obstacles = {{"", arena.mesh}}}, "", {}).value().level_id);
  Set(world.mutable_gravity(), kGravity);
  v1::ComputeVolleyRequest& volley = *tick.add_queries()->mutable_volley();
  volley.mutable_projectile()->set_speed(kSpeed);
  volley.mutable_projectile()->set_radius(kRadius);
  Dice dice(3);
  for (int row = 0; row < 64; ++row) {
    // Players 2n and 2n + 1 are the two ends of a duel.
    const int player = row % 32;
    const auto eye = [&](int who) {
      const double* v =
          &(who % 2 == 0 ? duels.shooters : duels.targets)[3 * static_cast<size_t>(who / 2)];
      return Vec3{v[0], v[1], v[2]};
    };
    const Vec3 from = eye(player);
    const Vec3 to = eye(player ^ 1) - Vec3{0, row < 32 ? 0 : 0.7, 0};
    for (const double value : {from.x, from.y, from.z}) volley.add_shooter_positions(value);
    for (const double value : {to.x, to.y, to.z}) volley.add_target_positions(value);
    if (!bodies) continue;
    volley.add_shooter_obstacles(player);
    volley.add_target_obstacles(player ^ 1);
    if (row >= 32) continue;
    v1::Obstacle& body = *world.add_obstacles();
    body.set_name(StrCat("player", player));
    Set(body.mutable_capsule()->mutable_start(), from - Vec3{0, 1.1, 0});
    Set(body.mutable_capsule()->mutable_end(), from);
    body.mutable_capsule()->set_radius(0.4);
    Set(body.mutable_velocity(), dice.InBox(6, 0));
  }
  const auto run = [service, wire = tick.SerializeAsString()] {
    api::StreamState stream;
    return service->Continue(stream, wire).value().shots;
  };
  const auto shots = run();
  const int hits = shots[static_cast<size_t>(Outcome::kHit)];
  const int blocked = shots[static_cast<size_t>(Outcome::kBlocked)];
  return {std::move(name),
          std::move(beside),
          64,
          [=] { DoNotOptimize(run()); },
          StrCat(blocked, " of 64 blocked"),
          hits + blocked != 64};
}

// Each crater goes on the level of the one before, in a store that is soon full.
Row CraterRow(int side, std::string beside) {
  const size_t samples = static_cast<size_t>(side) * side;
  const auto store = std::make_shared<api::LevelStore>(14 * samples + (8 << 20));
  World world;
  world.obstacles.push_back({"ground", HeightField{{}, 1, side, std::vector<double>(samples)}});
  const auto id =
      std::make_shared<std::string>(store->Put(std::move(world), "", {}).value().level_id);
  const auto dice = std::make_shared<Dice>(4);
  return {StrCat("crater/", side), std::move(beside), 1,
          [=] {
            const HeightPatch patch{"ground", dice->Below(side - 8), dice->Below(side - 8), 8,
                                    std::vector(64, dice->Between(-3, 0))};
            *id = store->Put({}, *id, {&patch, 1}).value().level_id;
          },
          "for each 8 by 8 patch"};
}

}  // namespace

void AddLevelRows(const Arena& arena) {
  AddRow(PeerRow("sweep/bullet", "", arena, Bullet(arena.mesh)));
  AddRow(PeerRow("sweep/embree", "sweep/bullet", arena, Embree(arena.mesh)));
  AddRow(VolleyRow("sweep/deadeye", "sweep/bullet", arena));
  AddRow(VolleyRow("sweep/deadeye without ticks", "sweep/bullet", arena, false));
  AddIndexRows(arena.mesh);
  AddRow(VolleyRow("rooms/100", "", MakeArena(10)));
  AddRow(VolleyRow("rooms/1024", "rooms/100", MakeArena(32)));
  AddRow(TickRow("tick/no bodies", "", arena, false));
  AddRow(TickRow("tick/32 moving bodies", "tick/no bodies", arena, true));
  AddRow(CraterRow(257, ""));
  AddRow(CraterRow(4097, "crater/257"));
}

}  // namespace deadeye::bench
