// Level files as engines export them: glTF, GLB, OBJ, and PNG and RAW height maps.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "deadeye/core/geometry/obstacle.h"
#include "deadeye/core/math/frame.h"

namespace deadeye::level_files {

// How a file's numbers become the game's. Each is the text of the flag `level_` and its name.
struct Flags {
  std::optional<std::string> scale, axes, origin, cell_size, height, columns;
};

struct FlagInfo {
  const char* name;
  const char* value_form;
  const char* help;
  std::optional<std::string> Flags::* member;
};

inline constexpr auto kFlagTable = std::to_array<FlagInfo>({
    {"level_axes", "A,B,C", "The file's axes that are the game's x, y and z, such as x,-z,y.",
     &Flags::axes},
    {"level_scale", "S|X,Y,Z", "Then multiplies its coordinates. Unset: 1.", &Flags::scale},
    {"level_origin", "X,Y,Z", "Then moves its origin here.", &Flags::origin},
    {"level_cell_size", "SIZE", "The distance between a height map's samples. Unset: 1.",
     &Flags::cell_size},
    {"level_height", "HEIGHT", "The height of its white, where black is 0. Unset: 65535.",
     &Flags::height},
    {"level_columns", "COUNT", "The samples in each row of a RAW file. Unset: it is square.",
     &Flags::columns},
});

struct Settings {
  Flags flags;
  Frame frame;  // The game's.
  // A file, and the obstacles that it gives, may each be this large.
  int64_t max_bytes = 0;
  // The folder that a glTF file's buffers must be in. Unset: anywhere.
  std::optional<std::filesystem::path> root;
};

// By its extension.
bool IsLevelFile(const std::filesystem::path& path);

// One obstacle for each node or object of a mesh file, under its name, or one height field named
// "terrain". An error starts with the flag or the file's name, and then gives the place.
absl::StatusOr<std::vector<Obstacle>> ReadLevelFile(const std::filesystem::path& path,
                                                    const Settings& settings);

// "X,Y,Z", from a flag of that name.
absl::StatusOr<Vec3> ParseVector(const std::string& flag, const std::string& text);

}  // namespace deadeye::level_files
