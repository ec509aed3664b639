#include "server/grpc/clients.h"

namespace deadeye::server {

std::shared_ptr<Client> Clients::Of(grpc_call* call) {
  grpc_auth_context* const context = grpc_call_auth_context(call);
  const std::lock_guard lock(mutex_);
  if (const auto known = entries_.find(context); known != entries_.end()) {
    grpc_auth_context_release(context);
    return known->second.client;
  }
  // gRPC does not say when a connection ends. A client with no call in hand holds nothing, and
  // loses only the record of its last turns.
  if (entries_.size() >= size_to_prune_at_) {
    constexpr size_t kLeastBetweenPrunings = 256;
    std::erase_if(entries_, [](const auto& entry) { return entry.second.client.use_count() == 1; });
    size_to_prune_at_ = 2 * entries_.size() + kLeastBetweenPrunings;
  }
  Entry& entry = entries_[context];
  entry = {{context, grpc_auth_context_release}, dispatcher_.NewClient()};
  return entry.client;
}

}  // namespace deadeye::server
