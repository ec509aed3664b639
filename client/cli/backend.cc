#include "client/cli/backend.h"

#include <utility>

#include "deadeye/client/cpp/client.h"

namespace deadeye::cli {
namespace {

absl::StatusOr<std::string> CallHere(api::Rpc rpc, const std::string& request) {
  const api::Service service;
  const bool streams = rpc == api::Rpc::kStreamBatches;
  api::StreamState stream;
  absl::StatusOr<api::Reply> reply = streams ? service.Continue(stream, request)
                                             : service.Call(rpc, api::Encoding::kBinary, request);
  if (!reply.ok()) return reply.status();
  if (v1::StreamBatchesResponse tick;
      streams && tick.ParseFromString(reply->body) && tick.has_error()) {
    return absl::Status(static_cast<absl::StatusCode>(tick.error().code()), tick.error().message());
  }
  return std::move(reply->body);
}

absl::StatusOr<std::string> SendOneTick(const Client& client, const std::string& request) {
  v1::StreamBatchesRequest tick;
  if (!tick.ParseFromString(request)) return absl::InvalidArgumentError("the request is malformed");
  TickStream stream = client.OpenStream();
  if (absl::Status sent = stream.Send(std::move(tick)); !sent.ok()) return sent;
  const absl::StatusOr<v1::StreamBatchesResponse> response = stream.Wait()->response;
  if (!response.ok()) return response.status();
  return response->SerializeAsString();
}

}  // namespace

absl::StatusOr<std::string> Call(const std::optional<ClientOptions>& server, api::Rpc rpc,
                                 const std::string& request) {
  if (!server) return CallHere(rpc, request);
  const absl::StatusOr<Client> client = Client::Create(*server);
  if (!client.ok()) return client.status();
  if (rpc == api::Rpc::kStreamBatches) return SendOneTick(*client, request);
  return client->CallSerialized(api::RpcName(rpc), request);
}

absl::Status CheckHealth(const ClientOptions& server) {
  const absl::StatusOr<Client> client = Client::Create(server);
  return client.ok() ? client->CheckHealth() : client.status();
}

}  // namespace deadeye::cli
