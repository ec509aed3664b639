#pragma once

#include <cstdint>
#include <list>

#include "server/runtime/runtime.h"

namespace deadeye::server {

// Bounds the HTTP connections, and the bytes that they hold. Room is made by expelling whichever
// client has kept the server waiting longest, so slow and idle clients cannot shut others out. Use
// it from one thread.
class Roster {
 public:
  class Member {
   public:
    virtual ~Member() = default;

    // False while it is the client that waits for the server.
    virtual bool WaitsForClient() const = 0;

    virtual Quota::Hold& memory() = 0;

    // The member has been taken off the roster, and must soon close.
    virtual void Expel(const absl::Status& why) = 0;

   private:
    friend class Roster;

    std::list<Member*>::iterator place_;
    bool listed_ = false;
  };

  explicit Roster(Runtime& runtime) : runtime_(runtime) {}

  // Each of these may expel anyone, `member` included.
  void Add(Member& member);
  void SetBytes(Member& member, int64_t bytes);

  // The member starts a new wait, and so becomes the last to be expelled.
  void Renew(Member& member);
  void Remove(Member& member);

 private:
  bool ExpelOldest(int64_t least_bytes, const absl::Status& why);
  void Expel(Member& member, const absl::Status& why);

  Runtime& runtime_;
  std::list<Member*> members_;  // The one that has waited longest is first.
};

}  // namespace deadeye::server
