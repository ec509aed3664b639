#pragma once

#include <grpcpp/grpcpp.h>

#include <cstdio>
#include <memory>

#include "absl/synchronization/mutex.h"
#include "server/runtime/process.h"

namespace deadeye::load {

// A server on gRPC's library, tuned as well as Deadeye is. It prints its address.
struct Yardstick {
  template <typename Register>
  explicit Yardstick(Register register_service) {
    server::TuneProcess();
    // Debian's Abseil checks the order of every lock that gRPC takes: a tenth of a call's cost.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
    register_service(builder);
    queue = builder.AddCompletionQueue();
    server = builder.BuildAndStart();
    std::printf("127.0.0.1:%d\n", port);
    std::fflush(stdout);
  }

  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::unique_ptr<grpc::Server> server;
};

}  // namespace deadeye::load
