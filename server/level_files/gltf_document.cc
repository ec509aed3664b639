#include "server/level_files/gltf_document.h"

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "server/level_files/formats.h"

namespace deadeye::level_files {
namespace {

using absl::StrCat;
// The tree is Protobuf's, since RapidJSON 1.1's does not compile with a current Clang or GCC.
using google::protobuf::Value;
using Writer = rapidjson::Writer<rapidjson::StringBuffer>;

constexpr int kDeepestNode = 256;
constexpr int64_t kLargest = 0x7FFFFFFF;
// glTF's numbers for types and modes.
constexpr int64_t kByte = 5121, kShort = 5123, kInt = 5125, kFloat = 5126;
constexpr int64_t kTriangles = 4, kFan = 6;

// Splits a GLB file into its JSON and its buffer.
absl::Status OpenGlb(std::string_view& bytes, std::optional<std::string_view>& buffer) {
  const auto word = [&](size_t at) {
    uint32_t value = 0;
    if (at + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[at], sizeof value);
    return size_t{value};
  };
  if (word(4) != 2) return Damaged("is GLB version ", word(4), "; only 2 is supported");
  const size_t json_end = 20 + word(12);
  const bool has_buffer = json_end < word(8);
  const size_t end = std::max(word(8), has_buffer ? json_end + 8 + word(json_end) : json_end);
  if (end > bytes.size()) return Damaged("is cut short at byte ", bytes.size(), " of ", end);
  if (has_buffer) buffer = bytes.substr(json_end + 8, word(json_end));
  bytes = bytes.substr(20, word(12));
  return absl::OkStatus();
}

std::string PercentDecoded(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    const bool coded = uri[i] == '%' && i + 2 < uri.size() && absl::ascii_isxdigit(uri[i + 1]) &&
                       absl::ascii_isxdigit(uri[i + 2]);
    text += coded ? static_cast<char>(std::stoi(std::string(uri.substr(i + 1, 2)), nullptr, 16))
                  : uri[i];
    if (coded) i += 2;
  }
  return text;
}

// A value of the JSON, or none, with its path.
struct Item {
  const Value* value;
  std::string path;

  Item operator[](const char* key) const {
    Item member{nullptr, path.empty() ? key : StrCat(path, ".", key)};
    if (value == nullptr) return member;
    const auto& fields = value->struct_value().fields();
    if (const auto found = fields.find(key); found != fields.end()) member.value = &found->second;
    return member;
  }
  Item At(int64_t index) const {
    return {index < size() ? &value->list_value().values(static_cast<int>(index)) : nullptr,
            StrCat(path, "[", index, "]")};
  }
  int64_t size() const { return value != nullptr ? value->list_value().values_size() : 0; }
  std::string_view text() const {
    return value != nullptr ? std::string_view(value->string_value()) : std::string_view();
  }
  explicit operator bool() const { return value != nullptr; }
};

// Checks what the geometry needs, and writes it out again. It keeps the first error.
class Trimmer {
 public:
  Trimmer(const Value& json, const Settings& settings) : root_{&json, ""}, settings_(settings) {}

  absl::StatusOr<GltfDocument> Trim(std::optional<std::string_view> glb_buffer,
                                    const std::filesystem::path& folder) && {
    CheckExtensions();
    out_.StartObject();
    out_.Key("asset");
    out_.RawValue(R"({"version":"2.0"})", 17, rapidjson::kObjectType);
    List("buffers", root_["buffers"],
         [&](const Item& buffer) { Buffer(buffer, glb_buffer, folder); });
    List("meshes", root_["meshes"], [&](const Item& mesh) { WriteMesh(mesh); });
    parents_.resize(root_["nodes"].size(), -1);
    List("nodes", root_["nodes"], [&](const Item& node) { WriteNode(node); });
    WriteScene();
    List("accessors", root_["accessors"], [&](const Item& accessor) { WriteAccessor(accessor); });
    List("bufferViews", root_["bufferViews"], [&](const Item& view) {
      Copy(view, {"buffer", "byteOffset", "byteLength", "byteStride"});
    });
    if (!status_.ok()) return status_;
    out_.EndObject();
    document_.files[GltfDocument::kMainFile] = text_.GetString();
    return std::move(document_);
  }

 private:
  void Fail(const Item& item, const std::string& problem) {
    status_.Update(Damaged(item.path, ": ", problem));
  }

  // A whole number from 0 to `most`.
  int64_t Whole(const Item& item, int64_t most, std::optional<int64_t> unset = std::nullopt) {
    if (!item && unset) return *unset;
    const double value = item && item.value->has_number_value() ? item.value->number_value() : -1;
    if (value >= 0 && value <= static_cast<double>(most) && value == std::trunc(value)) {
      return static_cast<int64_t>(value);
    }
    Fail(item, most < 0 ? "names something that the file has none of"
                        : StrCat("must be a whole number from 0 to ", most));
    return 0;
  }
  int64_t IndexIn(const char* list, const Item& item) {
    return Whole(item, root_[list].size() - 1);
  }

