#pragma once

#include <string>
#include <vector>

#include "grpcpp/server_builder.h"

namespace deadeye::server {

// Turns on gRPC's reflection, and has it list `services`, which are not registered with `builder`.
void AddReflection(grpc::ServerBuilder& builder, std::vector<std::string> services);

}  // namespace deadeye::server
