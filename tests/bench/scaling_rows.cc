// How a volley's cost grows with its shots, its threads and its obstacles.
#include <cmath>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/bench/public_rows.h"

namespace deadeye::bench {
namespace {

// Crates and boulders strewn over the ground that the chases cover. They shrink as their number
// grows, so that about as many shots are blocked.
World Cluttered(int count) {
  Dice dice(2);
  World world;
  const double size = 15 / std::sqrt(count);
  for (int i = 0; i < count; ++i) {
    Vec3 center;
    while (Norm(center) < 10) center = dice.InBox(70, 15, 70);  // Clear of the shooter.
    world.obstacles.push_back(i % 2 == 0 ? Obstacle{.shape = Box{center, {size, size, size}}}
                                         : Obstacle{.shape = Sphere{center, size}});
  }
  return world;
}

// Each thread repeats the row's work often enough to hide the cost of starting it.
Row OnThreads(size_t count, Row row) {
  constexpr size_t kRepeats = 400;
  row.shots *= count * kRepeats;
  row.wall_clock = true;
  row.run = [count, work = row.run] {
    std::vector<std::thread> threads(count);
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        for (size_t i = 0; i < kRepeats; ++i) work();
      });
    }
    for (std::thread& thread : threads) thread.join();
  };
  return row;
}

}  // namespace

void AddScalingRows() {
  for (const size_t shots : {1024, 100, 8192, 32'768}) {
    AddRow(VolleyRow(absl::StrCat("shots/", shots), shots == 1024 ? "" : "shots/1024", {}, {},
                     ManyChases(shots, OrdinaryChase)));
  }
  const std::vector<Chase> chases = ManyChases(1024, OrdinaryChase);
  AddRow(OnThreads(1, VolleyRow("threads/1", "", {}, {}, chases)));
  AddRow(OnThreads(2, VolleyRow("threads/2", "threads/1", {}, {}, chases)));
  AddRow(VolleyRow("obstacles/100", "", Cluttered(100), {}, chases));
  AddRow(VolleyRow("obstacles/1000", "obstacles/100", Cluttered(1000), {}, chases));
}

}  // namespace deadeye::bench
