#include "server/grpc/clients.h"

#include "grpc/support/alloc.h"

namespace deadeye::server {

std::shared_ptr<Client> Clients::Admit(Arrival& arrival) {
  grpc_auth_context* const context = grpc_call_auth_context(arrival.call);
  const std::lock_guard lock(mutex_);
  if (const auto known = entries_.find(context); known != entries_.end()) {
    grpc_auth_context_release(context);
    arrival.Admit(known->second.intake);
    return known->second.client;
  }
  // gRPC does not say when a connection ends. A client with no call in hand holds nothing, and
  // loses only the record of its last turns.
  if (entries_.size() >= size_to_prune_at_) {
    constexpr size_t kLeastBetweenPrunings = 256;
    std::erase_if(entries_, [](const auto& entry) { return entry.second.client.use_count() == 1; });
    size_to_prune_at_ = 2 * entries_.size() + kLeastBetweenPrunings;
  }
  const std::unique_ptr<char, decltype(&gpr_free)> peer(grpc_call_get_peer(arrival.call), gpr_free);
  Entry& entry = entries_[context];
  entry = {{context, grpc_auth_context_release},
           dispatcher_.NewClient(),
           listener_.IntakeOf(peer.get())};
  arrival.Admit(entry.intake);
  return entry.client;
}

}  // namespace deadeye::server
