#include "server/grpc/session.h"

#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <array>
#include <exception>
#include <new>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

// What a client may send on a call beyond the message that the server is reading. With less, a
// client would interleave its large requests, and a distant one would wait a round trip for each.
constexpr int32_t kWindowBytes = 4 << 20;
constexpr uint32_t kMaxHeaderBytes = 16 << 10;  // The most that gRPC's own servers take.
// Well under the SDK's shortest keepalive of 10 s.
constexpr Clock::duration kShortestPingInterval = std::chrono::seconds(1);
constexpr int kMostHastyPings = 5;  // In a row, with no answer sent between them.

std::string_view View(const uint8_t* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

uint8_t* BytesOf(std::string_view text) {  // nghttp2 only reads them.
  return reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
}

nghttp2_nv Header(std::string_view name, std::string_view value) {
  return {BytesOf(name), BytesOf(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NO_COPY_NAME};
}

const std::array kResponseHeaders = {Header(":status", "200"),
                                     Header("content-type", "application/grpc"),
                                     Header("grpc-accept-encoding", "identity,deflate,gzip")};

const nghttp2_option* Http2Options() {
  static const nghttp2_option* const options = [] {
    nghttp2_option* made = nullptr;
    if (nghttp2_option_new(&made) != 0) throw std::bad_alloc();
    nghttp2_option_set_no_auto_window_update(made, 1);
    nghttp2_option_set_no_closed_streams(made, 1);
    // On a Unix socket some clients give its path as the authority, which HTTP's rules refuse.
    nghttp2_option_set_no_http_messaging(made, 1);
    // A busy game cancels more than the usual 33 calls a second. Turns contain a flood.
    nghttp2_option_set_stream_reset_rate_limit(made, UINT64_MAX, UINT64_MAX);
#if NGHTTP2_VERSION_NUM >= 0x014300  // It counts the frames that cross a refusal.
    nghttp2_option_set_glitch_rate_limit(made, UINT64_MAX, UINT64_MAX);
#endif
    return made;
  }();
  return options;
}

class RefusedCall final : public Call {
 public:
  using Call::Call;

 private:
  void OnStarted(const CallHeaders& headers) override {
    Close(headers.problem.ok() ? absl::UnimplementedError("the server has no such method")
                               : headers.problem);
  }
};

}  // namespace

struct Session::Callbacks {
  // An exception must not pass through nghttp2, which is C.
  template <auto kHandle, typename... Arguments>
  static int Guarded(nghttp2_session* /*http2*/, Arguments... arguments, void* session) {
    try {
      kHandle(*static_cast<Session*>(session), arguments...);
      return 0;
    } catch (const std::exception&) {
      return NGHTTP2_ERR_CALLBACK_FAILURE;
    }
  }

  static bool OpensCall(const nghttp2_frame* frame) {
    return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
  }

  static bool IsOfCall(const nghttp2_frame* frame) {
    return frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA;
  }

  static bool EndsStream(const nghttp2_frame* frame) {
    return IsOfCall(frame) && (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
  }

  // nghttp2 holds each header whole, and would take 128 KiB of one from anybody.
  static int OnFrameBegun(nghttp2_session* /*http2*/, const nghttp2_frame_hd* frame, void* owner) {
    Session& session = *static_cast<Session*>(owner);
    if (frame->type == NGHTTP2_HEADERS) {
      session.headers_ = {};
      session.header_bytes_ = frame->length;
    }
    if (frame->type == NGHTTP2_CONTINUATION) session.header_bytes_ += frame->length;
    return session.header_bytes_ <= kMaxHeaderBytes ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  static void OnHeader(Session& session, const nghttp2_frame* frame, const uint8_t* name,
                       size_t name_size, const uint8_t* value, size_t value_size,
                       uint8_t /*flags*/) {
    if (OpensCall(frame)) session.headers_.Add(View(name, name_size), View(value, value_size));
  }

  static void OnData(Session& session, uint8_t /*flags*/, int32_t stream_id, const uint8_t* bytes,
                     size_t size) {
    session.Check(nghttp2_session_consume_connection(session.http2_, size));
    if (Call* const call = session.FindCall(stream_id)) call->Receive(View(bytes, size));
  }

  static void OnFrame(Session& session, const nghttp2_frame* frame) {
    session.greeted_ = true;
    if (OpensCall(frame)) session.StartCall(frame->hd.stream_id);
    if (EndsStream(frame)) {
      if (Call* const call = session.FindCall(frame->hd.stream_id)) call->ReceiveEnd();
    }
    if (frame->hd.type == NGHTTP2_PING && (frame->hd.flags & NGHTTP2_FLAG_ACK) == 0) {
      session.CountPing();
    }
  }

  static void OnFrameSent(Session& session, const nghttp2_frame* frame) {
    if (IsOfCall(frame)) session.hasty_pings_ = 0;  // Clients measure their bandwidth with pings.
    const int32_t id = frame->hd.stream_id;
    if (EndsStream(frame) && nghttp2_session_get_stream_remote_close(session.http2_, id) == 0) {
      // The client is still sending, to no purpose.
      session.Check(nghttp2_submit_rst_stream(session.http2_, 0, id, NGHTTP2_NO_ERROR));
    }
  }

  static void OnStreamClosed(Session& session, int32_t stream_id, uint32_t /*error*/) {
    if (Call* const call = session.FindCall(stream_id)) call->EndStream();
  }

  static ssize_t OnDataWanted(nghttp2_session* /*http2*/, int32_t stream_id, uint8_t* space,
                              size_t most, uint32_t* flags, nghttp2_data_source* /*source*/,
                              void* session) try {
    Call* const call = static_cast<Session*>(session)->FindCall(stream_id);
    const size_t count = call != nullptr ? call->Send(space, most) : 0;
    if (call == nullptr || !call->outgoing_) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return static_cast<ssize_t>(count);
  } catch (const std::exception&) {
    return NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  static const nghttp2_session_callbacks* All() {
    using Frame = const nghttp2_frame*;
    using Bytes = const uint8_t*;
    static const nghttp2_session_callbacks* const all = [] {
      nghttp2_session_callbacks* made = nullptr;
      if (nghttp2_session_callbacks_new(&made) != 0) throw std::bad_alloc();
      nghttp2_session_callbacks_set_on_begin_frame_callback(made, OnFrameBegun);
      nghttp2_session_callbacks_set_on_header_callback(
          made, Guarded<OnHeader, Frame, Bytes, size_t, Bytes, size_t, uint8_t>);
      nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
          made, Guarded<OnData, uint8_t, int32_t, Bytes, size_t>);
      nghttp2_session_callbacks_set_on_frame_recv_callback(made, Guarded<OnFrame, Frame>);
      nghttp2_session_callbacks_set_on_frame_send_callback(made, Guarded<OnFrameSent, Frame>);
      nghttp2_session_callbacks_set_on_stream_close_callback(
          made, Guarded<OnStreamClosed, int32_t, uint32_t>);
      return made;
    }();
    return all;
  }
};

Session::Session(const Runtime& runtime, std::shared_ptr<Client> client, const Router& router,
                 Poster poster)
    : runtime_(runtime), client_(std::move(client)), router_(router), poster_(std::move(poster)) {
  if (nghttp2_session_server_new2(&http2_, Callbacks::All(), this, Http2Options()) != 0) {
    throw std::bad_alloc();
  }
  const auto max_calls = static_cast<uint32_t>(runtime.options.max_calls_per_connection);
  const std::array<nghttp2_settings_entry, 3> settings{
      {{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, max_calls},
       {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kWindowBytes},
       {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, kMaxHeaderBytes}}};
  Check(nghttp2_submit_settings(http2_, 0, settings.data(), settings.size()));
  // Only each call's own window holds a client back, so that one call cannot stall another.
  Check(nghttp2_session_set_local_window_size(http2_, 0, 0, NGHTTP2_MAX_WINDOW_SIZE));
}

Session::~Session() { nghttp2_session_del(http2_); }

void Session::Receive(std::string_view bytes) {
  if (!failed_) Check(nghttp2_session_mem_recv(http2_, BytesOf(bytes), bytes.size()));
}

void Session::Work(Clock::time_point until) {
  while (!ready_.empty() && Clock::now() < until) {
    Call& call = *ready_.front();
    ready_.pop_front();
    call.queued_ = false;
    if (!call.stream_closed()) {
      call.Advance();
    } else if (!call.suspended()) {
      calls_.erase(call.stream_id_);
    }
  }
}

void Session::Send(std::string& bytes, size_t enough) {
  // The queue holds all frames but DATA. They are small, and a call's last ones belong together.
  while (!failed_ &&
         (bytes.size() < enough || nghttp2_session_get_outbound_queue_size(http2_) > 0)) {
    const uint8_t* frame = nullptr;
    const ssize_t size = nghttp2_session_mem_send(http2_, &frame);
    if (size <= 0) return Check(size);
    bytes += View(frame, size);
  }
}

void Session::Sweep(Clock::time_point now) {
  const auto patience = absl::ToChronoNanoseconds(runtime_.options.grpc_timeout);
  for (const auto& [id, call] : calls_) {
    call->CheckClient(now, patience);
    if (runtime_.lifecycle.stopping()) call->OnShutdown();
  }
}

void Session::Ping() { Check(nghttp2_submit_ping(http2_, 0, nullptr)); }

void Session::AnnounceEnd() { Check(nghttp2_submit_shutdown_notice(http2_)); }

void Session::RefuseNewCalls() {
  const int32_t last_call = nghttp2_session_get_last_proc_stream_id(http2_);
  Check(nghttp2_submit_goaway(http2_, 0, last_call, NGHTTP2_NO_ERROR, nullptr, 0));
}

void Session::CloseWaitingCalls(const absl::Status& status) {
  for (const auto& [id, call] : calls_) {
    if (call->reading() || call->state_ == Call::State::kIdle) call->Close(status);
  }
}

void Session::Abandon() {
  failed_ = true;
  for (const auto& [id, call] : calls_) call->EndStream();
}

bool Session::is_swamped() const {
  return std::cmp_greater(ready_.size(), runtime_.options.max_calls_per_connection);
}

bool Session::has_output() const { return !failed_ && nghttp2_session_want_write(http2_) != 0; }

bool Session::is_over() const {
  return failed_ || (nghttp2_session_want_read(http2_) == 0 && !has_output());
}

int64_t Session::queued_bytes() const {
  constexpr int64_t kBytesPerFrame = 2 << 10;  // With the call that it keeps alive.
  return kBytesPerFrame * static_cast<int64_t>(nghttp2_session_get_outbound_queue_size(http2_));
}

void Session::Wake(Call& call) {
  if (call.queued_) return;
  ready_.push_back(&call);
  call.queued_ = true;
}

void Session::SubmitHeaders(int32_t stream_id) {
  Check(nghttp2_submit_headers(http2_, 0, stream_id, nullptr, kResponseHeaders.data(),
                               kResponseHeaders.size(), nullptr));
}

void Session::SubmitMessage(int32_t stream_id) {
  const nghttp2_data_provider provider{.read_callback = Callbacks::OnDataWanted};
  Check(nghttp2_submit_data(http2_, 0, stream_id, &provider));
}

void Session::SubmitStatus(int32_t stream_id, const absl::Status& status, bool headers_sent) {
  const std::string code = std::to_string(status.raw_code());
  const std::string message =
      EncodeStatusMessage({status.message().data(), status.message().size()});
  const std::array all = {kResponseHeaders[0], kResponseHeaders[1], kResponseHeaders[2],
                          Header("grpc-status", code), Header("grpc-message", message)};
  std::span<const nghttp2_nv> headers = all;
  if (headers_sent) headers = headers.subspan(kResponseHeaders.size());
  if (message.empty()) headers = headers.first(headers.size() - 1);
  Check(nghttp2_submit_headers(http2_, NGHTTP2_FLAG_END_STREAM, stream_id, nullptr, headers.data(),
                               headers.size(), nullptr));
}

// The client may send the rest of the message that is being read, and a window beyond it.
void Session::OpenWindow(int32_t stream_id, size_t missing_bytes, size_t backlog_bytes) {
  // The window also grows when the client acknowledges the server's SETTINGS.
  const int64_t yet_to_come = kWindowBytes - nghttp2_session_get_local_settings(
                                                 http2_, NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE);
  const int64_t wanted = std::min<int64_t>(
      kWindowBytes + static_cast<int64_t>(missing_bytes) - static_cast<int64_t>(backlog_bytes),
      NGHTTP2_MAX_WINDOW_SIZE);
  const int64_t more =
      wanted - yet_to_come - nghttp2_session_get_stream_local_window_size(http2_, stream_id);
  if (more < kWindowBytes / 4) return;  // Not worth a frame.
  Check(nghttp2_submit_window_update(http2_, 0, stream_id, static_cast<int32_t>(more)));
}

void Session::StartCall(int32_t stream_id) {
  const Arrival arrival{*this, stream_id, client_, headers_};
  std::unique_ptr<Call> call = headers_.problem.ok() ? router_(arrival) : nullptr;
  if (call == nullptr) call = std::make_unique<RefusedCall>(arrival);
  calls_.emplace(stream_id, std::move(call)).first->second->OnStarted(headers_);
}

void Session::CountPing() {
  const Clock::time_point now = Clock::now();
  hasty_pings_ =
      now - std::exchange(last_ping_, now) < kShortestPingInterval ? hasty_pings_ + 1 : 0;
  if (hasty_pings_ != kMostHastyPings + 1) return;
  constexpr std::string_view kReason = "too_many_pings";  // On this word, clients ping less often.
  Check(nghttp2_submit_goaway(http2_, 0, nghttp2_session_get_last_proc_stream_id(http2_),
                              NGHTTP2_ENHANCE_YOUR_CALM, BytesOf(kReason), kReason.size()));
}

Call* Session::FindCall(int32_t stream_id) const {
  const auto found = calls_.find(stream_id);
  return found != calls_.end() ? found->second.get() : nullptr;
}

void Session::Check(int64_t result) {
  if (result >= 0) return;
  failed_ = true;
  Log(Severity::kDebug,
      absl::StrCat("a gRPC connection failed: ", nghttp2_strerror(static_cast<int>(result))));
}

}  // namespace deadeye::server
