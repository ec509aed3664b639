// The solves that have a closed form: in a vacuum, under linear drag, and in an engine.
#include <boost/math/tools/quartic_roots.hpp>
#include <memory>

#include "tests/bench/public_rows.h"
#include "tests/bench/vacuum_rows.h"

namespace deadeye::bench {
namespace {

// The note counts the shots that it leaves to the slower solvers.
Row KernelRow(std::string name, std::string beside, const FlightModel& model,
              Chase (*make)(Dice&) = OrdinaryChase) {
  const auto volley = std::make_shared<Volley>(ManyChases(kShots, make));
  volley->Run(model);
  return {std::move(name), std::move(beside), kShots, [=] { volley->Run(model); },
          absl::StrCat("passed on ", std::ranges::count(volley->outcomes, kUndecided), " of ",
                       kShots, " shots")};
}

// Adds the roots that the kernel loses as the soonest arc or the latest, among the known cases.
Row WithLostArcs(Row row) {
  int arcs = 0;
  int lost = 0;
  for (const KnownCase& known : ReadKnownCases()) {
    Volley volley({&known.chase, 1});
    volley.max_flight_time = 1e100;
    for (const bool latest : {false, true}) {
      if (known.times.empty()) continue;
      volley.latest = latest;
      volley.Run({.law = FlightLaw(), .gravity = known.chase.gravity});
      ++arcs;
      lost += !SameTime(volley.flight_times[0], latest ? known.times.back() : known.times.front());
    }
  }
  row.note = absl::StrCat("lost ", lost, " of ", arcs, " arcs, ", row.note);
  row.wrong = lost > 0;
  return row;
}

Row DampedSolveRow(std::string name, const FlightLaw& law) {
  const std::vector<Chase> chases = ManyChases(kShots, OrdinaryChase);
  const auto run = [=] {
    for (const Chase& chase : chases) {
      for (const double time : DampedFlightTimes(law, chase).value_or(FlightTimes{})) {
        const FlightLaw::Terms terms = law.At(time);
        Vec3 launch = (chase.position + chase.velocity * time - chase.gravity * terms.drop) *
                      (1 / terms.reach);
        benchmark::DoNotOptimize(launch);
      }
    }
  };
  const auto unsure = [&](const Chase& chase) { return !DampedFlightTimes(law, chase); };
  return {
      std::move(name), "vacuum/solve", kShots, run,
      absl::StrCat("passed on ", std::ranges::count_if(chases, unsure), " of ", kShots, " shots")};
}

}  // namespace

void AddVacuumRows() {
  const FlightModel model = EngineModel(Engine::kContinuous, 0);
  AddRow(FullSolveRow("vacuum/Boost.Math", "", [](const Chase& chase) {
    return TimesByQuartic(chase, boost::math::tools::quartic_roots<double>);
  }));
  AddRow(FullSolveRow("vacuum/solve", "vacuum/Boost.Math", VacuumFlightTimes, true));
  AddRow(FullSolveRow("vacuum/solve, faster targets", "vacuum/solve", VacuumFlightTimes, true,
                      FasterTargetChase));
  AddRow(WithLostArcs(KernelRow("vacuum/kernel", "vacuum/solve", model)));
  AddRow(KernelRow("vacuum/kernel, faster targets", "vacuum/kernel", model, FasterTargetChase));
  AddRow(InterceptRow("vacuum/ComputeIntercept", "vacuum/solve", {}, {},
                      OrdinaryChases(model.law, true, 512), Outcome::kHit));
  AddRow(InterceptRow("vacuum/too far", "vacuum/ComputeIntercept", {}, {},
                      OrdinaryChases(model.law, false, 32), Outcome::kOutOfReach));
  AddRow(VolleyRow("vacuum/ComputeVolley", "vacuum/kernel", {}, {},
                   ManyChases(kShots, OrdinaryChase)));
}

void AddDampedRows() {
  const struct {
    std::string name;
    Engine engine;
    double damping;
  } settings[] = {{"linear drag", Engine::kContinuous, 0.1},
                  {"Godot 4", Engine::kGodot4In3D, 0.1},
                  {"Unity", Engine::kUnity3D, 0}};
  for (const auto& [name, engine, damping] : settings) {
    const FlightModel model = EngineModel(engine, damping);
    const World world{.gravity = kEarth, .engine = engine};
    const Projectile projectile{.linear_damping = damping};
    AddRow(DampedSolveRow(name + "/solve", model.law));
    AddRow(KernelRow(name + "/kernel", name + "/solve", model));
    AddRow(InterceptRow(name + "/ComputeIntercept", "vacuum/ComputeIntercept", world, projectile,
                        OrdinaryChases(model.law, true, 512), Outcome::kHit));
    AddRow(VolleyRow(name + "/ComputeVolley", name + "/kernel", world, projectile,
                     ManyChases(kShots, OrdinaryChase)));
  }
}

}  // namespace deadeye::bench