  void Put(const char* key, int64_t value) {
    out_.Key(key);
    out_.Int64(value);
  }
  void Copy(const Item& item, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (item[key]) Put(key, Whole(item[key], kLargest));
    }
  }
  template <typename Write>
  void Object(const char* key, const Write& write) {
    if (key != nullptr) out_.Key(key);
    out_.StartObject();
    write();
    out_.EndObject();
  }
  template <typename Write>
  void List(const char* key, const Item& list, const Write& write) {
    if (list && !list.value->has_list_value()) Fail(list, "must be a list");
    out_.Key(key);
    out_.StartArray();
    for (int64_t i = 0; i < list.size() && status_.ok(); ++i) {
      Object(nullptr, [&] { write(list.At(i)); });
    }
    out_.EndArray();
  }

  void CheckExtensions() {
    if (const Item version = root_["asset"]["version"]; !version.text().starts_with("2")) {
      Fail(version, StrCat("is ", Quoted(version.text()), "; only glTF 2 is supported"));
    }
    for (const Item& list : {root_["extensionsRequired"], root_["extensionsUsed"]}) {
      for (int64_t i = 0; i < list.size(); ++i) {
        const std::string_view name = list.At(i).text();
        const auto concerns = [&](const char* word) { return name.find(word) != name.npos; };
        const bool of_looks = std::ranges::any_of(
            std::array{"_materials_", "_texture_", "_lights_", "_technique"}, concerns);
        // Without its instances a file is valid, but lacks walls.
        if (list.path == "extensionsRequired" ? !of_looks : concerns("_gpu_instancing")) {
          Fail(list, StrCat("has ", Quoted(name), ", which is not supported; export without it"));
        }
      }
    }
  }

  absl::StatusOr<std::string> Fetch(std::string_view uri, const std::filesystem::path& folder) {
    if (uri.starts_with("data:")) {
      std::string bytes;
      const size_t comma = uri.find(";base64,");
      if (comma != uri.npos && absl::Base64Unescape(std::string(uri.substr(comma + 8)), &bytes)) {
        return bytes;
      }
      return Damaged("is not valid Base64");
    }
    const std::string name = PercentDecoded(uri);
    if (name.find_first_of(std::string(":\0", 2)) != name.npos) {
      return Damaged(Quoted(uri), " is not supported; must be a file beside this one");
    }
    absl::StatusOr<std::string> bytes = ReadBytes(folder / name, settings_);
    if (bytes.ok()) return bytes;
    return absl::Status(bytes.status().code(), StrCat(Quoted(uri), " ", bytes.status().message()));
  }

  void Buffer(const Item& buffer, std::optional<std::string_view> glb_buffer,
              const std::filesystem::path& folder) {
    const Item uri = buffer["uri"];
    if (!uri && !(glb_buffer && buffer_sizes_.empty())) return Fail(uri, "is missing");
    absl::StatusOr<std::string> bytes = uri ? Fetch(uri.text(), folder) : std::string(*glb_buffer);
    if (!bytes.ok()) {
      return status_.Update(
          {bytes.status().code(), StrCat(uri.path, ": ", bytes.status().message())});
    }
    const int64_t length = Whole(buffer["byteLength"], kLargest);
    if (length > std::ssize(*bytes)) {
      return Fail(buffer, StrCat("has ", bytes->size(), " bytes of its byteLength of ", length));
    }
    Charge(buffer, std::ssize(*bytes), buffer_bytes_);
    bytes->resize(length);
    const std::string name = StrCat(buffer_sizes_.size(), ".bin");
    document_.files[name] = *std::move(bytes);
    buffer_sizes_.push_back(length);
    out_.Key("uri");
    out_.String(name.c_str());
    Put("byteLength", length);
  }

  void Charge(const Item& item, int64_t bytes, int64_t& total) {
    total += bytes;
    if (total > settings_.max_bytes) status_.Update(TooLarge(item.path, settings_.max_bytes));
  }

  // That `count` items of `size` bytes lie within the view that `user` names, and it in its buffer.
  void CheckSpan(const Item& user, int64_t count, int64_t size) {
    const Item view = root_["bufferViews"].At(IndexIn("bufferViews", user["bufferView"]));
    const int64_t buffer = IndexIn("buffers", view["buffer"]);
    const int64_t length = Whole(view["byteLength"], kLargest);
    const int64_t stride = Whole(view["byteStride"], 252, 0);
    if (!status_.ok()) return;
    if (stride != 0 && stride < size) Fail(view["byteStride"], "is less than the size of an item");
    if (Whole(view["byteOffset"], kLargest, 0) + length > buffer_sizes_[buffer]) {
      Fail(view, "runs past the end of its buffer");
    }
    if (Whole(user["byteOffset"], kLargest, 0) + (count - 1) * std::max(stride, size) + size >
        length) {
      Fail(user, StrCat("runs past the end of ", view.path));
    }
  }

