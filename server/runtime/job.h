#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "server/api/service.h"
#include "server/runtime/client.h"
#include "server/runtime/quota.h"

namespace deadeye::server {

// A stream's world, and the memory that it counts for.
struct Stream {
  explicit Stream(const std::shared_ptr<Client>& client) : hold(NewHold(client, Memory::kWorlds)) {}

  api::StreamState state;
  Quota::Hold hold;
};

// What a transport has received. Whatever it points to must last until the job is finished.
struct Request {
  api::Rpc rpc = api::Rpc::kGetServerInfo;
  api::Encoding encoding = api::Encoding::kBinary;
  std::string_view bytes;
  bool compressed = false;
  // For a message of PutLevel's stream, and once more with `ends_upload` and no message.
  api::LevelUpload* upload = nullptr;
  bool ends_upload = false;
  // For a whole level as JSON, which counts against the levels' memory. It frees `bytes`.
  std::function<void()> on_level_read;
  Stream* stream = nullptr;     // Set for a message of StreamBatches.
  bool after_shutdown = false;  // It began after the server was told to stop.
};

// A transport's end of a call. Once finished, it can take the next request of its stream or
// connection.
class Job {
 public:
  explicit Job(std::shared_ptr<Client> client)
      : client_(std::move(client)), hold_(NewHold(client_, Memory::kCalls)) {}
  virtual ~Job() = default;

  // Why nobody waits for the answer any more, or OK. Asked often, from any thread, and never OK
  // again after an error.
  virtual absl::Status Abandoned() const = 0;

  // Called on the transport's thread, before a request is left to a worker.
  virtual void WillWait() {}

  // Called once for each request, from any thread. hold() then counts the reply.
  virtual void Finish(absl::StatusOr<api::Reply> reply) = 0;

  const std::shared_ptr<Client>& client() const { return client_; }

  // Counts the request, and then its reply. The transport clears it when that has gone.
  Quota::Hold& hold() { return hold_; }

 private:
  friend class Dispatcher;
  friend class WorkerPool;

  const std::shared_ptr<Client> client_;
  Quota::Hold hold_;
  Request request_;
  api::Progress progress_;
  bool expect_long_ = false;
};

}  // namespace deadeye::server
