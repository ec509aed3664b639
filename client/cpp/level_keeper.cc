#include "client/cpp/level_keeper.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "deadeye/client/cpp/rpc.h"

namespace deadeye::internal {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// How the server's NOT_FOUND starts. In a batch it lies among the answers.
constexpr std::string_view kMissing = "world.level_id: is \"";
// For one call, of one level on one server.
constexpr int kMostRestores = 6;
// Half of what a server takes in one call by default.
constexpr int kMostPatches = 65'536;

}  // namespace

std::string LevelKeeper::Missing(const absl::StatusOr<std::string>& response) const {
  if (response.ok()) return Missing(std::string_view(*response));
  const auto message = response.status().message();
  return absl::IsNotFound(response.status())
             ? Missing(std::string_view(message.data(), message.size()))
             : "";
}

std::string LevelKeeper::Missing(std::string_view text) const {
  if (!knows_any_) return "";
  for (size_t at = text.find(kMissing); at != std::string_view::npos; at = text.find(kMissing)) {
    text.remove_prefix(at + kMissing.size());
    std::string id(text.substr(0, text.find('"')));
    const std::scoped_lock lock(mutex_);
    if (known_.contains(id)) return id;
  }
  return "";
}

void LevelKeeper::Put(LevelMessages level, milliseconds timeout,
                      const Connection::OnResponse& done) {
  TryPut(std::make_shared<const LevelMessages>(std::move(level)), "", timeout,
         std::make_shared<Recovery>(), connection_.options().max_attempts, done);
}

void LevelKeeper::TryPut(const Level& level, const std::string& peer, milliseconds timeout,
                         const std::shared_ptr<Recovery>& recovery, int attempts,
                         const Connection::OnResponse& done) {
  recovery->sent = Clock::now();
  const auto on_uploaded = [=, this](absl::StatusOr<std::string> bytes, const std::string& server) {
    if (const std::string base = Missing(bytes); !base.empty()) {
      // The first restore goes straight to that server, and so must the level on top of it.
      const std::string next = recovery->restores.contains(base + server) ? "" : server;
      return Restore(base, server, *recovery, [=, this](const absl::Status& status) {
        status.ok() ? TryPut(level, next, timeout, recovery, attempts, done) : done(status);
      });
    }
    if (absl::IsUnavailable(bytes.status()) && attempts > 1) {
      return TryPut(level, "", timeout, recovery, attempts - 1, done);
    }
    if (const auto response = ParseResponse<v1::PutLevelResponse>(bytes); response.ok()) {
      Remember(response->level_id(), level);
    }
    done(std::move(bytes));
  };
  Upload(*level, {level.get()}, peer, timeout, on_uploaded);
}

void LevelKeeper::Remember(const std::string& id, Level level) {
  const std::scoped_lock lock(mutex_);
  const auto base = known_.find(level->base_id);
  Known* const under = base == known_.end() ? nullptr : &base->second;
  Known& known = known_[id];
  // The first way to a level is kept, so that a patch that undoes another makes no cycle.
  if (!known.level) {
    known.level = std::move(level);
    known.holds_base = under != nullptr;
    if (under != nullptr) ++under->holders;
  }
  if (!std::exchange(known.held_by_caller, true)) ++known.holders;
  knows_any_ = true;
}

void LevelKeeper::Forget(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  auto at = known_.find(id);
  if (at == known_.end() || !std::exchange(at->second.held_by_caller, false)) return;
  while (at != known_.end() && --at->second.holders == 0) {
    const Known gone = std::move(at->second);
    known_.erase(at);
    at = gone.holds_base ? known_.find(gone.level->base_id) : known_.end();
  }
}

std::vector<LevelKeeper::Level> LevelKeeper::Lineage(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Level> lineage;
  for (auto at = known_.find(id); at != known_.end();) {
    lineage.push_back(at->second.level);
    at = at->second.holds_base ? known_.find(lineage.back()->base_id) : known_.end();
  }
  std::ranges::reverse(lineage);
  return lineage;
}

