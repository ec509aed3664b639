#include "client/cpp/level_messages.h"

#include <algorithm>
#include <utility>

namespace deadeye::internal {
namespace {

constexpr size_t kMessageBytes = 1 << 20;
constexpr int kNumbersInMessage = kMessageBytes / sizeof(double);

// Moves an array out of a message, to be put back a slice at a time.
template <typename List>
class Slices {
 public:
  explicit Slices(List* list) : list_(list) {
    if (list != nullptr) whole_.Swap(list);
  }

  // False if the list is left empty.
  bool Next() {
    if (list_ == nullptr) return false;
    const int from = std::exchange(sent_, std::min(sent_ + kNumbersInMessage, whole_.size()));
    list_->Clear();
    list_->Add(whole_.begin() + from, whole_.begin() + sent_);
    return sent_ > from;
  }

 private:
  List* list_;
  List whole_;
  int sent_ = 0;
};

void SplitObstacle(v1::Obstacle obstacle, std::vector<std::string>& messages) {
  v1::PutLevelRequest part;
  v1::Obstacle& sent = *part.mutable_world()->add_obstacles() = std::move(obstacle);
  Slices numbers(sent.has_mesh()           ? sent.mutable_mesh()->mutable_vertices()
                 : sent.has_height_field() ? sent.mutable_height_field()->mutable_heights()
                                           : nullptr);
  Slices indices(sent.has_mesh() ? sent.mutable_mesh()->mutable_indices() : nullptr);
  for (;; part.set_continues(true)) {
    const bool has_numbers = numbers.Next();
    if (!indices.Next() && !has_numbers && part.continues()) return;
    messages.push_back(part.SerializeAsString());
  }
}

// Messages that lie end to end are one message, with their lists joined.
void Append(const v1::PutLevelRequest& part, std::vector<std::string>& messages, bool start_anew) {
  if (start_anew || messages.empty() || messages.back().size() > kMessageBytes) {
    messages.emplace_back();
  }
  part.AppendToString(&messages.back());
}

}  // namespace

LevelMessages SplitLevel(v1::PutLevelRequest request) {
  LevelMessages level{.base_id = request.world().level_id(),
                      .patch_count = request.height_patches_size()};
  level.only_patches = !level.base_id.empty() && request.world().obstacles().empty() &&
                       request.world().ignore().empty();
  for (v1::HeightPatch& patch : *request.mutable_height_patches()) {
    v1::PutLevelRequest part;
    *part.add_height_patches() = std::move(patch);
    Append(part, level.patches, /*start_anew=*/false);
  }
  request.clear_height_patches();

  google::protobuf::RepeatedPtrField<v1::Obstacle> obstacles;
  obstacles.Swap(request.mutable_world()->mutable_obstacles());
  level.world.push_back(request.SerializeAsString());
  bool after_split = false;
  for (v1::Obstacle& obstacle : obstacles) {
    const bool large = obstacle.ByteSizeLong() > kMessageBytes;
    if (large) {
      SplitObstacle(std::move(obstacle), level.world);
    } else {
      v1::PutLevelRequest part;
      *part.mutable_world()->add_obstacles() = std::move(obstacle);
      Append(part, level.world, after_split);
    }
    after_split = large;
  }
  return level;
}

}  // namespace deadeye::internal
