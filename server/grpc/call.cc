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

// gRPC refuses an operation only if it is asked for out of turn.
void Check(grpc_call_error error) {
  if (error == GRPC_CALL_OK) return;
  Log(Severity::kError, absl::StrCat("this is Deadeye's bug: ", grpc_call_error_to_string(error)));
  std::abort();
}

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

grpc_byte_buffer* NewBuffer(std::string bytes) {
  auto* const owned = new std::string(std::move(bytes));
  grpc_byte_buffer* const buffer = grpc_raw_byte_buffer_create(nullptr, 0);
  grpc_slice_buffer_add(&buffer->data.raw.slice_buffer,
                        grpc_slice_new_with_user_data(
                            owned->data(), owned->size(),
                            [](void* text) { delete static_cast<std::string*>(text); }, owned));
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

// Operations that start together, and end with one event.
class Call::Batch {
 public:
  auto& Add(grpc_op_type type) {
    operations_[count_].op = type;
    return operations_[count_++].data;
  }

  void Start(grpc_call* call, void* tag) const {
    Check(grpc_call_start_batch(call, operations_.data(), count_, tag, nullptr));
  }

 private:
  std::array<grpc_op, 4> operations_{};
  size_t count_ = 0;
};

Call::Call(Poller& poller, const RawService::Method& method) : Client(poller), method_(method) {
  const bool comes_with_message = method.method_type() == RawService::Method::NORMAL_RPC ||
                                  method.method_type() == RawService::Method::SERVER_STREAMING;
  Check(
      grpc_server_request_registered_call(poller.server(), method.server_tag(), &call_, &deadline_,
                                          &headers_, comes_with_message ? &received_ : nullptr,
                                          poller.queue(), poller.queue(), Expect(Step::kStarted)));
}

Call::~Call() {
  grpc_byte_buffer_destroy(received_);
  grpc_metadata_array_destroy(&headers_);
  if (call_ != nullptr) grpc_call_unref(call_);
}

void Call::Handle(Step step, bool ok) {
  if (step == Step::kStarted && ok) OnStarted();
  if (step == Step::kRead) OnRead();
  if (step == Step::kWritten) OnWritten(ok);
  if (step == Step::kDone) done_.store(true, std::memory_order_relaxed);
  if (--expected_ == 0) delete this;
}

void* Call::Expect(Step step) {
  if (!std::exchange(lent_, false)) ++expected_;
  return events_[static_cast<int>(step)].tag();
}

void Call::Lend() {
  ++expected_;
  lent_ = true;
}

void Call::WatchClient() {
  if (std::exchange(watching_, true)) return;
  Batch batch;
  batch.Add(GRPC_OP_RECV_CLOSE_ON_SERVER).recv_close_on_server.cancelled = &cancelled_;
  batch.Start(call_, Expect(Step::kDone));
}

void Call::Read() {
  Batch batch;
  batch.Add(GRPC_OP_RECV_MESSAGE).recv_message.recv_message = &received_;
  batch.Start(call_, Expect(Step::kRead));
}

Call::Batch Call::Sending(std::optional<std::string> message) {
  taken_ = grpc::Slice();
  Batch batch;
  if (!std::exchange(headers_sent_, true)) batch.Add(GRPC_OP_SEND_INITIAL_METADATA);
  if (message) {
    sent_.reset(NewBuffer(*std::move(message)));
    batch.Add(GRPC_OP_SEND_MESSAGE).send_message.send_message = sent_.get();
  }
  return batch;
}

void Call::WriteHeaders() { Sending(std::nullopt).Start(call_, Expect(Step::kWritten)); }

void Call::Write(std::string message) {
  Sending(std::move(message)).Start(call_, Expect(Step::kWritten));
}

void Call::Close(const absl::Status& status, std::optional<std::string> message) {
  Batch batch = Sending(std::move(message));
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
  batch.Start(call_, Expect(Step::kClosed));
  grpc_slice_unref(details);
}

std::optional<std::string_view> Call::TakeMessage(size_t most) {
  const std::unique_ptr<grpc_byte_buffer, DestroyBuffer> message(std::exchange(received_, nullptr));
  if (message == nullptr) return std::nullopt;
  taken_ = grpc::Slice(Joined(message->data.raw.slice_buffer, most), grpc::Slice::STEAL_REF);
  return std::string_view(reinterpret_cast<const char*>(taken_.begin()), taken_.size());
}

std::string_view Call::Header(std::string_view name) const {
  for (const grpc_metadata& header : std::span(headers_.metadata, headers_.count)) {
    if (View(header.key) == name) return View(header.value);
  }
  return {};
}

bool Call::DeadlineIsWithin(int milliseconds) const {
  const gpr_timespec then =
      gpr_time_add(gpr_now(deadline_.clock_type), gpr_time_from_millis(milliseconds, GPR_TIMESPAN));
  return gpr_time_cmp(then, deadline_) >= 0;
}

}  // namespace deadeye::server
