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

// Lets this thread take a core from a busy one as soon as it wakes, for no larger a share. Linux
// honours it from 6.12; before that, it favours any thread that has slept.
void AskForPromptTurns();

// Makes this thread nicer by so much. Each 5 leave it a third of its share of a contested core.
void GiveWay(int niceness);

}  // namespace deadeye::server
