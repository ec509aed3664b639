#include "server/grpc/inbox.h"

#include <algorithm>
#include <cstdint>
#include <new>

namespace deadeye::server {

void Inbox::Add(std::string_view bytes) {
  if (!status_.ok()) return;
  if (expecting_) bytes.remove_prefix(Fill(bytes));
  if (bytes.empty() || !status_.ok()) return;
  backlog_.erase(0, std::exchange(backlog_start_, 0));
  backlog_ += bytes;
  Count();
  if (absl::Status room = hold_.Check(); !room.ok()) Drop(std::move(room));
}

void Inbox::Expect() {
  expecting_ = true;
  const size_t taken = Fill(std::string_view(backlog_).substr(backlog_start_));
  if (!status_.ok()) return;
  backlog_start_ += taken;
  if (backlog_bytes() > 0) return;
  std::string().swap(backlog_);
  backlog_start_ = 0;
  Count();
}

std::optional<Message> Inbox::Take() {
  if (prefix_.size() < kPrefixBytes || missing_bytes() > 0) return std::nullopt;
  expecting_ = false;
  prefix_.clear();
  size_ = 0;
  Count();
  return std::exchange(next_, {});
}

void Inbox::Drop(absl::Status why) {
  status_ = std::move(why);
  prefix_.clear();
  size_ = backlog_start_ = 0;
  std::string().swap(next_.bytes);
  std::string().swap(backlog_);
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
  if (status.ok()) status = hold_.Resize(static_cast<int64_t>(size_ + backlog_.size()));
  try {
    if (status.ok()) next_.bytes.reserve(size_);
  } catch (const std::bad_alloc&) {
    return OutOfMemoryError();
  }
  return status;
}

void Inbox::Count() { hold_.Set(static_cast<int64_t>(size_ + backlog_.size())); }

}  // namespace deadeye::server
