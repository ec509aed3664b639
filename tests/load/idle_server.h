#pragma once

namespace deadeye::load {

// The yardstick: a completion-queue server on gRPC's generated code that does no work. It answers
// GetServerInfo with nothing, and a volley or a tick with a ready response of that size. It prints
// its loopback address, and serves until it is killed.
[[noreturn]] void ServeIdly(int volley_shots, int tick_shots);

}  // namespace deadeye::load
