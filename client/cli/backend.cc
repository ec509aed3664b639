#include "client/cli/backend.h"

#include <utility>

namespace deadeye::cli {
namespace {

absl::StatusOr<std::string> CallHere(const api::Service& service, api::Rpc rpc,
                                     const std::string& request) {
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

absl::StatusOr<Backend> Backend::Create(const std::optional<ClientOptions>& server) {
  Backend backend;
  if (!server) return backend;
  absl::StatusOr<Client> client = Client::Create(*server);
  if (!client.ok()) return client.status();
  backend.client_ = *std::move(client);
  return backend;
}

absl::StatusOr<std::string> Backend::Call(api::Rpc rpc, const std::string& request) const {
  if (!client_) return CallHere(service_, rpc, request);
  if (rpc == api::Rpc::kStreamBatches) return SendOneTick(*client_, request);
  return client_->CallSerialized(api::RpcName(rpc), request);
}

absl::StatusOr<v1::PutLevelResponse> Backend::PutLevel(v1::PutLevelRequest request) const {
  if (client_) return client_->PutLevel(std::move(request));
  const std::string wire = request.SerializeAsString();
  request = {};
  return internal::ParseResponse<v1::PutLevelResponse>(Call(api::Rpc::kPutLevel, wire));
}

absl::Status CheckHealth(const ClientOptions& server) {
  const absl::StatusOr<Client> client = Client::Create(server);
  return client.ok() ? client->CheckHealth() : client.status();
}

}  // namespace deadeye::cli
