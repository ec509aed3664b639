#pragma once

#include <atomic>

#include "server/grpc/poller.h"
#include "server/grpc/raw_service.h"

namespace deadeye::server {

// deadeye.v1.AimService. A method's number is its api::Rpc.
class AimService : public RawService {
 public:
  AimService();

  // Lets `poller` take calls, from now until the server shuts down.
  void ServeOn(Poller& poller);

 private:
  class AimCall;
  class UnaryCall;
  class StreamCall;

  std::atomic<int> open_streams_ = 0;
};

}  // namespace deadeye::server
