#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace deadeye::server {

// Undoes gzip or deflate, but stops a byte past `most`, however much more there would be.
absl::StatusOr<std::string> Inflate(std::string_view compressed, size_t most);

}  // namespace deadeye::server