  int64_t IndexSize(const Item& owner) {
    const int64_t type = Whole(owner["componentType"], kLargest);
    if (type != kByte && type != kShort && type != kInt) {
      Fail(owner["componentType"], "must be an unsigned type, for indices");
    }
    return type == kByte ? 1 : type == kShort ? 2 : 4;
  }

  // Gives its count.
  int64_t CheckAccessor(int64_t index, bool of_positions) {
    const Item accessor = root_["accessors"].At(index);
    const int64_t count = Whole(accessor["count"], kLargest);
    if (accessor["type"].text() != (of_positions ? "VEC3" : "SCALAR") ||
        (of_positions && Whole(accessor["componentType"], kLargest) != kFloat)) {
      Fail(accessor, of_positions ? "must be VEC3 of floats, for positions" : "must be SCALAR");
    }
    const int64_t size = of_positions ? 3 * sizeof(float) : IndexSize(accessor);
    const Item sparse = accessor["sparse"];
    if (accessor["bufferView"] || !sparse) CheckSpan(accessor, count, size);
    if (sparse) {
      const int64_t changed = Whole(sparse["count"], count);
      CheckSpan(sparse["indices"], changed, IndexSize(sparse["indices"]));
      CheckSpan(sparse["values"], changed, size);
    }
    return count;
  }

  // Of an accessor that has been checked. What a sparse one changes is left to the count of faces.
  void CheckIndices(const Item& indices, int64_t vertices) {
    const Item accessor = root_["accessors"].At(IndexIn("accessors", indices));
    if (!status_.ok() || accessor["sparse"]) return;
    const Item view = root_["bufferViews"].At(IndexIn("bufferViews", accessor["bufferView"]));
    const std::string& buffer = document_.files[StrCat(IndexIn("buffers", view["buffer"]), ".bin")];
    const int64_t start =
        Whole(view["byteOffset"], kLargest, 0) + Whole(accessor["byteOffset"], kLargest, 0);
    const int64_t size = IndexSize(accessor);
    const int64_t stride = std::max(size, Whole(view["byteStride"], kLargest, 0));
    const int64_t count = Whole(accessor["count"], kLargest);
    for (int64_t i = 0; i < count; ++i) {
      uint32_t index = 0;
      std::memcpy(&index, &buffer[start + i * stride], size);
      if (index < vertices) continue;
      return Fail(indices, StrCat("has an index beyond its ", vertices, " vertices: number ", i,
                                  " is ", index));
    }
  }

  void WriteAccessor(const Item& accessor) {
    Copy(accessor, {"bufferView", "byteOffset", "componentType", "count"});
    out_.Key("type");
    out_.String(accessor["type"].text() == "VEC3" ? "VEC3" : "SCALAR");
    const Item sparse = accessor["sparse"];
    if (!sparse) return;
    Object("sparse", [&] {
      Copy(sparse, {"count"});
      for (const char* key : {"indices", "values"}) {
        Object(key, [&] { Copy(sparse[key], {"bufferView", "byteOffset", "componentType"}); });
      }
    });
  }

  void WriteMesh(const Item& mesh) {
    std::vector<GltfDocument::Primitive>& kept = document_.meshes.emplace_back();
    out_.Key("primitives");
    out_.StartArray();
    for (int64_t i = 0; i < mesh["primitives"].size() && status_.ok(); ++i) {
      const Item primitive = mesh["primitives"].At(i);
      const Item indices = primitive["indices"];
      const int64_t mode = Whole(primitive["mode"], kFan, kTriangles);
      if (mode < kTriangles) continue;  // Points and lines stop nothing.
      const int64_t positions = IndexIn("accessors", primitive["attributes"]["POSITION"]);
      const int64_t vertices = CheckAccessor(positions, true);
      const int64_t corners =
          indices ? CheckAccessor(IndexIn("accessors", indices), false) : vertices;
      if (corners < 3 || (mode == kTriangles && corners % 3 != 0)) {
        Fail(primitive, StrCat("has ", corners, " corners, which are not whole triangles"));
      }
      kept.push_back({primitive.path, vertices, mode == kTriangles ? corners / 3 : corners - 2});
      // As Assimp holds them.
      Charge(primitive, 12 * vertices + 32 * kept.back().triangles + 2048, mesh_bytes_);
      if (indices) CheckIndices(indices, vertices);
      Object(nullptr, [&] {
        Copy(primitive, {"mode", "indices"});
        Object("attributes", [&] { Put("POSITION", positions); });
      });
    }
    out_.EndArray();
  }

