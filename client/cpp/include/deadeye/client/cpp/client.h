// The C++ SDK.
//
//   absl::StatusOr<deadeye::Client> client = deadeye::Client::Create({.address = "aim:50051"});
//   deadeye::v1::ComputeInterceptRequest request;
//   ...
//   absl::StatusOr<deadeye::v1::ComputeInterceptResponse> response = client->Call(request);
//
// A game loop uses Start or OpenStream instead, which never wait for the network.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/client/cpp/options.h"       // IWYU pragma: export
#include "deadeye/client/cpp/pending_call.h"  // IWYU pragma: export
#include "deadeye/client/cpp/rpc.h"           // IWYU pragma: export
#include "deadeye/client/cpp/tick_stream.h"   // IWYU pragma: export

namespace deadeye {

// Safe to use from any thread. Copies share their connections and one background thread, and
// pending calls and streams may outlive them all.
class Client {
 public:
  // Fails only on bad options: it connects at the first call.
  static absl::StatusOr<Client> Create(const ClientOptions& options = {});

  // Makes the unary call that takes this type of request, and waits for it.
  template <typename Request>
  absl::StatusOr<ResponseTo<Request>> Call(const Request& request,
                                           const CallOptions& options = {}) const {
    return internal::ParseResponse<ResponseTo<Request>>(
        CallSerialized(internal::UnaryRpc<Request>::kName, request.SerializeAsString(), options));
  }

  // As Call, but returns at once. The request need not outlive it.
  template <typename Request>
  PendingCall<ResponseTo<Request>> Start(const Request& request,
                                         const CallOptions& options = {}) const {
    return PendingCall<ResponseTo<Request>>(
        StartSerialized(internal::UnaryRpc<Request>::kName, request.SerializeAsString(), options));
  }

  // Stores a level of any size, or patches one, and remembers it. When a server then says that it
  // lacks the level, as a new or restarted replica does, the client puts it there and asks again.
  // The timeout is `level_timeout` unless `options` gives one.
  absl::StatusOr<v1::PutLevelResponse> PutLevel(v1::PutLevelRequest request,
                                                const CallOptions& options = {}) const {
    return StartPutLevel(std::move(request), options).Wait();
  }
  // As PutLevel, but does not wait. Destroying the result does not stop it.
  PendingCall<v1::PutLevelResponse> StartPutLevel(v1::PutLevelRequest request,
                                                  const CallOptions& options = {}) const;
  // Frees the client's copy of a level, once no level that was put on top of it is remembered.
  void ForgetLevel(const std::string& level_id) const;

  TickStream OpenStream(const StreamOptions& options = {}) const;

  // OK if a server answers that it is serving.
  absl::Status CheckHealth(const CallOptions& options = {}) const;

  // As Call, in wire bytes, for tools that learn the RPC's name (such as "ComputeRange") late.
  absl::StatusOr<std::string> CallSerialized(std::string_view rpc, std::string_view request,
                                             const CallOptions& options = {}) const;

 private:
  explicit Client(std::shared_ptr<internal::Connection> connection)
      : connection_(std::move(connection)) {}

  internal::StartedCall StartSerialized(std::string_view rpc, std::string_view request,
                                        const CallOptions& options) const;

  std::shared_ptr<internal::Connection> connection_;
};

}  // namespace deadeye
