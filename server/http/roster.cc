#include "server/http/roster.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace deadeye::server {
namespace {

// Expelling a client that holds less would cost it a call and free next to nothing.
constexpr size_t kBytesWorthFreeing = 64 << 10;

}  // namespace

void Roster::Add(Member& member) {
  member.place_ = members_.insert(members_.end(), &member);
  member.listed_ = true;
  runtime_.metrics.Add(Metrics::Gauge::kHttpConnections, 1);
  if (std::cmp_greater(members_.size(), runtime_.options.max_http_connections)) {
    ExpelOldest(0, "max_http_connections");
  }
}

void Roster::SetBytes(Member& member, size_t bytes) {
  if (!member.listed_) return;
  bytes_ += bytes - std::exchange(member.bytes_, bytes);
  // One message alone always fits: other limits bound it.
  while (bytes_ > bytes && std::cmp_greater(bytes_, runtime_.options.max_buffered_bytes)) {
    if (!ExpelOldest(kBytesWorthFreeing, "max_buffered_bytes")) break;
  }
}

void Roster::Renew(Member& member) {
  if (member.listed_) members_.splice(members_.end(), members_, member.place_);
}

void Roster::Remove(Member& member) {
  if (!std::exchange(member.listed_, false)) return;
  members_.erase(member.place_);
  bytes_ -= member.bytes_;
  runtime_.metrics.Add(Metrics::Gauge::kHttpConnections, -1);
}

bool Roster::ExpelOldest(size_t least_bytes, const char* limit) {
  const auto oldest = std::ranges::find_if(members_, [&](const Member* member) {
    return member->bytes_ >= least_bytes && member->WaitsForClient();
  });
  if (oldest == members_.end()) return false;
  Member& member = **oldest;
  Remove(member);
  member.Expel(absl::UnavailableError(absl::StrCat("the server is overloaded (it is at ", limit,
                                                   "): try again, or try another replica")));
  return true;
}

}  // namespace deadeye::server
