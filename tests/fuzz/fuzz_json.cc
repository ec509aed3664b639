// JSON text to a response.
#include "tests/fuzz/check_call.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto input = deadeye::fuzz::SplitInput(data, size);
  if (input) deadeye::fuzz::CheckJsonCall(input->rpc, input->body);
  return 0;
}
