#include "server/runtime/cores.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"

namespace deadeye::server {
namespace {

// No limit is "max" in version 2 of control groups, and -1 in version 1.
std::optional<double> QuotaOf(const std::filesystem::path& group) {
  double time = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> time;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? std::optional(time / period) : std::nullopt;
}

}  // namespace

int UsableCores() {
  double cores = std::thread::hardware_concurrency();
#ifdef __linux__
  if (cpu_set_t set; sched_getaffinity(0, sizeof(set), &set) == 0) cores = CPU_COUNT(&set);
#endif
  // Rounded down: a process that outruns its quota is stopped whole, light ticks and all.
  return std::max(static_cast<int>(std::min(cores, CpuQuota().value_or(cores))), 1);
}

std::optional<double> CpuQuota(const std::filesystem::path& root) {
  std::optional<double> least;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // ID:CONTROLLERS:PATH
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() < 3) continue;
    // A container may see its own group as the top one, whatever the path says.
    std::filesystem::path group = root / "sys/fs/cgroup" / parts[1];
    for (const std::filesystem::path& name : std::filesystem::path(parts[2])) {
      group /= name.relative_path();
      if (const auto quota = QuotaOf(group)) least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

}  // namespace deadeye::server
