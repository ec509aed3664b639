#include "server/api/level_upload.h"

#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/src/math/overloaded.h"
#include "server/api/guard.h"
#include "server/api/schema.h"

namespace deadeye::api {
namespace {

template <typename T>
void Append(std::vector<T>& whole, const std::vector<T>& more) {
  whole.insert(whole.end(), more.begin(), more.end());
}

// Appends an obstacle's arrays to those of the one that it continues. It may leave out any other
// field or repeat it. Returns the name of one that it changes, if any.
const char* Join(Obstacle& whole, const Obstacle& more) {
  const char* changed = nullptr;
  const auto same = [&]<typename T>(const char* name, const T& before, const T& now) {
    if (now != before && now != T{}) changed = name;
  };
  same("name", whole.name, more.name);
  same("position", whole.position, more.position);
  same("rotation", whole.rotation, more.rotation);
  same("scale", whole.scale, more.scale);
  same("velocity", whole.velocity, more.velocity);
  std::visit(Overloaded{
                 [](Mesh& mesh, const Mesh& next) {
                   Append(mesh.vertices, next.vertices);
                   Append(mesh.indices, next.indices);
                 },
                 [](Convex& convex, const Convex& next) { Append(convex.points, next.points); },
                 [&](HeightField& field, const HeightField& next) {
                   same("height_field.origin", field.origin, next.origin);
                   same("height_field.cell_size", field.cell_size, next.cell_size);
                   same("height_field.columns", field.columns, next.columns);
                   Append(field.heights, next.heights);
                 },
                 [&](auto&, const auto&) { changed = "shape"; },
             },
             whole.shape, more.shape);
  return changed;
}

}  // namespace

UploadRoom::~UploadRoom() {
  if (store_) store_->ShrinkUploads(bytes_);
}

absl::Status UploadRoom::Grow(const std::shared_ptr<LevelStore>& store, int64_t more) {
  store_ = store;
  if (absl::Status room = store->GrowUploads(more); !room.ok()) return room;
  bytes_ += more;
  return absl::OkStatus();
}

absl::Status LevelUpload::Add(std::string_view wire, const Limits& limits,
                              const std::shared_ptr<LevelStore>& store) {
  const Limits own = LimitsOf(Rpc::kPutLevel, limits);
  const size_t before = request_.world.obstacles.size();
  const int64_t room = limits.max_level_bytes - room_.bytes();
  int64_t left = room;
  request_.continues = false;
  absl::Status status = CheckRequestSize(wire.size(), own);
  if (status.ok()) status = ReadLevelPart(wire, own, left, request_);
  if (status.ok()) status = room_.Grow(store, room - left);
  if (!status.ok()) return status;
  if (!request_.continues) return absl::OkStatus();

  std::vector<Obstacle>& obstacles = request_.world.obstacles;
  if (before == 0 || obstacles.size() == before) {
    return BadInput("continues", "is set; it needs an obstacle in this message and one before it");
  }
  if (const char* changed = Join(obstacles[before - 1], obstacles[before])) {
    return BadInput(absl::StrCat("world.obstacles[", before - 1, "].", changed),
                    "differs in a message that continues it; only the arrays of a mesh, a convex "
                    "or a height_field go on");
  }
  obstacles.erase(obstacles.begin() + static_cast<ptrdiff_t>(before));
  return absl::OkStatus();
}

absl::StatusOr<LevelStore::Stored> LevelUpload::Finish(const std::shared_ptr<LevelStore>& store) {
  const std::string base_id = std::move(request_.world.level_id);
  return store->Put(std::move(request_.world), base_id, request_.height_patches);
}

}  // namespace deadeye::api
