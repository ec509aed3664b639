// What the system lets this process have of the processor.
#pragma once

#include <filesystem>
#include <optional>

namespace deadeye::server {

// The cores that the process may run on, or fewer under a CPU quota.
int UsableCores();

// The tightest quota of the process's control group and those above it, in cores. `root` holds
// proc/ and sys/.
std::optional<double> CpuQuota(const std::filesystem::path& root = "/");

}  // namespace deadeye::server