  // A node has one parent at most. Returns its index.
  int64_t Adopt(const Item& child, int64_t parent) {
    const int64_t index = IndexIn("nodes", child);
    if (status_.ok() && std::exchange(parents_[index], parent) != -1) {
      Fail(child, StrCat("is node ", index, ", which already has a parent"));
    }
    return index;
  }

  void WriteChildren(const char* key, const Item& list, int64_t parent) {
    out_.Key(key);
    out_.StartArray();
    for (int64_t i = 0; i < list.size(); ++i) out_.Int64(Adopt(list.At(i), parent));
    out_.EndArray();
  }

  void WriteNode(const Item& node) {
    const int64_t index = std::ssize(document_.nodes);
    GltfDocument::Node& kept = document_.nodes.emplace_back();
    kept.name = node["name"].text();
    Charge(node, 2048, mesh_bytes_);
    out_.Key("name");
    out_.String(StrCat(index).c_str());
    if (node["mesh"]) {
      const int64_t mesh = IndexIn("meshes", node["mesh"]);
      if (kept.name.empty()) kept.name = root_["meshes"].At(mesh)["name"].text();
      if (status_.ok() && !document_.meshes[mesh].empty())
        Put("mesh", kept.mesh = static_cast<int>(mesh));
    }
    WriteChildren("children", node["children"], index);
    for (const auto& [key, size] :
         {std::pair{"matrix", 16}, {"translation", 3}, {"rotation", 4}, {"scale", 3}}) {
      const Item numbers = node[key];
      if (!numbers) continue;
      const auto& values = numbers.value->list_value().values();
      if (values.size() != size || !std::ranges::all_of(values, &Value::has_number_value)) {
        return Fail(numbers, StrCat("must be ", size, " numbers"));
      }
      out_.Key(key);
      out_.StartArray();
      for (const Value& value : values) out_.Double(value.number_value());
      out_.EndArray();
    }
  }

  void WriteScene() {
    const Item scene = root_["scenes"].At(root_["scene"] ? IndexIn("scenes", root_["scene"]) : 0);
    if (scene["nodes"].size() == 0) Fail(scene, "has no nodes");
    Put("scene", 0);
    out_.Key("scenes");
    out_.StartArray();
    Object(nullptr, [&] { WriteChildren("nodes", scene["nodes"], -2); });
    out_.EndArray();
    for (int64_t node = 0; node < std::ssize(parents_) && status_.ok(); ++node) {
      int depth = 0;
      for (int64_t at = node; at >= 0 && depth <= kDeepestNode; at = parents_[at]) ++depth;
      if (depth > kDeepestNode) {
        Fail(root_["nodes"].At(node),
             StrCat("is its own ancestor, or over ", kDeepestNode, " deep"));
      }
    }
  }

  Item root_;
  const Settings& settings_;
  absl::Status status_;
  rapidjson::StringBuffer text_;
  Writer out_{text_};
  GltfDocument document_;
  std::vector<int64_t> buffer_sizes_;
  std::vector<int64_t> parents_;  // -1 for none, and -2 for the scene.
  int64_t buffer_bytes_ = 0;
  int64_t mesh_bytes_ = 0;
};

}  // namespace

absl::StatusOr<GltfDocument> PrepareGltf(std::string_view bytes,
                                         const std::filesystem::path& folder,
                                         const Settings& settings) {
  std::optional<std::string_view> glb_buffer;
  if (bytes.starts_with("glTF")) {
    if (absl::Status status = OpenGlb(bytes, glb_buffer); !status.ok()) return status;
  }
  constexpr int64_t kValueBytes = 128;  // Once parsed.
  const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (kValueBytes * std::ranges::count_if(bytes, starts_value) > settings.max_bytes) {
    return TooLarge("its JSON", settings.max_bytes);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  bytes = bytes.substr(0, bytes.find('\0'));  // Some exporters pad it so.
  // This parser can tell the place of a fault.
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  rapidjson::BaseReaderHandler<> any;
  constexpr unsigned kFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag;
  if (const auto syntax = rapidjson::Reader().Parse<kFlags>(stream, any); syntax.IsError()) {
    return Damaged("is not valid JSON at line ",
                   std::ranges::count(bytes.substr(0, syntax.Offset()), '\n') + 1, ": ",
                   rapidjson::GetParseError_En(syntax.Code()));
  }
  Value json;
  const auto parsed = google::protobuf::util::JsonStringToMessage(std::string(bytes), &json);
  if (!parsed.ok()) return Damaged("is not valid glTF: ", Quoted(std::string(parsed.message())));
  return Trimmer(json, settings).Trim(glb_buffer, folder);
}

}  // namespace deadeye::level_files
