#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/level_files/level_file.h"

namespace deadeye::level_files {

// A glTF or GLB file cut down to its geometry and checked, with its buffers in memory. Assimp gets
// only this, since it would open any path, allocate any count and follow nodes to any depth.
struct GltfDocument {
  static constexpr char kMainFile[] = "level.gltf";

  struct Primitive {
    std::string place;
    int64_t vertices = 0;
    int64_t triangles = 0;
  };
  struct Node {
    std::string name;
    int mesh = -1;
  };

  std::map<std::string, std::string> files;  // In the main one, a node's name is its index.
  std::vector<Node> nodes;
  std::vector<std::vector<Primitive>> meshes;
};

absl::StatusOr<GltfDocument> PrepareGltf(std::string_view bytes,
                                         const std::filesystem::path& folder,
                                         const Settings& settings);

}  // namespace deadeye::level_files
