#define TINYOBJLOADER_IMPLEMENTATION
#define TINYOBJLOADER_USE_DOUBLE
#include <tiny_obj_loader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/src/math/validator.h"
#include "server/level_files/formats.h"
#include "server/level_files/polygon.h"

namespace deadeye::level_files {
namespace {

constexpr size_t kMostCorners = 1024;  // Cutting a face into triangles takes up to their cube.
constexpr int64_t kTriangleBytes = 3 * sizeof(int32_t);
// The statements that make no surface.
constexpr auto kIdle = std::to_array<absl::string_view>(
    {"vn",        "vt",     "vp",     "s",    "mg",    "l",        "p",        "mtllib",
     "usemtl",    "maplib", "usemap", "lod",  "bevel", "c_interp", "d_interp", "shadow_obj",
     "trace_obj", "cstype", "deg",    "curv", "curv2", "parm",     "end"});

// The loader reads what is no number as 0, and skips what it does not know. Either would move or
// lose a wall in silence, so each line is checked first, and only those that count are passed on.
class LineChecker {
 public:
  explicit LineChecker(int64_t max_bytes) : max_bytes_(max_bytes) {}

  absl::Status Check(absl::string_view line, int64_t number) {
    line = absl::StripAsciiWhitespace(line);
    // A name may hold a #, as in Blender's "Wall #2".
    const bool names =
        line.size() > 1 && (line[0] == 'o' || line[0] == 'g') && absl::ascii_isblank(line[1]);
    if (!names) line = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    words_.clear();
    for (const absl::string_view word :
         absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
      if (words_.size() > kMostCorners) return Fail(number, "has more than 1024 corners or words");
      words_.push_back(word);
    }
    if (words_.empty() || std::ranges::find(kIdle, words_[0]) != kIdle.end()) return {};
    absl::Status status;
    if (words_[0] == "v") {
      status = CheckVertex(number);
    } else if (words_[0] == "f") {
      status = CheckFace(number);
    } else if (words_[0] == "surf") {
      return Fail(number, "is a free-form surface, which is not supported; export it as polygons");
    } else if (names) {
      bytes_ += sizeof(Obstacle);
    } else if (words_[0] != "o" && words_[0] != "g") {
      return Fail(number,
                  absl::StrCat("starts with ", Show(words_[0]), ", which OBJ does not have"));
    }
    if (bytes_ > max_bytes_) return TooLarge(absl::StrCat("line ", number), max_bytes_);
    absl::StrAppend(&checked_, line, "\n");
    return status;
  }

  absl::StatusOr<std::string> Finish() && {
    if (highest_ <= vertices_) return std::move(checked_);
    return Fail(highest_line_,
                absl::StrCat("names vertex ", highest_, "; the file has ", vertices_));
  }

 private:
  static std::string Show(absl::string_view word) { return Quoted({word.data(), word.size()}); }
  static absl::Status Fail(int64_t line, const std::string& problem) {
    return Damaged("line ", line, ": ", problem);
  }

  absl::Status CheckVertex(int64_t line) {
    for (size_t i = 1; i < words_.size(); ++i) {
      double value = 0;
      const bool decimal = words_[i].find_first_of("xX") == absl::string_view::npos;
      if (!decimal || !absl::SimpleAtod(words_[i], &value) || !(std::abs(value) <= kMaxMagnitude)) {
        return Fail(line, absl::StrCat("has ", Show(words_[i]),
                                       "; must be a number up to 1e12, with a decimal point"));
      }
    }
    // After the position may come a weight, or a colour with or without alpha.
    if (words_.size() < 4 || words_.size() == 6 || words_.size() > 8) {
      return Fail(line, absl::StrCat("has ", words_.size() - 1, " numbers; a vertex must have 3"));
    }
    ++vertices_;
    bytes_ += sizeof(Vec3);
    return {};
  }

  absl::Status CheckFace(int64_t line) {
    if (words_.size() < 4) return Fail(line, "has too few corners; a face must have at least 3");
    for (size_t i = 1; i < words_.size(); ++i) {
      const absl::string_view word = words_[i];
      int32_t index = 0;
      if (!absl::SimpleAtoi(word.substr(0, word.find('/')), &index) || index == 0 ||
          index < -vertices_ || std::ranges::count(word, '/') > 2 ||
          word.find_first_not_of("0123456789+-/") != absl::string_view::npos) {
        return Fail(line, absl::StrCat("has ", Show(word), "; must be a vertex, counted from 1 or ",
                                       "back from -1 among the ", vertices_, " so far"));
      }
      if (index > highest_) {
        highest_ = index;
        highest_line_ = line;
      }
    }
    bytes_ += (std::ssize(words_) - 3) * kTriangleBytes;
    return {};
  }

