// deadeye-level-bench [FILE [SCALE [AXES]]] [Google Benchmark's flags]
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "deadeye/core/deadeye.h"
#include "server/level_files/level_file.h"
#include "tests/bench/table.h"
#include "tests/core/geometry/shapes.h"
#include "tests/core/support/trials.h"
#include "tests/levels/checks.h"

namespace deadeye::bench {
namespace {

// Its places are the middles of level triangles that have room for a player over them.
Arena ArenaOf(const std::vector<Obstacle>& obstacles) {
  Arena arena;
  Mesh& all = arena.mesh;
  for (const Obstacle& obstacle : obstacles) {
    const Mesh& mesh = std::get<Mesh>(obstacle.shape);
    const auto first = static_cast<int32_t>(all.vertices.size() / 3);
    all.vertices.insert(all.vertices.end(), mesh.vertices.begin(), mesh.vertices.end());
    for (const int32_t index : mesh.indices) all.indices.push_back(first + index);
  }
  const auto rays = Embree(all);
  for (size_t i = 0; i < all.indices.size(); i += 3) {
    const Vec3 a = shapes::VertexOf(all, i);
    const Vec3 b = shapes::VertexOf(all, i + 1);
    const Vec3 c = shapes::VertexOf(all, i + 2);
    const Vec3 middle = (a + b + c) / 3;
    const auto clear = [&](double height) {
      return !rays->FirstContact({{middle + Vec3{0, 0.01, 0}, {0, height / kTick, 0}}, kTick}, 0);
    };
    // With no ceiling it is the outside of the level.
    if (a.y == b.y && a.y == c.y && Norm(Cross(b - a, c - a)) > 1 && clear(2.5) && !clear(100)) {
      arena.places.push_back(middle);
    }
  }
  return arena;
}

int Main(int argc, char** argv) {
  std::vector<char*> flags{argv[0]};
  std::vector<std::string> operands;
  for (char* word : std::span(argv + 1, argc - 1)) {
    if (word[0] == '-' && word[1] == '-') {
      flags.push_back(word);
    } else {
      operands.emplace_back(word);
    }
  }
  Arena arena = MakeArena(5);
  if (!operands.empty()) {
    level_files::Settings settings{.max_bytes = int64_t{1} << 31};
    if (operands.size() > 1) settings.flags.scale = operands[1];
    if (operands.size() > 2) settings.flags.axes = operands[2];
    const auto obstacles = level_files::ReadLevelFile(operands[0], settings);
    if (obstacles.ok()) arena = ArenaOf(*obstacles);
    if (!obstacles.ok() || arena.places.size() < 16) {
      std::fprintf(stderr, "%s\n",
                   obstacles.ok() ? "it has too few places to stand"
                                  : obstacles.status().ToString().c_str());
      return EXIT_FAILURE;
    }
  }
  const bool agrees = Agrees(arena, Trials(100'000));
  AddLevelRows(arena);
  AddThrowRows(arena);
  const int code = RunTable(static_cast<int>(flags.size()), flags.data());
  return agrees ? code : EXIT_FAILURE;
}

}  // namespace
}  // namespace deadeye::bench

int main(int argc, char** argv) { return deadeye::bench::Main(argc, argv); }
