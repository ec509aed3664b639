#pragma once

#include <string>
#include <vector>

#include "deadeye/v1/level.pb.h"

namespace deadeye::internal {

// A level as the messages of a PutLevel call, in wire bytes.
struct LevelMessages {
  std::string base_id;  // Of the level that it goes on top of, if any.
  std::vector<std::string> world;
  std::vector<std::string> patches;
  int patch_count = 0;
  bool only_patches = false;  // Then they can go in one call with those of its base.
};

// Each message is about a megabyte at most, but for a single larger patch.
LevelMessages SplitLevel(v1::PutLevelRequest request);

}  // namespace deadeye::internal
