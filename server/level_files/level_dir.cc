#include "server/level_files/level_dir.h"

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/str_replace.h"
#include "deadeye/core/aim/scene.h"
#include "server/level_files/formats.h"

namespace deadeye::level_files {

absl::StatusOr<std::vector<std::string>> LoadLevelDir(const LevelDir& dir, api::LevelStore& store) {
  namespace fs = std::filesystem;
  if (dir.path.empty()) {
    const auto is_set = [&](const FlagInfo& flag) { return (dir.flags.*flag.member).has_value(); };
    const auto* set = std::ranges::find_if(kFlagTable, is_set);
    if (set != kFlagTable.end()) return Damaged("--", set->name, ": needs --level_dir");
    if (!dir.up.empty()) return Damaged("--level_up: needs --level_dir");
    if (!dir.forward.empty()) return Damaged("--level_forward: needs --level_dir");
    return std::vector<std::string>();
  }
  World axes{.gravity = Vec3{}};
  for (const auto& [flag, text, axis] : {std::tuple{"level_up", &dir.up, &axes.up},
                                         {"level_forward", &dir.forward, &axes.forward}}) {
    if (text->empty()) continue;
    const absl::StatusOr<Vec3> vector = ParseVector(flag, *text);
    if (!vector.ok()) return vector.status();
    *axis = *vector;
  }
  const absl::StatusOr<Scene> scene = Scene::Create(axes);
  if (!scene.ok()) {
    return Damaged(absl::StrReplaceAll(scene.status().message(), {{"world.", "--level_"}}));
  }

  std::set<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator at(dir.path, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    // Hidden files are those of editors and of macOS.
    if (IsLevelFile(at->path()) && !at->path().filename().string().starts_with('.')) {
      paths.insert(at->path());
    }
  }
  if (error) return Damaged("--level_dir=", dir.path, ": ", error.message());

  const Settings settings{dir.flags, scene->frame(), store.max_bytes(), dir.path};
  std::vector<std::string> names;
  for (const fs::path& path : paths) {
    absl::StatusOr<std::vector<Obstacle>> obstacles = ReadLevelFile(path, settings);
    if (!obstacles.ok()) return obstacles.status();
    World world = axes;
    world.obstacles = *std::move(obstacles);
    const absl::Status kept = store.Keep(names.emplace_back(path.filename()), std::move(world));
    if (!kept.ok())
      return absl::Status(kept.code(), absl::StrCat(path.string(), ": ", kept.message()));
  }
  return names;
}

}  // namespace deadeye::level_files
