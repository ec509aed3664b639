#pragma once

#include "server/grpc/poller.h"
#include "server/grpc/raw_service.h"

namespace deadeye::server {

// grpc.health.v1.Health, for the whole server ("") and for the aim service. gRPC's own runs on
// callback threads, which stall after idling and would say SERVING even with every poller stuck.
class HealthService : public RawService {
 public:
  HealthService();

  // Lets `poller` take calls, from now until the server shuts down.
  void ServeOn(Poller& poller);
};

}  // namespace deadeye::server
