#include <assimp/MemoryIOWrapper.h>
#include <assimp/scene.h>

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <cmath>
#include <span>
#include <utility>

#include "absl/strings/numbers.h"
#include "core/src/math/validator.h"
#include "server/level_files/formats.h"
#include "server/level_files/gltf_document.h"

namespace deadeye::level_files {
namespace {

// All that Assimp can open.
class FilesInMemory final : public Assimp::IOSystem {
 public:
  explicit FilesInMemory(const GltfDocument& document) : files_(document.files) {}

  bool Exists(const char* path) const override { return Find(path) != nullptr; }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* path, const char* /*mode*/) override {
    const std::string* bytes = Find(path);
    if (bytes == nullptr) return nullptr;
    return new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes->data()),
                                      bytes->size());
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

 private:
  const std::string* Find(const char* path) const {
    const auto found = files_.find(std::filesystem::path(path).filename().string());
    return found == files_.end() ? nullptr : &found->second;
  }

  const std::map<std::string, std::string>& files_;
};

// Gives each node with a mesh an obstacle, in the scene's coordinates.
class Flattener {
 public:
  using Matrix = aiMatrix4x4t<double>;

  Flattener(const GltfDocument& document, const aiScene& scene, int64_t max_bytes)
      : document_(document), scene_(scene), max_bytes_(max_bytes) {}

  absl::Status Add(const aiNode& node, const Matrix& parent) {
    const Matrix transform = parent * static_cast<Matrix>(node.mTransformation);
    size_t index = 0;
    // With several nodes in the scene, Assimp adds a root of its own.
    if (absl::SimpleAtoi(node.mName.C_Str(), &index) && document_.nodes[index].mesh >= 0) {
      const auto& [name, mesh_index] = document_.nodes[index];
      const std::vector<GltfDocument::Primitive>& primitives = document_.meshes[mesh_index];
      const std::string place = absl::StrCat("nodes[", index, "]");
      if (node.mNumMeshes != primitives.size()) return Damaged(place, ": its mesh cannot be read");
      Mesh mesh;
      for (size_t i = 0; i < primitives.size(); ++i) {
        const absl::Status status =
            Append(*scene_.mMeshes[node.mMeshes[i]], primitives[i], transform, place, mesh);
        if (!status.ok()) return status;
      }
      obstacles.push_back({name, std::move(mesh)});
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
      if (absl::Status status = Add(*child, transform); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  std::vector<Obstacle> obstacles;

 private:
  absl::Status Append(const aiMesh& part, const GltfDocument::Primitive& primitive,
                      const Matrix& transform, const std::string& node, Mesh& mesh) {
    bytes_ +=
        int64_t{sizeof(Vec3)} * part.mNumVertices + 3 * int64_t{sizeof(int32_t)} * part.mNumFaces;
    if (bytes_ > max_bytes_) return TooLarge(node, max_bytes_);
    const auto first = static_cast<int32_t>(mesh.vertices.size() / 3);
    int64_t triangles = 0;
    for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
      const std::span corners(face.mIndices, face.mNumIndices);
      if (corners.size() != 3 || std::ranges::max(corners) >= part.mNumVertices) break;
      for (const unsigned corner : corners)
        mesh.indices.push_back(first + static_cast<int32_t>(corner));
      ++triangles;
    }
    // Assimp drops such a triangle, which would leave a hole in a wall.
    if (triangles != primitive.triangles) {
      return Damaged(primitive.place, ".indices: has an index beyond its ", primitive.vertices,
                     " vertices");
    }
    for (const aiVector3D& vertex : std::span(part.mVertices, part.mNumVertices)) {
      const auto [x, y, z] = transform * aiVector3t<double>(vertex.x, vertex.y, vertex.z);
      if (!(Norm({x, y, z}) <= kMaxMagnitude)) {
        return Damaged(primitive.place, ": in ", node,
                       ", has a position that is no number up to 1e12");
      }
      mesh.vertices.insert(mesh.vertices.end(), {x, y, z});
    }
    return absl::OkStatus();
  }

  const GltfDocument& document_;
  const aiScene& scene_;
  int64_t max_bytes_;
  int64_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Obstacle>> ReadGltf(std::string_view bytes,
                                               const std::filesystem::path& folder,
                                               const Settings& settings) {
  const absl::StatusOr<GltfDocument> document = PrepareGltf(bytes, folder, settings);
  if (!document.ok()) return document.status();
  Assimp::Importer importer;
  importer.SetIOHandler(new FilesInMemory(*document));  // The importer owns it.
  const aiScene* scene = importer.ReadFile(GltfDocument::kMainFile, 0);
  if (scene == nullptr || scene->mRootNode == nullptr) return Damaged(importer.GetErrorString());
  Flattener flattener(*document, *scene, settings.max_bytes);
  if (absl::Status status = flattener.Add(*scene->mRootNode, {}); !status.ok()) return status;
  return std::move(flattener.obstacles);
}

}  // namespace deadeye::level_files