void LevelKeeper::Restore(const std::string& id, const std::string& peer, Recovery& recovery,
                          Done done) {
  const std::string key = id + peer;
  const int earlier = recovery.restores[key]++;
  const auto lineage = std::make_shared<const std::vector<Level>>(Lineage(id));
  if (earlier >= kMostRestores || lineage->empty()) {
    return done(
        absl::NotFoundError(absl::StrCat(std::string(kMissing), id, "\", which the server at ",
                                         peer, " lacks though it was put again")));
  }
  const auto patience = connection_.options().level_timeout;
  std::erase_if(restoring_, [&](const auto& entry) {
    return entry.second.waiting.empty() && entry.second.finished + patience < Clock::now();
  });
  Restoring& restoring = restoring_[key];
  // The call was sent before the level was back.
  if (restoring.waiting.empty() && restoring.finished > recovery.sent) return done({});
  restoring.waiting.push_back(std::move(done));
  if (restoring.waiting.size() > 1) return;

  const Done finish = [this, key](const absl::Status& status) {
    Restoring& over = restoring_[key];
    if (status.ok()) over.finished = Clock::now();
    // Another server may answer where this one has gone.
    const absl::Status verdict = absl::IsUnavailable(status) ? absl::OkStatus() : status;
    for (const Done& waiter : std::exchange(over.waiting, {})) waiter(verdict);
  };
  // Behind a proxy, a connection of its own may reach another server than the client's does.
  const std::string target = earlier % 2 == 0 ? peer : "";
  // A server that is up to date but for the last craters needs only those.
  const size_t last = lineage->size() - 1;
  const auto patched = std::find_if(lineage->rbegin(), lineage->rend() - 1,
                                    [](const Level& level) { return !level->only_patches; });
  const size_t first_patch = std::min<size_t>(lineage->rend() - patched, last);
  Replay(lineage, last, target, [=, this](const absl::Status& status) {
    if (!absl::IsNotFound(status) || last == 0) return finish(status);
    Replay(lineage, first_patch, target, [=, this](const absl::Status& again) {
      absl::IsNotFound(again) ? Replay(lineage, 0, target, finish) : finish(again);
    });
  });
}

// An id is a hash of the content, so a run of patches in one call gives the last one's.
void LevelKeeper::Replay(const std::shared_ptr<const std::vector<Level>>& lineage, size_t from,
                         const std::string& peer, const Done& done) {
  const LevelMessages& first = *(*lineage)[from];
  std::vector<const LevelMessages*> patches{&first};
  size_t next = from + 1;
  for (int count = first.patch_count; next < lineage->size(); ++next) {
    const LevelMessages& level = *(*lineage)[next];
    count += level.patch_count;
    if (!level.only_patches || count > kMostPatches) break;
    patches.push_back(&level);
  }
  Upload(first, patches, peer, connection_.options().level_timeout,
         [=, this](const absl::StatusOr<std::string>& response, const std::string& /*peer*/) {
           if (!response.ok() || next == lineage->size()) return done(response.status());
           Replay(lineage, next, peer, done);
         });
}

void LevelKeeper::Upload(const LevelMessages& level,
                         const std::vector<const LevelMessages*>& patches, const std::string& peer,
                         milliseconds timeout, const OnUploaded& done) {
  if (closed_) return done(absl::CancelledError("the client was destroyed"), peer);
  const int64_t number = next_upload_++;
  const auto response = std::make_shared<std::string>();
  const auto on_end = [=, this](const absl::Status& status) {
    const std::string server = uploads_.extract(number).mapped()->peer();
    done(status.ok() ? absl::StatusOr<std::string>(*response) : status, server);
  };
  const std::shared_ptr<ByteStream>& stream = uploads_[number] = connection_.OpenStream(
      MethodPath("PutLevel"),
      {.on_message = [=](std::string bytes) { *response = std::move(bytes); }, .on_end = on_end},
      {.peer = peer, .timeout = timeout});
  for (const std::string& message : level.world) stream->Write(message);
  for (const LevelMessages* patch : patches) {
    for (const std::string& message : patch->patches) stream->Write(message);
  }
  stream->EndWrites();
}

void LevelKeeper::Close() {
  closed_ = true;
  for (const auto& [number, stream] : uploads_) stream->Cancel();
}

}  // namespace deadeye::internal
