#pragma once

#include <utility>

#include "server/runtime/dispatcher.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/metrics.h"
#include "server/runtime/options.h"
#include "server/runtime/security.h"

namespace deadeye::server {

// What the transports share. It outlives them.
struct Runtime {
  Runtime(Options chosen, Security loaded)
      : options(std::move(chosen)), security(std::move(loaded)) {}

  const Options options;
  const Security security;
  Lifecycle lifecycle;
  Metrics metrics;
  Dispatcher dispatcher{options, metrics};
};

}  // namespace deadeye::server
