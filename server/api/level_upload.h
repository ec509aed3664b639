#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/api/level_store.h"
#include "server/api/limits.h"
#include "server/api/requests.h"

namespace deadeye::api {

// A share of the store's memory, for a level on its way in.
class UploadRoom {
 public:
  UploadRoom() = default;
  UploadRoom(const UploadRoom&) = delete;
  UploadRoom& operator=(const UploadRoom&) = delete;
  ~UploadRoom();

  // UNAVAILABLE if others hold the rest.
  absl::Status Grow(const std::shared_ptr<LevelStore>& store, int64_t more);
  int64_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<LevelStore> store_;
  int64_t bytes_ = 0;
};

// The messages of one PutLevel call, joined as they come.
class LevelUpload {
 public:
  absl::Status Add(std::string_view wire, const Limits& limits,
                   const std::shared_ptr<LevelStore>& store);
  absl::StatusOr<LevelStore::Stored> Finish(const std::shared_ptr<LevelStore>& store);

  int64_t bytes() const { return room_.bytes(); }

 private:
  LevelRequest request_;
  UploadRoom room_;
};

}  // namespace deadeye::api
