#include "server/http/roster.h"

#include <algorithm>
#include <utility>

namespace deadeye::server {
namespace {

// Expelling a client that holds less would cost it a call and free next to nothing.
constexpr int64_t kBytesWorthFreeing = 64 << 10;

}  // namespace

void Roster::Add(Member& member) {
  member.place_ = members_.insert(members_.end(), &member);
  member.listed_ = true;
  runtime_.metrics.Add(Metrics::Gauge::kHttpConnections, 1);
  if (std::cmp_greater(members_.size(), runtime_.options.max_http_connections)) {
    ExpelOldest(0, OverloadedError("max_http_connections", runtime_.options.max_http_connections));
  }
}

void Roster::SetBytes(Member& member, int64_t bytes) {
  while (member.listed_) {
    const absl::Status room = member.memory().Resize(bytes);
    if (room.ok()) return;
    if (!ExpelOldest(kBytesWorthFreeing, room)) Expel(member, room);
  }
}

void Roster::Renew(Member& member) {
  if (member.listed_) members_.splice(members_.end(), members_, member.place_);
}

void Roster::Remove(Member& member) {
  if (!std::exchange(member.listed_, false)) return;
  members_.erase(member.place_);
  runtime_.metrics.Add(Metrics::Gauge::kHttpConnections, -1);
}

bool Roster::ExpelOldest(int64_t least_bytes, const absl::Status& why) {
  const auto oldest = std::ranges::find_if(members_, [&](Member* member) {
    // While a member does not wait, a worker may be changing its hold.
    return member->WaitsForClient() && member->memory().bytes() >= least_bytes;
  });
  if (oldest == members_.end()) return false;
  Expel(**oldest, why);
  return true;
}

void Roster::Expel(Member& member, const absl::Status& why) {
  Remove(member);
  member.memory().Clear();
  member.Expel(why);
}

}  // namespace deadeye::server
