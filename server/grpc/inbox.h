#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "server/runtime/quota.h"

namespace deadeye::server {

// Before each message: a byte that says whether it is compressed, and its size in four.
inline constexpr size_t kPrefixBytes = 5;

struct Message {
  std::string bytes;
  bool compressed = false;
};

// Cuts the bytes of one call into messages. It builds one only when it is expected, and keeps what
// comes early as it came. A message's whole size is checked and counted as soon as its prefix is
// known.
class Inbox {
 public:
  using SizeCheck = std::function<absl::Status(size_t)>;

  Inbox(Quota::Hold hold, SizeCheck check) : hold_(std::move(hold)), check_(std::move(check)) {}

  void Add(std::string_view bytes);

  void Expect() { expecting_ = true; }
  // The next message, if it is whole. From here on the caller counts its memory. A large one that
  // came early is copied a part at a time, so ask again while there is a backlog.
  std::optional<Message> Take();

  // Drops everything, and whatever is added later. `why` becomes the status.
  void Drop(absl::Status why);

  const absl::Status& status() const { return status_; }
  bool empty() const { return prefix_.empty() && backlog_.empty(); }
  size_t missing_bytes() const { return size_ - next_.bytes.size(); }  // Of the next message.
  size_t backlog_bytes() const { return backlog_bytes_; }

 private:
  size_t Fill(std::string_view bytes);  // Returns how many the next message took.
  absl::Status ReadPrefix();
  int64_t HeldBytes() const;
  bool is_whole() const { return prefix_.size() == kPrefixBytes && missing_bytes() == 0; }

  Quota::Hold hold_;
  const SizeCheck check_;
  absl::Status status_;
  bool expecting_ = false;
  std::string prefix_;
  size_t size_ = 0;
  Message next_;
  std::list<std::string> backlog_;
  size_t backlog_bytes_ = 0;
};

}  // namespace deadeye::server
