// Who answers: this process, or a server. Both run the same handlers, so their answers are equal.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/client/cpp/client.h"
#include "server/api/service.h"

namespace deadeye::cli {

class Backend {
 public:
  // With no server it answers in this process.
  static absl::StatusOr<Backend> Create(const std::optional<ClientOptions>& server);

  // The response in wire bytes. StreamBatches gets one message.
  absl::StatusOr<std::string> Call(api::Rpc rpc, const std::string& request) const;
  absl::StatusOr<v1::PutLevelResponse> PutLevel(v1::PutLevelRequest request) const;

 private:
  api::Service service_{api::Limits{}};
  std::optional<Client> client_;
};

absl::Status CheckHealth(const ClientOptions& server);

}  // namespace deadeye::cli
