#pragma once

#include <string_view>

#include "tests/fuzz/check_call.h"

namespace deadeye::fuzz {

// Flies each shot that the response calls a hit. From the core it takes the engine's step rule
// and the target's course, but no solver, flight or integrator.
void CheckHits(api::Rpc rpc, std::string_view request, const Message& response);

}  // namespace deadeye::fuzz
