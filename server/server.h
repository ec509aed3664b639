#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/runtime/options.h"
#include "server/runtime/runtime.h"
#include "server/runtime/transport.h"

namespace deadeye::server {

// The whole service, on every transport that the options ask for.
class Server {
 public:
  // An error names the flag at fault.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Options options);

  // Cuts off whatever is still in flight.
  ~Server();

  // Reports NOT_SERVING, closes streams between messages, and gives the calls in flight until
  // `shutdown_grace` to finish. Small calls are still answered meanwhile.
  void Drain();

 private:
  using Starter = absl::StatusOr<std::unique_ptr<Transport>> (*)(Runtime&, const Address&);

  Server(Options options, Security security);

  absl::Status Listen(const std::string& flag, const std::string& address, Starter start);
  void Announce(const std::string& protocol, const Address& address) const;

  Runtime runtime_;
  std::vector<std::unique_ptr<Transport>> transports_;
};

}  // namespace deadeye::server
