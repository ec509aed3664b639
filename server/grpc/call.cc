#include "server/grpc/call.h"

#include <algorithm>
#include <array>
#include <utility>

#include "server/grpc/session.h"

namespace deadeye::server {

Call::Call(const Arrival& arrival, Memory arriving)
    : session_(arrival.session),
      stream_id_(arrival.stream_id),
      client_(arrival.client),
      deadline_(arrival.headers.deadline),
      inbox_(NewHold(client_, arriving), [this](size_t bytes) { return CheckSize(bytes); }) {}

void Call::Enter(State state) {
  state_ = state;
  seen_waiting_.reset();
  message_.reset();
}

void Call::Read(bool may_idle) {
  Enter(State::kReading);
  may_idle_ = may_idle;
  inbox_.Expect();
  session_.Wake(*this);
}

void Call::WriteHeaders() {
  if (!std::exchange(headers_sent_, true) && !stream_closed()) session_.SubmitHeaders(stream_id_);
}

void Call::Write(std::string message, Quota::Hold hold) {
  if (state_ == State::kClosed) return;
  Enter(State::kWriting);
  WriteHeaders();
  outgoing_.emplace(Outgoing{std::move(message), std::move(hold)});
  if (!stream_closed()) session_.SubmitMessage(stream_id_);
}

void Call::CloseWith(std::string message, Quota::Hold hold) {
  Write(std::move(message), std::move(hold));
  if (outgoing_) outgoing_->is_last = true;
}

void Call::Close(const absl::Status& status) {
  if (state_ == State::kClosed) return;
  if (!stream_closed()) session_.SubmitStatus(stream_id_, status, headers_sent_);
  Enter(State::kClosed);
  StopReading();
  outgoing_.reset();
}

void Call::Resume() {
  session_.Post([this] {
    state_ = State::kResumed;
    session_.Wake(*this);
  });
}

void Call::Receive(std::string_view bytes) {
  inbox_.Add(bytes);
  if (reading()) session_.Wake(*this);
}

void Call::ReceiveEnd() {
  client_has_ended_ = true;
  if (reading()) session_.Wake(*this);
}

void Call::EndStream() {
  stream_closed_.store(true, std::memory_order_relaxed);
  session_.Wake(*this);
}

void Call::Advance() {
  if (state_ == State::kReading) return DeliverMessage();
  if (state_ != State::kWritten && state_ != State::kResumed) return;
  std::exchange(state_, State::kIdle) == State::kWritten ? OnWritten() : OnResumed();
}

void Call::DeliverMessage() {
  message_ = inbox_.Take();
  if (!inbox_.status().ok()) return Refuse(absl::Status(inbox_.status()));
  if (!message_ && inbox_.backlog_bytes() > 0) return session_.Wake(*this);
  if (!client_has_ended_) {
    session_.OpenWindow(stream_id_, inbox_.missing_bytes(), inbox_.backlog_bytes());
    if (!message_) return;
  }
  state_ = State::kIdle;
  if (message_ || inbox_.empty()) return OnRead(message_ ? &*message_ : nullptr);
  Refuse(absl::InvalidArgumentError("request: is cut short; the client ended inside a message"));
}

size_t Call::Send(uint8_t* space, size_t most) {
  if (!outgoing_) return 0;
  const std::string& bytes = outgoing_->bytes;
  size_t& sent = outgoing_->sent;
  const size_t size = kPrefixBytes + bytes.size();
  const size_t count = std::min(most, size - sent);
  const uint8_t* const end = space + count;
  for (; sent < kPrefixBytes && space != end; ++sent) {
    *space++ = sent == 0 ? 0 : static_cast<uint8_t>(bytes.size() >> 8 * (kPrefixBytes - 1 - sent));
  }
  if (space != end) {
    sent += bytes.copy(reinterpret_cast<char*>(space), end - space, sent - kPrefixBytes);
  }
  if (sent < size) return count;
  if (outgoing_->is_last) {
    Close(absl::OkStatus());
  } else {
    outgoing_.reset();
    Enter(State::kWritten);
    session_.Wake(*this);
  }
  return count;
}

void Call::CheckClient(Clock::time_point now, Clock::duration patience) {
  if (suspended() || state_ == State::kResumed) return;  // Its worker watches the deadline.
  const bool waits = state_ == State::kWriting || (reading() && !(may_idle_ && inbox_.empty()));
  if (waits && !seen_waiting_) seen_waiting_ = now;
  if (now >= deadline_) {
    Close(absl::DeadlineExceededError("the deadline passed"));
  } else if (waits && now - *seen_waiting_ >= patience) {
    Close(absl::UnavailableError(
        "the request did not arrive, or its answer was not taken, within grpc_timeout"));
  }
}

}  // namespace deadeye::server
