#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "grpc/grpc_security.h"
#include "server/grpc/call.h"
#include "server/grpc/listener.h"
#include "server/runtime/runtime.h"

namespace deadeye::server {

// Tells which connection a call came on. The peer's address would not, on a Unix socket; but gRPC
// makes one authentication context for each connection, with TLS or without.
class Clients {
 public:
  Clients(const Dispatcher& dispatcher, Listener& listener)
      : dispatcher_(dispatcher), listener_(listener) {}

  // Admits the call to its connection's intake. From any thread.
  std::shared_ptr<Client> Admit(Arrival& arrival);

 private:
  struct Entry {
    std::shared_ptr<grpc_auth_context> context;  // Held, so that no other takes its address.
    std::shared_ptr<Client> client;
    std::shared_ptr<Intake> intake;
  };

  const Dispatcher& dispatcher_;
  Listener& listener_;
  std::mutex mutex_;
  std::unordered_map<const grpc_auth_context*, Entry> entries_;
  size_t size_to_prune_at_ = 0;
};

}  // namespace deadeye::server
