// A reader for each format. They give the file's own coordinates, and errors without its name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "deadeye/core/geometry/obstacle.h"
#include "server/level_files/level_file.h"

namespace deadeye::level_files {

struct HeightMap {
  int columns = 0;
  std::vector<uint16_t> samples;  // Row after row.
};

absl::StatusOr<std::vector<Obstacle>> ReadObj(std::string text, int64_t max_bytes);
absl::StatusOr<std::vector<Obstacle>> ReadGltf(std::string_view bytes,
                                               const std::filesystem::path& folder,
                                               const Settings& settings);
absl::StatusOr<HeightMap> ReadPng(std::string_view bytes, int64_t max_bytes);
// With 0 columns it must be square.
absl::StatusOr<HeightMap> ReadRaw(std::string_view bytes, int columns, int64_t max_bytes);

// A regular file of at most `max_bytes`, that lies in `root` once its links are followed.
absl::StatusOr<std::string> ReadBytes(const std::filesystem::path& path, const Settings& settings);

template <typename... Parts>
absl::Status Damaged(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

inline absl::Status TooLarge(const std::string& place, int64_t max_bytes) {
  return absl::ResourceExhaustedError(absl::StrCat(place, place.empty() ? "" : ": ",
                                                   "takes the level past ", max_bytes,
                                                   " bytes (max_level_bytes)"));
}

// A file's text, short and safe to show.
std::string Quoted(std::string_view text);

}  // namespace deadeye::level_files
