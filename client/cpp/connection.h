// The SDK's view of gRPC: bytes in and bytes out. Not installed.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/client/cpp/options.h"

namespace deadeye::internal {

class LevelKeeper;

inline std::string MethodPath(std::string_view rpc) {
  return "/deadeye.v1.AimService/" + std::string(rpc);
}

// One bidirectional call. Use it on the connection's thread only.
class ByteStream {
 public:
  struct Handlers {
    std::function<void(std::string)> on_message;
    std::function<void(absl::Status)> on_end;  // Called once, and last.
  };

  struct Route {
    std::string peer;  // As `peer()` gave it. Empty: whichever server's turn it is.
    std::optional<std::chrono::milliseconds> timeout;
  };

  virtual ~ByteStream() = default;
  virtual void Write(std::string_view message) = 0;  // Queues it.
  virtual void EndWrites() = 0;                      // After those that are queued.
  virtual void Cancel() = 0;
  virtual std::string peer() const = 0;  // The address of the server that has answered.
};

// A channel, and a thread on which every task and handler runs. The destructor waits for calls and
// streams to end, so cancel them first, and let no handler own the connection.
class Connection {
 public:
  using OnResponse = std::function<void(absl::StatusOr<std::string>)>;

  // The options must be valid.
  static std::shared_ptr<Connection> Open(const ClientOptions& options);
  virtual ~Connection() = default;

  virtual const ClientOptions& options() const = 0;
  virtual LevelKeeper& levels() = 0;

  // This and Start ask again once they have put a level that the server lacked.
  virtual absl::StatusOr<std::string> Call(const std::string& path, std::string_view request,
                                           std::chrono::milliseconds timeout) = 0;

  // Returns a function that cancels the call.
  virtual std::function<void()> Start(const std::string& path, std::string_view request,
                                      std::chrono::milliseconds timeout,
                                      OnResponse on_response) = 0;

  // Tasks run in the order of posting.
  virtual void Post(std::function<void()> task) = 0;

  // On the connection's thread only.
  virtual std::shared_ptr<ByteStream> OpenStream(const std::string& path,
                                                 ByteStream::Handlers handlers,
                                                 const ByteStream::Route& route) = 0;
};

}  // namespace deadeye::internal
