// A server on gRPC's generic C++ API, which answers any call with an empty message, and has gRPC's
// own health service.
#pragma once

namespace deadeye::load {

// Prints its address, and serves until it is killed.
[[noreturn]] void ServeOnGenericApi();

}  // namespace deadeye::load
