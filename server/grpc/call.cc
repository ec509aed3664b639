#include "server/grpc/call.h"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "grpc/support/time.h"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

std::string_view View(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

grpc_slice Joined(const grpc_slice_buffer& pieces, size_t most) {
  size_t left = std::min(pieces.length, most);
  if (pieces.count == 1) return grpc_slice_sub(pieces.slices[0], 0, left);
  grpc_slice whole = grpc_slice_malloc(left);
  auto* const end = reinterpret_cast<char*>(GRPC_SLICE_END_PTR(whole));
  for (const grpc_slice& piece : std::span(pieces.slices, pieces.count)) {
    left -= View(piece).copy(end - left, left);
  }
  return whole;
}

grpc_byte_buffer* NewBuffer(std::string bytes, Quota::Hold hold) {
  using Owned = std::pair<std::string, Quota::Hold>;
  auto* const owned = new Owned(std::move(bytes), std::move(hold));
  grpc_byte_buffer* const buffer = grpc_raw_byte_buffer_create(nullptr, 0);
  grpc_slice_buffer_add(&buffer->data.raw.slice_buffer,
                        grpc_slice_new_with_user_data(
                            owned->first.data(), owned->first.size(),
                            [](void* both) { delete static_cast<Owned*>(both); }, owned));
  return buffer;
}

// Clients drop a status that outgrows 8 KiB of metadata, and a byte can take three there.
std::string Shortened(std::string message) {
  constexpr size_t kMaxBytes = 2'000;
  if (message.size() <= kMaxBytes) return message;
  size_t end = kMaxBytes;
  while (end > 0 && (message[end] & 0xC0) == 0x80) --end;  // Not inside a UTF-8 character.
  return message.replace(end, std::string::npos, "...");
}

}  // namespace

void CheckInTurn(grpc_call_error error) {
  if (error == GRPC_CALL_OK) return;
  Log(Severity::kError, absl::StrCat("this is Deadeye's bug: ", grpc_call_error_to_string(error)));
  std::abort();
}

Arrival::~Arrival() {
  ticket.reset();
  grpc_call_details_destroy(&details);
  grpc_metadata_array_destroy(&headers);
  if (call != nullptr) grpc_call_unref(call);
}

void Arrival::Admit(std::shared_ptr<Intake> intake) {
  size_t bytes = path().size();
  for (const grpc_metadata& header : std::span(headers.metadata, headers.count)) {
    bytes += View(header.key).size() + View(header.value).size();
  }
  ticket.emplace(std::move(intake), call).CountDelivered(bytes);
}

std::string_view Arrival::path() const { return View(details.method); }

std::string_view Arrival::Header(std::string_view name) const {
  for (const grpc_metadata& header : std::span(headers.metadata, headers.count)) {
    if (View(header.key) == name) return View(header.value);
  }
  return {};
}

// Operations that start together, and end with one event.
class Call::Batch {
 public:
  auto& Add(grpc_op_type type) {
    operations_[count_].op = type;
    return operations_[count_++].data;
  }

  void Start(grpc_call* call, void* tag) const {
    CheckInTurn(grpc_call_start_batch(call, operations_.data(), count_, tag, nullptr));
  }

 private:
  std::array<grpc_op, 4> operations_{};
  size_t count_ = 0;
};

Call::~Call() { grpc_byte_buffer_destroy(received_); }

void Call::Handle(Step step, bool ok) {
  --expected_;
  if (step == Step::kDone) return done_.store(true, std::memory_order_relaxed);
  waits_for_client_ = false;
  seen_waiting_.reset();
  if (step == Step::kRead) {
    if (message()) arrival_->ticket->CountDelivered(message()->size);
    OnRead(ok);
  }
  if (step == Step::kWritten) {
    sent_.reset();
    OnWritten(ok);
  }
  if (step == Step::kResumed && resumed_.exchange(false, std::memory_order_acquire)) {
    suspended_ = false;
    OnResumed();
  }
}

void Call::CheckClient(Clock::time_point now, Clock::duration patience) {
  if (suspended_) return;  // Whoever has it watches the deadline.
  if (waits_for_client_ && !seen_waiting_) seen_waiting_ = now;
  if (DeadlineIsWithin(0)) {
    grpc_call_cancel_with_status(arrival_->call, GRPC_STATUS_DEADLINE_EXCEEDED,
                                 "the deadline passed", nullptr);
  } else if (seen_waiting_ && now - *seen_waiting_ >= patience) {
    grpc_call_cancel_with_status(
        arrival_->call, GRPC_STATUS_UNAVAILABLE,
        "the request did not arrive, or its answer was not taken, within grpc_timeout", nullptr);
  }
}

