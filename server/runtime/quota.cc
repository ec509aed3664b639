#include "server/runtime/quota.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace deadeye::server {
namespace {

constexpr int64_t kLittleBytes = 256 << 10;  // A tick of 4,000 shots.
constexpr int64_t kLimitOverReserve = 12;

}  // namespace

absl::Status OverloadedError(const std::string& flag, int64_t limit) {
  return absl::UnavailableError(absl::StrCat("the server is overloaded (", flag, " is ", limit,
                                             "): try again, or try another replica"));
}

Quota::Hold::Hold(Hold&& other) noexcept
    : account_(other.account_), bytes_(std::exchange(other.bytes_, 0)) {}

absl::Status Quota::Hold::Resize(int64_t bytes) {
  const int64_t more = bytes - bytes_;
  Add(more);  // Before the test, so that two threads cannot both take the last of the room.
  if (more <= 0) return absl::OkStatus();
  absl::Status status = Check();
  if (!status.ok()) Add(-more);
  return status;
}

void Quota::Hold::Add(int64_t bytes) {
  if (bytes == 0) return;
  bytes_ += bytes;
  account_->held_ += bytes;
  Quota& quota = *account_->quota_;
  quota.held_ += bytes;
  if (quota.ahead_) quota.ceiling_->Promise(bytes);
}

absl::Status Quota::Check(const Account& account, int64_t piece) {
  const Quota& quota = *account.quota_;
  const int64_t own = account.held_;
  const int64_t all = quota.held_;
  // A client's other pieces count twice, so it stops where it holds as much as is left.
  const bool fair = all + (own - piece) <= quota.limit_;
  const int64_t reserve = quota.limit_ / kLimitOverReserve;
  const bool little = own <= kLittleBytes && all <= quota.limit_ + reserve;
  const bool probe = own <= kCallBytes;            // The limits on connections bound these.
  const bool alone = all - piece <= kLittleBytes;  // The limits on one call bound this.
  if (probe || alone) return absl::OkStatus();
  if (!fair && !little) return quota.refusal_;
  return all <= reserve ? absl::OkStatus() : quota.ceiling_->Check(/*more=*/0, little);
}

}  // namespace deadeye::server
