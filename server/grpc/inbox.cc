#include "server/grpc/inbox.h"

#include <algorithm>
#include <cstdint>
#include <new>

namespace deadeye::server {
namespace {

constexpr size_t kPieceBytes = 16 << 10;
constexpr size_t kMostBytesMovedAtOnce = 64 << 10;

}  // namespace

void Inbox::Add(std::string_view bytes) {
  if (!status_.ok()) return;
  if (expecting_ && backlog_.empty()) bytes.remove_prefix(Fill(bytes));
  if (bytes.empty() || !status_.ok()) return;
  if (backlog_.empty() || backlog_.back().size() + bytes.size() > kPieceBytes) {
    backlog_.emplace_back();
  }
  backlog_.back() += bytes;
  backlog_bytes_ += bytes.size();
  if (absl::Status room = hold_.Resize(HeldBytes()); !room.ok()) Drop(std::move(room));
}

std::optional<Message> Inbox::Take() {
  for (size_t moved = 0; !is_whole() && !backlog_.empty() && moved < kMostBytesMovedAtOnce;) {
    const size_t count = Fill(backlog_.front());
    if (!status_.ok()) return std::nullopt;
    if (backlog_.front().erase(0, count).empty()) backlog_.pop_front();
    backlog_bytes_ -= count;
    moved += count;
  }
  if (!is_whole()) return std::nullopt;
  expecting_ = false;
  prefix_.clear();
  size_ = 0;
  Message whole = std::exchange(next_, {});
  hold_.Set(HeldBytes());
  return whole;
}

void Inbox::Drop(absl::Status why) {
  status_ = std::move(why);
  prefix_.clear();
  size_ = backlog_bytes_ = 0;
  std::string().swap(next_.bytes);
  backlog_.clear();
  hold_.Clear();
}

size_t Inbox::Fill(std::string_view bytes) {
  const size_t of_prefix = std::min(kPrefixBytes - prefix_.size(), bytes.size());
  prefix_ += bytes.substr(0, of_prefix);
  if (of_prefix > 0 && prefix_.size() == kPrefixBytes) {
    if (absl::Status status = ReadPrefix(); !status.ok()) Drop(std::move(status));
  }
  const size_t of_message = std::min(missing_bytes(), bytes.size() - of_prefix);
  if (of_message > 0) next_.bytes += bytes.substr(of_prefix, of_message);
  return of_prefix + of_message;
}

absl::Status Inbox::ReadPrefix() {
  if (prefix_[0] != 0 && prefix_[0] != 1) {
    return absl::InvalidArgumentError("request: is not a gRPC message, which starts with 0 or 1");
  }
  next_.compressed = prefix_[0] == 1;
  for (const unsigned char byte : prefix_.substr(1)) size_ = size_ << 8 | byte;
  absl::Status status = check_(size_);
  if (status.ok()) status = hold_.Resize(HeldBytes());
  try {
    if (status.ok()) next_.bytes.reserve(size_);
  } catch (const std::bad_alloc&) {
    return OutOfMemoryError();
  }
  return status;
}

int64_t Inbox::HeldBytes() const {
  return static_cast<int64_t>(std::max(size_, next_.bytes.size() + backlog_bytes_));
}

}  // namespace deadeye::server
