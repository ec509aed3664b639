// Two servers that answer any call with an empty message, and differ only in which of gRPC's public
// APIs they use. Each prints its address, and serves until it is killed.
#pragma once

namespace deadeye::load {

// It also has gRPC's own health service.
[[noreturn]] void ServeOnGenericApi();

[[noreturn]] void ServeOnCoreApi();

}  // namespace deadeye::load
