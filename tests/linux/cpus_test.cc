#include "framework/os/cpus.h"

#include <fstream>
#include <map>

#include "api/lite/power_mode.h"
#include "tests/testing.h"

using namespace scull;
using namespace paddle::lite_api;

namespace {

constexpr const char* kUnified =
    "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n";

std::optional<int> QuotaIn(const std::map<std::string, std::string>& files) {
  const testing::TempFolder root;
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root / path).parent_path());
    std::ofstream(root / path) << text;
  }
  return CpuQuota(root.path());
}

}  // namespace

TEST_CASE("a version 2 quota is rounded up to whole cores") {
  const auto [text, cores] =
      GENERATE(std::pair("50000 100000\n", 1), std::pair("150000 100000\n", 2),
               std::pair("200000 100000\n", 2), std::pair("max 100000\n", 0));
  CHECK(QuotaIn({{"proc/self/mountinfo", kUnified},
                 {"proc/self/cgroup", "0::/\n"},
                 {"sys/fs/cgroup/cpu.max", text}})
            .value_or(0) == cores);
}

TEST_CASE("the tightest quota of the groups above the process counts") {
  CHECK(QuotaIn({{"proc/self/mountinfo", kUnified},
                 {"proc/self/cgroup", "0::/pods/a:b/worker\n"},
                 {"sys/fs/cgroup/pods/cpu.max", "800000 100000\n"},
                 {"sys/fs/cgroup/pods/a:b/cpu.max", "300000 100000\n"},
                 {"sys/fs/cgroup/pods/a:b/worker/cpu.max", "max 100000\n"},
                 {"sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n"}}) == 3);
}

TEST_CASE("a version 1 quota is found in a container that sees only its own group") {
  const auto [text, cores] = GENERATE(std::pair("400000\n", 4), std::pair("-1\n", 0));
  CHECK(QuotaIn({{"proc/self/mountinfo",
                  "35 30 0:30 /docker/c /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
                  "36 30 0:31 /docker/c /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup "
                  "rw,cpu,cpuacct\n"},
                 {"proc/self/cgroup", "5:cpuset:/docker/c\n4:cpu,cpuacct:/docker/c\n0::/\n"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", text},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}})
            .value_or(0) == cores);
}

TEST_CASE("without control groups there is no quota") { CHECK_FALSE(QuotaIn({})); }

TEST_CASE("power modes choose cores by their reported capacity") {
  const testing::TempFolder cpus;
  const auto report = [&](const std::vector<int>& capacities) {
    for (size_t i = 0; i < capacities.size(); ++i) {
      const std::string core = cpus / ("cpu" + std::to_string(i));
      std::filesystem::create_directory(core);
      std::ofstream(core + "/cpu_capacity") << capacities[i] << "\n";
    }
  };
  report({400, 400, 900, 1024});
  CHECK(CoresFor(LITE_POWER_HIGH, cpus.path()) == std::vector{2, 3});
  CHECK(CoresFor(LITE_POWER_LOW, cpus.path()) == std::vector{0, 1});
  CHECK(CoresFor(LITE_POWER_FULL, cpus.path()) == std::vector{0, 1, 2, 3});
  CHECK(CoresFor(LITE_POWER_NO_BIND, cpus.path()).empty());
  report({7, 7, 7, 7});
  CHECK(CoresFor(LITE_POWER_HIGH, cpus.path()) == std::vector{0, 1, 2, 3});
}
