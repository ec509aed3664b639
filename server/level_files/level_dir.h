#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/api/level_store.h"
#include "server/level_files/level_file.h"

namespace deadeye::level_files {

// The text of the flags `level_dir`, `level_up` and `level_forward`, and of the rest.
struct LevelDir {
  std::string path;
  std::string up;
  std::string forward;
  Flags flags;
};

// Keeps each level file of the folder in the store under its file name, and gives those names.
absl::StatusOr<std::vector<std::string>> LoadLevelDir(const LevelDir& dir, api::LevelStore& store);

}  // namespace deadeye::level_files
