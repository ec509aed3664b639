#include "server/api/level_store.h"

#include <new>
#include <utility>
#include <variant>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/src/scene/scene_data.h"

namespace deadeye::api {
namespace {

// Beside its obstacles: a level's own settings and its place in the store.
constexpr int64_t kEntryBytes = sizeof(SceneData) + 512;

int64_t BytesOf(const Level& level) {
  return kEntryBytes + static_cast<int64_t>(level.data()->obstacles().bytes());
}

// No more than the index will take, so that a level far too large is refused before it is built.
int64_t LeastBytesOf(const World& world) {
  constexpr int64_t kTriangleBytes = sizeof(TriangleMesh::Face) + sizeof(BoxTree::Node) / 16;
  const int64_t faces_of_triangle = world.view == View::k3D ? 1 : 3;
  int64_t bytes = 0;
  for (const Obstacle& obstacle : world.obstacles) {
    bytes += sizeof(ObstacleIndex::Entry);
    if (const auto* mesh = std::get_if<Mesh>(&obstacle.shape)) {
      bytes += std::ssize(mesh->vertices) * int64_t{sizeof(double)} +
               std::ssize(mesh->indices) / 3 * faces_of_triangle * kTriangleBytes;
    } else if (const auto* field = std::get_if<HeightField>(&obstacle.shape)) {
      bytes += std::ssize(field->heights) * int64_t{sizeof(double)} * 4 / 3;
    }
  }
  return bytes;
}

absl::Status TooLarge(int64_t bytes, int64_t room) {
  return absl::ResourceExhaustedError(absl::StrCat("world.obstacles: need at least ", bytes,
                                                   " bytes once indexed; there is room for ", room,
                                                   " (max_level_bytes)"));
}

}  // namespace

// Notes that its thread has the mutex, since Drop may be called while that thread allocates.
class LevelStore::Lock {
 public:
  explicit Lock(std::mutex& mutex) : lock_(mutex) { held = true; }
  ~Lock() { held = false; }

  static inline thread_local bool held = false;

 private:
  const std::scoped_lock<std::mutex> lock_;
};

absl::StatusOr<LevelStore::Stored> LevelStore::Put(World world, std::string_view base_id,
                                                   std::span<const HeightPatch> patches) {
  absl::StatusOr<Entry> entry = base_id.empty() ? Entry{} : FindEntry(base_id);
  if (entry.ok()) entry = Index(std::move(world), *std::move(entry), patches);
  if (!entry.ok()) return entry.status();
  Stored stored{entry->id, entry->level.data()->NewValidator().warnings()};
  if (absl::Status status = Add(*std::move(entry)); !status.ok()) return status;
  return stored;
}

absl::Status LevelStore::Keep(const std::string& name, World world) {
  absl::StatusOr<Entry> entry = Index(std::move(world), {}, {});
  if (!entry.ok()) return entry.status();
  entry->id = name;
  entry->kept = true;
  return Add(*std::move(entry));
}

absl::StatusOr<Level> LevelStore::Find(std::string_view id) {
  absl::StatusOr<Entry> entry = FindEntry(id);
  if (!entry.ok()) return entry.status();
  return std::move(entry->level);
}

int64_t LevelStore::bytes() const {
  const Lock lock(mutex_);
  return bytes_;
}

absl::StatusOr<LevelStore::Entry> LevelStore::FindEntry(std::string_view id) {
  const Lock lock(mutex_);
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) {
    return absl::NotFoundError(absl::StrCat("world.level_id: is \"",
                                            absl::Utf8SafeCEscape(std::string(id)),
                                            "\", which this server does not hold; call PutLevel"));
  }
  const Entry& entry = *found->second;
  if (!entry.kept) recent_.splice(recent_.begin(), recent_, found->second);
  return Entry{.level = entry.level, .shapes = entry.shapes, .kept_bytes = entry.kept_bytes};
}

