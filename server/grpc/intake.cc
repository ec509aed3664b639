#include "server/grpc/intake.h"

#include <algorithm>
#include <string>
#include <utility>

namespace deadeye::server {
namespace {

// Frames, TLS records, pings and the rest of a refused message are received and never delivered.
// These allow for more than that, so that it cannot add up on a long-lived connection.
constexpr int64_t kFramingBytes = 256;
constexpr int64_t kBytesPerFramingByte = 64;
constexpr double kExcusedBytesPerSecond = 256 << 10;

}  // namespace

Intake::Ticket::Ticket(std::shared_ptr<Intake> intake, grpc_call* call)
    : intake_(std::move(intake)) {
  const std::lock_guard lock(intake_->mutex_);
  place_ = intake_->calls_.insert(intake_->calls_.end(), call);
}

Intake::Ticket::~Ticket() {
  const std::lock_guard lock(intake_->mutex_);
  intake_->calls_.erase(place_);
}

void Intake::Ticket::CountDelivered(size_t bytes) const {
  const auto size = static_cast<int64_t>(bytes);
  intake_->delivered_ += size + size / kBytesPerFramingByte + kFramingBytes;
}

int64_t Intake::UnfinishedBytes(int64_t received, std::chrono::duration<double> since_last_time) {
  const int64_t balance = received - delivered_;
  const auto excused = static_cast<int64_t>(kExcusedBytesPerSecond * since_last_time.count());
  unfinished_ += balance - std::exchange(accounted_, balance) - excused;
  return unfinished_ = std::max<int64_t>(unfinished_, 0);
}

bool Intake::CancelCalls(const absl::Status& why) {
  unfinished_ = 0;
  const std::string message(why.message());
  const std::lock_guard lock(mutex_);
  for (grpc_call* const call : calls_) {
    grpc_call_cancel_with_status(call, static_cast<grpc_status_code>(why.code()), message.c_str(),
                                 nullptr);
  }
  return !calls_.empty();
}

}  // namespace deadeye::server
