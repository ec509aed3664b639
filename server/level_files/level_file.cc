#include "server/level_files/level_file.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "server/api/reader.h"
#include "server/level_files/formats.h"

namespace deadeye::level_files {
namespace {

namespace fs = std::filesystem;

constexpr double kWhite = 65535;
constexpr std::array kExtensions{".gltf", ".glb", ".obj", ".png", ".raw", ".r16"};

std::string ExtensionOf(const fs::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

absl::Status BadFlag(const std::string& flag, const std::string& text, const char* wanted) {
  return Damaged("--", flag, ": is ", Quoted(text), "; give ", wanted);
}

// The flags, as numbers.
struct Placement {
  std::optional<std::array<Vec3, 3>> axes;  // Where the file's x, y and z point in the game.
  Vec3 scale{1, 1, 1};
  Vec3 origin;
  double cell_size = 1;
  double height = kWhite;
  int columns = 0;

  Vec3 Scaled(Vec3 v) const { return {v.x * scale.x, v.y * scale.y, v.z * scale.z}; }
};

std::optional<std::array<Vec3, 3>> ParseAxes(const std::string& text) {
  const std::vector<std::string> words = absl::StrSplit(absl::AsciiStrToLower(text), ',');
  if (words.size() != 3) return std::nullopt;
  std::array<Vec3, 3> axes{};
  constexpr std::array kGameAxes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  for (size_t i = 0; i < words.size(); ++i) {
    absl::string_view word = absl::StripAsciiWhitespace(words[i]);
    const bool reversed = absl::ConsumePrefix(&word, "-");
    if (!reversed) absl::ConsumePrefix(&word, "+");
    if (word != "x" && word != "y" && word != "z") return std::nullopt;
    axes[word[0] - 'x'] = kGameAxes[i] * (reversed ? -1 : 1);
  }
  return std::ranges::any_of(axes, IsZero) ? std::nullopt : std::optional(axes);
}

absl::StatusOr<Placement> ParseFlags(const Flags& flags) {
  Placement place;
  if (flags.axes) {
    place.axes = ParseAxes(*flags.axes);
    if (!place.axes) return BadFlag("level_axes", *flags.axes, "each axis once, such as x,-z,y");
  }
  if (flags.scale) {
    const std::string& one = *flags.scale;
    const bool uniform = one.find(',') == std::string::npos;
    const auto scale = ParseVector("", uniform ? absl::StrCat(one, ",", one, ",", one) : one);
    if (!scale.ok() || !(std::min({scale->x, scale->y, scale->z}) > 0)) {
      return BadFlag("level_scale", one, "1 or 3 numbers above 0; to mirror, use --level_axes");
    }
    place.scale = *scale;
  }
  if (flags.origin) {
    const absl::StatusOr<Vec3> origin = ParseVector("level_origin", *flags.origin);
    if (!origin.ok()) return origin.status();
    place.origin = *origin;
  }
  for (const auto& [name, text, value] :
       {std::tuple{"level_cell_size", &flags.cell_size, &place.cell_size},
        {"level_height", &flags.height, &place.height}}) {
    if (*text && !(absl::SimpleAtod(**text, value) && *value > 0 && std::isfinite(*value))) {
      return BadFlag(name, **text, "a number above 0");
    }
  }
  if (flags.columns && !(absl::SimpleAtoi(*flags.columns, &place.columns) && place.columns >= 2)) {
    return BadFlag("level_columns", *flags.columns, "a whole number, at least 2");
  }
  return place;
}

void PlaceMesh(const Placement& place, Obstacle& obstacle) {
  // Names go out in responses, which must be UTF-8.
  if (!api::IsUtf8(obstacle.name)) obstacle.name = absl::CHexEscape(obstacle.name);
  std::vector<double>& vertices = std::get<Mesh>(obstacle.shape).vertices;
  for (size_t i = 0; i < vertices.size(); i += 3) {
    Vec3 v{vertices[i], vertices[i + 1], vertices[i + 2]};
    if (const auto& axes = place.axes) v = (*axes)[0] * v.x + (*axes)[1] * v.y + (*axes)[2] * v.z;
    v = place.Scaled(v) + place.origin;
    std::ranges::copy(std::array{v.x, v.y, v.z}, &vertices[i]);
  }
}

// A map's columns advance along its x and its rows along its z. A field's advance along the frame's
// side and forward, so the samples are flipped and turned to suit.
absl::StatusOr<Obstacle> PlaceHeightMap(const HeightMap& map, const Placement& place,
                                        const Frame& frame) {
  const auto [across, up, along] =
      place.axes.value_or(std::array{frame.side, frame.up, frame.forward});
  const bool turned = Dot(across, frame.side) == 0;
  const double column_sign = Dot(turned ? along : across, frame.side);
  const double row_sign = Dot(turned ? across : along, frame.forward);
  const double cell_scale = Norm(place.Scaled(across));
  if (place.axes && (up != frame.up || std::abs(column_sign) != 1)) {
    return Damaged("is a height map, whose y must become the level's up: see --level_axes");
  }
  if (std::abs(Norm(place.Scaled(along)) - cell_scale) > 1e-12 * cell_scale) {
    return Damaged("is a height map, whose cells must stay square: see --level_scale");
  }
  const int map_rows = static_cast<int>(map.samples.size()) / map.columns;
  const int rows = turned ? map.columns : map_rows;
  HeightField field{place.origin, place.cell_size * cell_scale, turned ? map_rows : map.columns};
  if (column_sign < 0) field.origin -= frame.side * (field.cell_size * (field.columns - 1));
  if (row_sign < 0) field.origin -= frame.forward * (field.cell_size * (rows - 1));
  const double white = place.height * Norm(place.Scaled(up));
  field.heights.reserve(map.samples.size());
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < field.columns; ++column) {
      const size_t r = row_sign < 0 ? rows - 1 - row : row;
      const size_t c = column_sign < 0 ? field.columns - 1 - column : column;
      field.heights.push_back(map.samples[turned ? c * map.columns + r : r * map.columns + c] *
                              white / kWhite);
    }
  }
  return Obstacle{"terrain", std::move(field)};
}

absl::StatusOr<std::vector<Obstacle>> Read(const fs::path& path, const Placement& place,
                                           const Settings& settings) {
  if (!IsLevelFile(path)) {
    return Damaged("is not a level file; give .gltf, .glb, .obj, .png, .raw or .r16");
  }
  absl::StatusOr<std::string> bytes = ReadBytes(path, settings);
  if (!bytes.ok()) return bytes.status();
  if (bytes->starts_with("version https://git-lfs")) {
    return Damaged("is a Git LFS pointer; run git lfs pull");
  }
  const std::string extension = ExtensionOf(path);
  if (extension == ".obj" || extension == ".gltf" || extension == ".glb") {
    auto meshes = extension == ".obj" ? ReadObj(*std::move(bytes), settings.max_bytes)
                                      : ReadGltf(*bytes, path.parent_path(), settings);
    if (!meshes.ok()) return meshes;
    if (meshes->empty()) return Damaged("has no triangles");
    for (Obstacle& mesh : *meshes) PlaceMesh(place, mesh);
    return meshes;
  }
  const absl::StatusOr<HeightMap> map = extension == ".png"
                                            ? ReadPng(*bytes, settings.max_bytes)
                                            : ReadRaw(*bytes, place.columns, settings.max_bytes);
  if (!map.ok()) return map.status();
  absl::StatusOr<Obstacle> field = PlaceHeightMap(*map, place, settings.frame);
  if (!field.ok()) return field.status();
  std::vector<Obstacle> obstacles;
  obstacles.push_back(*std::move(field));
  return obstacles;
}

}  // namespace

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 64;
  return absl::StrCat("\"", absl::CHexEscape(std::string(text.substr(0, kLongest))),
                      text.size() > kLongest ? "...\"" : "\"");
}