absl::StatusOr<LevelStore::Entry> LevelStore::Index(World world, Entry base,
                                                    std::span<const HeightPatch> patches) const {
  if (const int64_t least = LeastBytesOf(world); least > max_bytes_) {
    return TooLarge(least, max_bytes_);
  }
  const Digest shapes = DigestOfShapes(world, base.shapes);
  world.level = std::move(base.level);
  absl::StatusOr<Level> level = Level::Create(std::move(world), patches);
  if (!level.ok()) return level.status();
  return Entry{LevelId(*level, shapes), *level, shapes, base.kept_bytes};
}

absl::Status LevelStore::Add(Entry entry) {
  Entries dropped;  // Freed once the lock is let go.
  const Lock lock(mutex_);
  if (const auto found = by_id_.find(entry.id); found != by_id_.end()) {
    if (!found->second->kept) recent_.splice(recent_.begin(), recent_, found->second);
    return absl::OkStatus();
  }
  // Before anything is dropped for it.
  const int64_t bytes = BytesOf(entry.level);
  const int64_t room = max_bytes_ - kept_bytes_ + entry.kept_bytes;
  if (bytes > room) return TooLarge(bytes, room);

  // All that allocates comes first, so that a failure leaves the counts as they were.
  Entries added;
  Entry& stored = added.emplace_front(std::move(entry));
  try {
    for (const auto& layer : stored.level.data()->obstacles().layers()) Enrol(*layer.index);
    by_id_[stored.id] = added.begin();
  } catch (const std::bad_alloc&) {
    std::erase_if(holders_, [](const auto& part) { return part.second == 0; });
    throw;
  }
  if (stored.kept) {
    stored.kept_bytes = bytes;
    kept_bytes_ += bytes;
  }
  Count(stored.level, 1);
  Entries& entries = stored.kept ? kept_ : recent_;
  entries.splice(entries.begin(), added);
  DropDownTo(max_bytes_, dropped, &stored);
  return absl::OkStatus();
}

void LevelStore::DropDownTo(int64_t bytes, Entries& dropped, const Entry* spared) {
  while (bytes_ > bytes && !recent_.empty() && &recent_.back() != spared) {
    Count(recent_.back().level, -1);
    by_id_.erase(recent_.back().id);
    dropped.splice(dropped.end(), recent_, std::prev(recent_.end()));
  }
}

absl::Status LevelStore::GrowUploads(int64_t more) {
  constexpr int64_t kMarginBytes = 96 << 20;
  Entries dropped;  // Freed once the lock is let go.
  const Lock lock(mutex_);
  const int64_t room = max_bytes_ + kMarginBytes - uploading_bytes_ - more;
  if (room < kept_bytes_) {
    return absl::UnavailableError(
        "the server is taking in as many levels as it has room for (max_level_bytes); try again");
  }
  uploading_bytes_ += more;
  DropDownTo(room, dropped);
  return absl::OkStatus();
}

bool LevelStore::Drop(int64_t bytes) {
  if (Lock::held) return false;
  Entries dropped;  // Freed once the lock is let go.
  const Lock lock(mutex_);
  const int64_t left = bytes_ - bytes;
  if (left < kept_bytes_) return false;
  DropDownTo(left, dropped);
  return !dropped.empty();
}

void LevelStore::Enrol(const SharedPart& part) {
  if (!holders_.try_emplace(&part, 0).second) return;
  part.ForEachPart([this](const SharedPart& inner) { Enrol(inner); });
}

void LevelStore::Count(const Level& level, int change) {
  const ObstacleSet& obstacles = level.data()->obstacles();
  bytes_ += change * (kEntryBytes + static_cast<int64_t>(obstacles.own_bytes()));
  for (const ObstacleSet::Layer& layer : obstacles.layers()) Count(*layer.index, change);
}

void LevelStore::Count(const SharedPart& part, int change) {
  const int holders = holders_[&part] += change;
  if (holders != (change > 0 ? 1 : 0)) return;
  if (holders == 0) holders_.erase(&part);
  bytes_ += change * static_cast<int64_t>(part.own_bytes());
  part.ForEachPart([&](const SharedPart& inner) { Count(inner, change); });
}

}  // namespace deadeye::api
