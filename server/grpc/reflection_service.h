#pragma once

#include <memory>
#include <string_view>

#include "server/grpc/call.h"

namespace deadeye::server {

// A call of gRPC's reflection, in either of its versions. Null for any other method.
std::unique_ptr<Call> NewReflectionCall(std::string_view service, std::string_view method,
                                        const Arrival& arrival);

// Builds what reflection answers with. It takes milliseconds, which no tick should wait for.
void PrepareReflection();

}  // namespace deadeye::server
