// Both arcs under quadratic drag, at targets placed on known flights.
#include "tests/bench/drag_rows.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "core/src/solve/kernel/simulated_arcs.h"
#include "tests/bench/public_rows.h"

namespace deadeye::bench {
namespace {

// `solve` gives a list of things with a flight time and a launch velocity.
template <class Solve>
Row DragRow(std::string name, std::string beside, const std::vector<DragShot>& shots,
            const Solve& solve) {
  size_t lost = 0;
  for (const DragShot& shot : shots) {
    lost += std::ranges::none_of(solve(shot), [&](const auto& arc) {
      const Vec3 target = shot.chase.position + shot.chase.velocity * arc.flight_time;
      return std::abs(arc.flight_time - shot.time) < 1e-3 * shot.time &&
             Distance(FlyThroughAir(shot.model, arc.launch_velocity, arc.flight_time), target) <
                 1e-3;
    });
  }
  const auto run = [shots, solve] {
    for (size_t i = 0; i < kTimedDragShots; ++i) {
      auto arcs = solve(shots[i]);
      benchmark::DoNotOptimize(arcs);
    }
  };
  return {std::move(name),
          std::move(beside),
          kTimedDragShots,
          run,
          absl::StrCat("lost ", lost, " of ", shots.size(), " arcs, to 1 mm"),
          lost > 0};
}

}  // namespace

std::vector<DragShot> DragShots() {
  Dice dice(1);
  std::vector<DragShot> shots(2000);
  for (size_t i = 0; i < shots.size(); ++i) shots[i] = OrdinaryDragShot(dice, /*high=*/i % 2 == 1);
  return shots;
}

void AddDragRows() {
  const std::vector<DragShot> shots = DragShots();
  AddRow(DragRow("quadratic drag/solve", "", shots, [](const DragShot& shot) {
    Budget budget;
    return SimulatedArcs(shot.model, shot.chase, budget).value_or(SimulatedArcList{});
  }));
  AddRow(
      DragRow("quadratic drag/ComputeIntercept", "quadratic drag/solve", shots,
              [scene = Scene()](const DragShot& shot) {
                const Projectile projectile{.quadratic_drag = shot.model.air.quadratic_drag};
                return ComputeIntercept(scene, QueryOf(shot.chase, projectile)).value().solutions;
              }));
  // These are out of reach even in a vacuum.
  AddRow(InterceptRow("quadratic drag/too far", "quadratic drag/ComputeIntercept", {},
                      {.quadratic_drag = 0.004}, OrdinaryChases(FlightLaw(), false, 8),
                      Outcome::kOutOfReach));
  AddRow(VolleyRow("quadratic drag/ComputeVolley", "quadratic drag/solve", {},
                   {.quadratic_drag = 0.004}, ManyChases(kTimedDragShots, OrdinaryChase)));
}

}  // namespace deadeye::bench