void* Call::Expect(Step step) {
  ++expected_;
  return &events_[static_cast<int>(step)];
}

void Call::Suspend() {
  ++expected_;
  suspended_ = true;
}

// An empty batch ends at once, with an event on the call's own queue.
void Call::Resume() {
  grpc_call* const call = arrival_->call;
  resumed_.store(true, std::memory_order_release);
  Batch().Start(call, &events_[static_cast<int>(Step::kResumed)]);
}

void Call::WatchClient() {
  if (std::exchange(watching_, true)) return;
  Batch batch;
  batch.Add(GRPC_OP_RECV_CLOSE_ON_SERVER).recv_close_on_server.cancelled = &cancelled_;
  batch.Start(arrival_->call, Expect(Step::kDone));
}

void Call::Read(bool may_idle) {
  taken_ = grpc::Slice();
  waits_for_client_ = !may_idle;
  Batch batch;
  batch.Add(GRPC_OP_RECV_MESSAGE).recv_message.recv_message = &received_;
  batch.Start(arrival_->call, Expect(Step::kRead));
}

Call::Batch Call::Sending() {
  taken_ = grpc::Slice();
  waits_for_client_ = true;
  Batch batch;
  if (!std::exchange(headers_sent_, true)) batch.Add(GRPC_OP_SEND_INITIAL_METADATA);
  return batch;
}

void Call::AddMessage(Batch& batch, std::string message, Quota::Hold hold) {
  sent_.reset(NewBuffer(std::move(message), std::move(hold)));
  batch.Add(GRPC_OP_SEND_MESSAGE).send_message.send_message = sent_.get();
}

void Call::WriteHeaders() { Sending().Start(arrival_->call, Expect(Step::kWritten)); }

void Call::Write(std::string message, Quota::Hold hold) {
  Batch batch = Sending();
  AddMessage(batch, std::move(message), std::move(hold));
  batch.Start(arrival_->call, Expect(Step::kWritten));
}

void Call::Close(const absl::Status& status) { End(Sending(), status); }

void Call::CloseWith(std::string message, Quota::Hold hold) {
  Batch batch = Sending();
  AddMessage(batch, std::move(message), std::move(hold));
  End(batch, absl::OkStatus());
}

void Call::End(Batch batch, const absl::Status& status) {
  auto& ending = batch.Add(GRPC_OP_SEND_STATUS_FROM_SERVER).send_status_from_server;
  ending.status = static_cast<grpc_status_code>(status.code());
  grpc_slice details = grpc_empty_slice();
  if (!status.ok()) {
    details = grpc::SliceFromCopiedString(Shortened(std::string(status.message())));
    ending.status_details = &details;
  }
  if (!watching_) {
    batch.Add(GRPC_OP_RECV_CLOSE_ON_SERVER).recv_close_on_server.cancelled = &cancelled_;
  }
  batch.Start(arrival_->call, Expect(Step::kClosed));
  grpc_slice_unref(details);
}

std::optional<Call::Message> Call::message() const {
  if (received_ == nullptr) return std::nullopt;
  return Message{.size = grpc_byte_buffer_length(received_),
                 .compressed = received_->data.raw.compression != GRPC_COMPRESS_NONE};
}

std::string_view Call::TakeMessage(size_t most) {
  const std::unique_ptr<grpc_byte_buffer, DestroyBuffer> pieces(std::exchange(received_, nullptr));
  taken_ = grpc::Slice(Joined(pieces->data.raw.slice_buffer, most), grpc::Slice::STEAL_REF);
  return {reinterpret_cast<const char*>(taken_.begin()), taken_.size()};
}

bool Call::DeadlineIsWithin(int milliseconds) const {
  const gpr_timespec deadline = arrival_->details.deadline;
  const gpr_timespec then =
      gpr_time_add(gpr_now(deadline.clock_type), gpr_time_from_millis(milliseconds, GPR_TIMESPAN));
  return gpr_time_cmp(then, deadline) >= 0;
}

}  // namespace deadeye::server
