#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "server/runtime/memory_ceiling.h"

namespace deadeye::server {

// What a transport holds for a call, apart from its messages.
inline constexpr int64_t kCallBytes = 16 << 10;

// The retryable refusal of a server that is at the limit of `flag`.
absl::Status OverloadedError(const std::string& flag, int64_t limit);

// Retryable too: others may yet fit, and so may this call later.
inline absl::Status OutOfMemoryError() {
  return absl::UnavailableError("the server is overloaded: the system gave it no more memory");
}

// Memory that clients share. No client gets much more than half of what the others leave, unless in
// one piece, and a twelfth beyond the limit serves those that hold little. All but the first
// twelfth must also fit under the process's ceiling. Any thread may use it.
class Quota {
 public:
  // One client's part.
  class Account {
   public:
    explicit Account(std::shared_ptr<Quota> quota) : quota_(std::move(quota)) {}

   private:
    friend class Quota;

    const std::shared_ptr<Quota> quota_;
    std::atomic<int64_t> held_ = 0;
  };

  // Bytes that count against an account until this is destroyed. Use it from one thread at a time.
  class Hold {
   public:
    explicit Hold(std::shared_ptr<Account> account) : account_(std::move(account)) {}
    Hold(Hold&& other) noexcept;  // `other` stays usable, and holds nothing.
    ~Hold() { Clear(); }

    // Shrinking never fails. After an error it holds what it did.
    absl::Status Resize(int64_t bytes);
    // For memory that is taken already. Check then says whether Resize would have refused it.
    void Set(int64_t bytes) { Add(bytes - bytes_); }
    absl::Status Check() const { return Quota::Check(*account_, bytes_); }
    void Clear() { Set(0); }
    int64_t bytes() const { return bytes_; }

   private:
    void Add(int64_t bytes);

    const std::shared_ptr<Account> account_;
    int64_t bytes_ = 0;
  };

  // With `ahead`, its bytes are counted before they are resident.
  Quota(int64_t limit, absl::Status refusal, std::shared_ptr<MemoryCeiling> ceiling,
        bool ahead = false)
      : limit_(limit), refusal_(std::move(refusal)), ceiling_(std::move(ceiling)), ahead_(ahead) {}

  int64_t held() const { return held_; }

 private:
  static absl::Status Check(const Account& account, int64_t piece);

  const int64_t limit_;
  const absl::Status refusal_;
  const std::shared_ptr<MemoryCeiling> ceiling_;
  const bool ahead_;
  std::atomic<int64_t> held_ = 0;
};

}  // namespace deadeye::server
