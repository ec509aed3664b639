#pragma once

#include "server/runtime/address.h"

namespace deadeye::server {

// One way to reach the service. Destroying it closes its listener and its connections; stop the
// dispatcher first.
class Transport {
 public:
  virtual ~Transport() = default;

  // With the port that was bound.
  virtual const Address& address() const = 0;
};

}  // namespace deadeye::server
