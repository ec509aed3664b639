#include <cmath>
#include <cstdio>

#include "deadeye/core/deadeye.h"
#include "tests/levels/checks.h"

namespace deadeye::bench {
namespace {

constexpr double kDuration = 1.5;

struct Tally {
  const char* name;
  double tolerance;       // A distance.
  double most_different;  // A share of the arcs.
  int arcs = 0;
  int grazes = 0;
  int different = 0;
};

}  // namespace

bool Agrees(const Arena& arena, int arcs) {
  const Scene scene = Scene::Create(WorldOn(LevelOf(arena.mesh))).value();
  const auto brute_force = BruteForce(arena.mesh);
  const auto bullet = Bullet(arena.mesh);
  const auto embree = Embree(arena.mesh);
  // The peers are in single precision, and Bullet's cast stops within 1 cm or so.
  Tally exact{"brute force", 1e-6, 0};
  Tally balls{"Bullet's balls", 0.02, 1e-3};
  Tally rays{"Embree's rays", 1e-3, 1e-4};
  Dice dice(1);
  int hits = 0;
  while (exact.arcs < arcs) {
    const Vec3 eye = arena.places[dice.Below(static_cast<int>(arena.places.size()))] + kEye;
    const TickedArc arc{{eye + dice.InCube(0.5), dice.Direction() * kSpeed}, kDuration};
    const double radius = dice.OneIn(2) ? 0 : kRadius;
    if (brute_force->FirstContact({arc.launch, 1e-9}, radius + 0.03))
      continue;  // It starts in touch.
    const TrajectoryResult result =
        ComputeTrajectory(scene, {.projectile = {.radius = radius, .max_flight_time = kDuration},
                                  .launch_position = arc.launch.position,
                                  .launch_velocity = arc.launch.velocity})
            .value();
    const double time = result.ending.value().time;
    hits += result.contacts.empty() ? 0 : 1;
    const auto compare = [&](const Peer& peer, Tally& tally) {
      const double theirs = peer.FirstContact(arc, radius).value_or(kDuration);
      ++tally.arcs;
      if (std::abs(theirs - time) * kSpeed <= tally.tolerance) return;
      // It is a graze if a slightly larger and a slightly smaller ball fall on either side of both.
      const auto with = [&](double size) {
        return brute_force->FirstContact(arc, size).value_or(kDuration);
      };
      const double slack = tally.tolerance / kSpeed;
      const bool grazes =
          with(radius + tally.tolerance) <= std::min(theirs, time) + slack &&
          with(std::max(radius - tally.tolerance, 0.0)) >= std::max(theirs, time) - slack;
      ++(grazes ? tally.grazes : tally.different);
    };
    compare(*brute_force, exact);
    radius > 0 ? compare(*bullet, balls) : compare(*embree, rays);
  }
  std::printf("%zu triangles, %d arcs, %d of which hit\n", arena.mesh.indices.size() / 3, arcs,
              hits);
  bool agrees = hits > arcs / 2;
  for (const auto& [name, tolerance, most_different, count, grazes, different] :
       {exact, balls, rays}) {
    std::printf("  %-15s to %g m: %d arcs, %d grazes, %d differ\n", name, tolerance, count, grazes,
                different);
    agrees &= different <= most_different * count;
  }
  return agrees;
}

}  // namespace deadeye::bench
