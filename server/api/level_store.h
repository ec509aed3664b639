#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "core/src/collision/shared_part.h"
#include "deadeye/core/aim/level.h"
#include "deadeye/core/aim/world.h"
#include "server/api/level_digest.h"

namespace deadeye::api {

// Levels by id, within a memory budget. Memory that levels share counts once, and the least
// recently used level is dropped first. Safe to share between threads.
class LevelStore {
 public:
  struct Stored {
    std::string level_id;
    std::vector<std::string> warnings;
  };

  explicit LevelStore(int64_t max_bytes) : max_bytes_(max_bytes) {}

  // Indexes a level, on top of the stored one `base_id` unless that is empty.
  absl::StatusOr<Stored> Put(World world, std::string_view base_id,
                             std::span<const HeightPatch> patches);
  // Under a name of the caller's, and never dropped: no client could put it again.
  absl::Status Keep(const std::string& name, World world);

  absl::StatusOr<Level> Find(std::string_view id);

  int64_t bytes() const;
  int64_t max_bytes() const { return max_bytes_; }
  // What calls that are still sending a level hold between them.
  int64_t uploading_bytes() const { return uploading_bytes_; }
  // Together with the stored levels they may pass the budget by a margin, so that a small upload
  // that turns out bad has cost no level its place. Past that, levels are dropped for them.
  absl::Status GrowUploads(int64_t more);
  void ShrinkUploads(int64_t less) { uploading_bytes_ -= less; }

  // Drops the least recently used levels that hold `bytes`, or none if all of them hold less. It
  // may be called from inside operator new.
  bool Drop(int64_t bytes);

 private:
  struct Entry {
    std::string id;
    Level level;
    Digest shapes;           // As DigestOfShapes.
    int64_t kept_bytes = 0;  // Of the level under it that is never dropped.
    bool kept = false;
  };
  using Entries = std::list<Entry>;
  class Lock;

  absl::StatusOr<Entry> FindEntry(std::string_view id);
  absl::StatusOr<Entry> Index(World world, Entry base, std::span<const HeightPatch> patches) const;
  absl::Status Add(Entry entry);
  // The least recently used first. It stops at `spared`.
  void DropDownTo(int64_t bytes, Entries& dropped, const Entry* spared = nullptr);
  // Gives a part and those within it their places in `holders_`.
  void Enrol(const SharedPart& part);
  // With a `change` of 1 or -1, counts a level's or a part's memory in or out. It allocates
  // nothing.
  void Count(const Level& level, int change);
  void Count(const SharedPart& part, int change);

  const int64_t max_bytes_;
  std::atomic<int64_t> uploading_bytes_ = 0;

  mutable std::mutex mutex_;
  Entries kept_;
  Entries recent_;  // The most recently used first.
  std::unordered_map<std::string_view, Entries::iterator> by_id_;
  std::unordered_map<const SharedPart*, int> holders_;
  int64_t bytes_ = 0;
  int64_t kept_bytes_ = 0;
};

}  // namespace deadeye::api
