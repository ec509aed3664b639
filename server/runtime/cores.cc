#include "server/runtime/cores.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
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

void AskForPromptTurns() {
#ifdef __linux__
  constexpr uint64_t kShortestTurnNanoseconds = 100'000;
  // The kernel's sched_attr, which glibc declares only from 2.41.
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
  } settings{};
  if (syscall(SYS_sched_getattr, 0, &settings, sizeof(settings), 0) != 0) return;
  settings.runtime = kShortestTurnNanoseconds;
  if (settings.policy == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &settings, 0);
#endif
}

void GiveWay([[maybe_unused]] int niceness) {
#ifdef __linux__  // Elsewhere it would be the whole process.
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
#endif
}

}  // namespace deadeye::server
