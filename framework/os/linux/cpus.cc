#include "framework/os/cpus.h"

#include <absl/strings/str_split.h>
#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace scull {
namespace {

using Fields = std::vector<std::string>;

std::vector<Fields> ReadTable(const std::string& path, char separator) {
  std::vector<Fields> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) rows.push_back(absl::StrSplit(line, separator));
  return rows;
}

bool ListsCpu(const std::string& controllers) {
  return std::ranges::count(Fields(absl::StrSplit(controllers, ',')), "cpu") > 0;
}

// The process's group in the unified hierarchy, or in the version 1 hierarchy that rations the CPU.
std::optional<std::string> OwnGroup(const std::string& root, bool unified) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    const Fields fields = absl::StrSplit(line, absl::MaxSplits(':', 2));  // id, controllers, path
    if (fields.size() == 3 && (unified ? fields[1].empty() : ListsCpu(fields[1]))) return fields[2];
  }
  return {};
}

// No quota is written as "max" or -1.
std::optional<int> QuotaOf(const std::string& folder, bool unified) {
  int64_t quota = 0;
  int64_t period = 0;
  if (unified) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return {};
  return std::min<int64_t>((quota - 1) / period + 1, CPU_SETSIZE);
}

}  // namespace

std::vector<int> AllowedCpus(const std::vector<int>& wanted) {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  std::vector<int> allowed;
  std::vector<int> narrowed;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &mask)) continue;
    allowed.push_back(cpu);
    if (std::ranges::count(wanted, cpu) > 0) narrowed.push_back(cpu);
  }
  return narrowed.empty() ? allowed : narrowed;
}

std::vector<int64_t> CoreCapacities(const std::string& cpu_folder) {
  std::vector<int64_t> capacities;
  while (true) {
    const std::string core = cpu_folder + "/cpu" + std::to_string(capacities.size());
    if (std::error_code unreadable; !std::filesystem::exists(core, unreadable)) return capacities;
    // ARM systems report a capacity; others only a top frequency.
    int64_t& capacity = capacities.emplace_back(0);
    if (!(std::ifstream(core + "/cpu_capacity") >> capacity)) {
      std::ifstream(core + "/cpufreq/cpuinfo_max_freq") >> capacity;
    }
  }
}

void PinThisThread(const std::vector<int>& cpus) {
  cpu_set_t mask{};
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  sched_setaffinity(0, sizeof mask, &mask);
}

std::optional<int> CpuQuota(const std::string& root) {
  std::optional<int> least;
  // A row is: id, parent, device, subtree, mount point, options..., "-", type, source, options.
  for (const Fields& mount : ReadTable(root + "/proc/self/mountinfo", ' ')) {
    if (mount.size() < 10) continue;
    const std::string& type = mount[mount.size() - 3];
    const bool unified = type == "cgroup2";
    if (!unified && !(type == "cgroup" && ListsCpu(mount.back()))) continue;
    const std::optional<std::string> group = OwnGroup(root, unified);
    if (!group) continue;

    // A container sees only its own subtree. The quota of every group above ours binds us too.
    const std::string subtree = mount[3] == "/" ? "" : mount[3];
    std::string below = group->starts_with(subtree) ? group->substr(subtree.size()) : "";
    while (true) {
      const std::optional<int> quota = QuotaOf(root + mount[4] + below, unified);
      if (quota && (!least || quota < least)) least = quota;
      if (!below.starts_with('/')) break;
      below.resize(below.rfind('/'));
    }
  }
  return least;
}

}  // namespace scull
