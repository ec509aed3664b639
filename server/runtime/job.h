#pragma once

#include <chrono>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/api/service.h"

namespace deadeye::server {

// What a transport has received. Whatever it points to must last until the job is finished.
struct Request {
  api::Rpc rpc = api::Rpc::kGetServerInfo;
  api::Encoding encoding = api::Encoding::kBinary;
  std::string_view bytes;
  api::StreamState* stream = nullptr;  // Set for a message of StreamBatches.
  bool after_shutdown = false;         // It began after the server was told to stop.
};

// A transport's end of a call. Once finished, it can take the next request of its stream or
// connection.
class Job {
 public:
  virtual ~Job() = default;

  // Why nobody waits for the answer any more, or OK. Asked often, from any thread, and never OK
  // again after an error.
  virtual absl::Status Abandoned() const = 0;

  // Called on the transport's thread, before a request is left to a worker.
  virtual void WillWait() {}

  // Called once for each request, from any thread.
  virtual void Finish(absl::StatusOr<api::Reply> reply) = 0;

 private:
  friend class Dispatcher;

  Request request_;
  std::chrono::steady_clock::time_point start_;
  bool expect_long_ = false;
};

}  // namespace deadeye::server