absl::StatusOr<std::string> ReadBytes(const fs::path& path, const Settings& settings) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  // Before it is opened, so that the error does not even tell whether it exists.
  if (settings.root && !error) {
    const fs::path root = fs::weakly_canonical(*settings.root, error);
    const fs::path inner = real.lexically_relative(root);
    if (inner.empty() || *inner.begin() == "..") return Damaged("lies outside --level_dir");
  }
  const uintmax_t size = error ? 0 : fs::file_size(real, error);
  if (error) return Damaged("cannot be read: ", error.message());
  if (std::cmp_greater(size, settings.max_bytes)) return TooLarge("", settings.max_bytes);
  std::string bytes(size, '\0');
  if (!std::ifstream(real, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    return Damaged("cannot be read");
  }
  return bytes;
}

bool IsLevelFile(const fs::path& path) {
  return std::ranges::find(kExtensions, ExtensionOf(path)) != kExtensions.end();
}

absl::StatusOr<Vec3> ParseVector(const std::string& flag, const std::string& text) {
  const std::vector<std::string> words = absl::StrSplit(text, ',');
  Vec3 v;
  if (words.size() == 3 && absl::SimpleAtod(words[0], &v.x) && absl::SimpleAtod(words[1], &v.y) &&
      absl::SimpleAtod(words[2], &v.z) && IsFinite(v)) {
    return v;
  }
  return BadFlag(flag, text, "X,Y,Z");
}

absl::StatusOr<std::vector<Obstacle>> ReadLevelFile(const fs::path& path,
                                                    const Settings& settings) {
  const absl::StatusOr<Placement> place = ParseFlags(settings.flags);
  if (!place.ok()) return place.status();
  absl::StatusOr<std::vector<Obstacle>> obstacles = Read(path, *place, settings);
  if (obstacles.ok()) return obstacles;
  return absl::Status(obstacles.status().code(),
                      absl::StrCat(path.string(), ": ", obstacles.status().message()));
}

}  // namespace deadeye::level_files
