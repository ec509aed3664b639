#include "server/runtime/cores.h"

#include <unistd.h>

#include <fstream>
#include <map>
#include <string>

#include "gtest/gtest.h"

namespace deadeye::server {
namespace {

// Of a process whose /proc/self/cgroup is `groups`, with `files` under /sys/fs/cgroup.
std::optional<double> QuotaIn(const std::string& groups,
                              const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = testing::TempDir() + "cgroup" + std::to_string(getpid());
  const auto write = [](const std::filesystem::path& path, const std::string& text) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << "\n";
  };
  write(root / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write(root / "sys/fs/cgroup" / name, text);
  const std::optional<double> quota = CpuQuota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsAContainersOwn) {
  EXPECT_EQ(QuotaIn("0::/", {{"cpu.max", "150000 100000"}}), 1.5);
  EXPECT_EQ(QuotaIn("5:memory:/docker/a\n4:cpu,cpuacct:/docker/a",
                    {{"cpu,cpuacct/cpu.cfs_quota_us", "200000"},
                     {"cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            2);
}

TEST(CpuQuota, IsTheTightestOfTheGroupsAbove) {
  EXPECT_EQ(QuotaIn("0::/node/pod/game", {{"node/cpu.max", "800000 100000"},
                                          {"node/pod/cpu.max", "300000 100000"},
                                          {"node/pod/game/cpu.max", "max 100000"},
                                          {"node/other/cpu.max", "100000 100000"}}),
            3);
}

TEST(CpuQuota, IsNoneWithoutALimit) {
  EXPECT_EQ(QuotaIn("", {}), std::nullopt);
  EXPECT_EQ(QuotaIn("0::/", {{"cpu.max", "max 100000"}}), std::nullopt);
  EXPECT_EQ(
      QuotaIn("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}),
      std::nullopt);
}

}  // namespace
}  // namespace deadeye::server
