#pragma once

#include <string>

#include "server/grpc/call.h"
#include "server/runtime/inflate.h"

namespace deadeye::server {

// A call of health or reflection. Anyone may make one, with no token, so its requests are short,
// and its memory is apart from that of the other calls.
class PublicCall : public Call {
 public:
  explicit PublicCall(const Arrival& arrival) : Call(arrival, Memory::kPublic) {}

 protected:
  virtual void OnRequest(const std::string& request) = 0;
  virtual void OnEnd() { Close(NoMessageError()); }

  Quota::Hold hold_ = NewHold(caller(), Memory::kPublic);

 private:
  static constexpr size_t kMaxRequestBytes = kCallBytes / 4;

  // With its request, one call stays within what any connection may hold, however full the quota
  // is.
  void OnStarted(const CallHeaders& /*headers*/) final {
    const absl::Status room = hold_.Resize(kCallBytes / 4);
    room.ok() ? Read() : Close(room);
  }

  absl::Status CheckSize(size_t bytes) const final {
    if (bytes <= kMaxRequestBytes) return absl::OkStatus();
    return absl::NotFoundError("request: is longer than any name that is known here");
  }

  void OnRead(const Message* message) final {
    if (message == nullptr) return OnEnd();
    const absl::StatusOr<std::string> request =
        message->compressed ? Inflate(message->bytes, kMaxRequestBytes) : message->bytes;
    const absl::Status status = request.ok() ? CheckSize(request->size()) : request.status();
    status.ok() ? OnRequest(*request) : Close(status);
  }
};

}  // namespace deadeye::server
