// The server speaks gRPC on nghttp2, and not through gRPC's library, which reads one connection for
// as long as it has bytes, cannot say what it holds for whom, and drops a message that is cut short
// in silence. A call also costs less: docs/performance.md has the figures.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "absl/status/status.h"
#include "server/grpc/call.h"
#include "server/runtime/runtime.h"

struct nghttp2_session;

namespace deadeye::server {

// The calls of one HTTP/2 connection. It knows no socket: bytes go in and come out, and its owner
// says when its calls may work. Use it from one thread.
class Session {
 public:
  // Returns null if there is no such method.
  using Router = std::function<std::unique_ptr<Call>(const Arrival&)>;
  // Runs a task on the session's thread, and then gives the session a turn. For any thread.
  using Poster = std::function<void(std::function<void()>)>;

  Session(const Runtime& runtime, std::shared_ptr<Client> client, const Router& router,
          Poster poster);
  ~Session();

  void Receive(std::string_view bytes);
  // Lets the calls that are ready work, one step each, and starts on none after `until`.
  void Work(Clock::time_point until);
  // Adds to `bytes` until they number `enough`, or there is no more to send.
  void Send(std::string& bytes, size_t enough);

  // Ends the calls that have waited too long, and tells them all of a shutdown.
  void Sweep(Clock::time_point now);
  void Ping();
  void AnnounceEnd();     // A GOAWAY that still admits the calls that cross it.
  void RefuseNewCalls();  // The last GOAWAY. The session is over once its calls are.
  void CloseWaitingCalls(const absl::Status& status);  // Those with no answer on its way.
  void Abandon();                                      // The connection has gone.

  bool has_work() const { return !ready_.empty(); }
  bool is_swamped()
      const;  // With more calls to attend to than can be open, as some were cancelled.
  bool has_output() const;
  bool has_calls() const { return !calls_.empty(); }
  bool is_greeted() const { return greeted_; }  // The client has sent its settings.
  bool is_over() const;
  int64_t queued_bytes() const;  // The memory of the frames that wait to be sent, about.

 private:
  friend class Call;
  struct Callbacks;

  // For its calls.
  void Wake(Call& call);
  void Post(std::function<void()> task) const { poster_(std::move(task)); }
  void SubmitHeaders(int32_t stream_id);
  void SubmitMessage(int32_t stream_id);
  void SubmitStatus(int32_t stream_id, const absl::Status& status, bool headers_sent);
  void OpenWindow(int32_t stream_id, size_t missing_bytes, size_t backlog_bytes);

  void StartCall(int32_t stream_id);
  void CountPing();
  Call* FindCall(int32_t stream_id) const;
  void Check(int64_t result);  // Of nghttp2.

  const Runtime& runtime_;
  const std::shared_ptr<Client> client_;
  const Router& router_;
  const Poster poster_;
  nghttp2_session* http2_ = nullptr;
  CallHeaders headers_;  // Of the call that is arriving.
  size_t header_bytes_ = 0;
  std::unordered_map<int32_t, std::unique_ptr<Call>> calls_;
  std::deque<Call*> ready_;
  Clock::time_point last_ping_;
  int hasty_pings_ = 0;
  bool greeted_ = false;
  bool failed_ = false;
};

}  // namespace deadeye::server