  int64_t max_bytes_;
  int64_t bytes_ = 0;
  int64_t vertices_ = 0;
  int64_t highest_ = 0;
  int64_t highest_line_ = 0;
  std::vector<absl::string_view> words_;
  std::string checked_;
};

absl::StatusOr<std::string> CheckLines(absl::string_view text, int64_t max_bytes) {
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  if (text.find('\0') != absl::string_view::npos) {
    return Damaged("has zero bytes, as UTF-16 or a damaged file does; save it as UTF-8");
  }
  LineChecker checker(max_bytes);
  std::string joined;
  for (int64_t number = 1; !text.empty(); ++number) {
    const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    absl::string_view line = text.substr(0, end - text.begin());
    text.remove_prefix(line.size());
    absl::ConsumePrefix(&text, "\r");
    absl::ConsumePrefix(&text, "\n");
    line = absl::StripAsciiWhitespace(line);
    // Only data goes on in the next line: a comment or a name may end with a Windows folder.
    const bool data = !joined.empty() || absl::StartsWith(line, "v") || absl::StartsWith(line, "f");
    const bool goes_on = data && !absl::StrContains(line, '#') && absl::ConsumeSuffix(&line, "\\");
    absl::StrAppend(&joined, line, " ");
    if (goes_on && !text.empty()) continue;
    if (absl::Status status = checker.Check(joined, number); !status.ok()) return status;
    joined.clear();
  }
  return std::move(checker).Finish();
}

// What the loader finds. A face may name a vertex that comes later, so they are joined afterwards.
struct Contents {
  struct Object {
    std::string name;
    std::vector<int> corners;
    std::vector<int> sizes;  // Of its faces.
  };

  void Begin(std::string name) {
    if (!objects.back().sizes.empty()) objects.emplace_back();
    objects.back().name = std::move(name);
  }

  std::vector<Vec3> vertices;
  std::vector<Object> objects{1};
  bool has_objects = false;  // Then groups only mark materials.
};

Contents Load(std::string checked) {
  tinyobj::callback_t on;
  on.vertex_cb = [](void* data, double x, double y, double z, double /*weight*/) {
    static_cast<Contents*>(data)->vertices.push_back({x, y, z});
  };
  on.index_cb = [](void* data, tinyobj::index_t* indices, int count) {
    Contents& contents = *static_cast<Contents*>(data);
    const int so_far = static_cast<int>(contents.vertices.size());
    for (const tinyobj::index_t& corner : std::span(indices, count)) {
      const int index = corner.vertex_index;
      contents.objects.back().corners.push_back(index > 0 ? index - 1 : so_far + index);
    }
    contents.objects.back().sizes.push_back(count);
  };
  on.object_cb = [](void* data, const char* name) {
    Contents& contents = *static_cast<Contents*>(data);
    contents.has_objects = true;
    contents.Begin(std::string(absl::StripAsciiWhitespace(name)));
  };
  on.group_cb = [](void* data, const char** names, int count) {
    Contents& contents = *static_cast<Contents*>(data);
    std::string name;
    for (const char* word : std::span(names, count))
      absl::StrAppend(&name, name.empty() ? "" : " ", word);
    if (!contents.has_objects) contents.Begin(std::move(name));
  };
  Contents contents;
  std::istringstream stream(std::move(checked));
  tinyobj::LoadObjWithCallback(stream, on, &contents);
  return contents;
}

}  // namespace

absl::StatusOr<std::vector<Obstacle>> ReadObj(std::string text, int64_t max_bytes) {
  absl::StatusOr<std::string> checked = CheckLines(std::exchange(text, {}), max_bytes);
  if (!checked.ok()) return checked.status();
  const Contents contents = Load(*std::move(checked));

  std::vector<Obstacle> obstacles;
  // Each vertex's number in the mesh that last took it, counted on through all the meshes.
  std::vector<int64_t> numbers(contents.vertices.size(), -1);
  int64_t taken = 0;
  for (const auto& [name, corners, sizes] : contents.objects) {
    Mesh mesh;
    const int64_t first = taken;
    const auto add = [&](int vertex) {
      if (numbers[vertex] < first) {
        numbers[vertex] = taken++;
        const auto [x, y, z] = contents.vertices[vertex];
        mesh.vertices.insert(mesh.vertices.end(), {x, y, z});
      }
      mesh.indices.push_back(static_cast<int32_t>(numbers[vertex] - first));
    };
    std::span<const int> rest = corners;
    for (const int size : sizes) {
      const std::span<const int> face = rest.first(size);
      rest = rest.subspan(size);
      if (size == 3) {
        std::ranges::for_each(face, add);
        continue;
      }
      std::vector<Vec3> outline;
      for (const int vertex : face) outline.push_back(contents.vertices[vertex]);
      for (const auto& triangle : Triangulate(outline)) {
        for (const int corner : triangle) add(face[corner]);
      }
    }
    if (taken * int64_t{sizeof(Vec3)} > max_bytes) return TooLarge(Quoted(name), max_bytes);
    if (!sizes.empty()) obstacles.push_back({name, std::move(mesh)});
  }
  return obstacles;
}

}  // namespace deadeye::level_files
